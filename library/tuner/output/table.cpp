#include "library/tuner/output/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

namespace clgemm::tuner {
namespace {

using OrderedJson = nlohmann::ordered_json;

struct CellText {
  std::string operator()(std::monostate /*nothing*/) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    if (std::abs(value) < 0.1) return fmt::format("{:.2g}", value);
    return fmt::format("{:.{}f}", value, value < 10 ? 2 : static_cast<int>(value < 1000));
  }
  // A device's name or a file's contents must not break the layout, nor steer the terminal.
  std::string operator()(std::string text) const {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' '; }, ' ');
    return text;
  }
  std::string operator()(const std::vector<std::string>& texts) const {
    std::string joined;
    for (const std::string& text : texts) joined += (joined.empty() ? "" : ", ") + (*this)(text);
    return joined;
  }
};

// In code points, which is near enough to columns.
std::size_t WidthOf(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }));
}

OrderedJson JsonOf(const Cell& cell) {
  return std::visit(
      []<typename T>(const T& value) -> OrderedJson {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nullptr;
        } else {
          return value;
        }
      },
      cell);
}

OrderedJson JsonOf(const Table& table) {
  OrderedJson rows = OrderedJson::array();
  for (const std::vector<Cell>& row : table.rows) {
    OrderedJson object;
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::string name = Lowercase(table.columns[column]);
      std::ranges::replace(name, ' ', '_');
      object[name] = JsonOf(row[column]);
    }
    rows.push_back(std::move(object));
  }
  return rows;
}

void Write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  if (!text.ends_with('\n')) std::fputc('\n', stream);
  std::fflush(stream);
}

}  // namespace

Cell Measured(double figure) { return figure > 0 && std::isfinite(figure) ? Cell(figure) : Cell(); }

std::string ToText(const Cell& cell) { return std::visit(CellText(), cell); }

std::string Align(const std::vector<std::vector<std::string>>& rows,
                  const std::set<std::size_t>& left) {
  std::map<std::size_t, std::size_t> widths;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], WidthOf(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - WidthOf(row[i]), ' ');
      line += (left.contains(i) ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string ToText(const Table& table) {
  std::vector<std::vector<std::string>> rows(table.rows.size() + 1);
  std::set<std::size_t> left;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    left.insert(column);
    rows[0].push_back(ToText(table.columns[column]));
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const Cell& cell = table.rows[row][column];
      rows[row + 1].push_back(ToText(cell));
      if (std::holds_alternative<double>(cell) || std::holds_alternative<std::int64_t>(cell))
        left.erase(column);
    }
  }
  return Align(rows, left);
}

std::string ToJson(const Document& document) {
  OrderedJson object = OrderedJson::object();
  for (const auto& [name, value] : document) {
    object[name] = std::visit([](const auto& content) { return JsonOf(content); }, value);
  }
  return object.dump(2, ' ', false, OrderedJson::error_handler_t::replace);
}

void Print(std::string_view text) { Write(stdout, text); }
void PrintError(std::string_view text) { Write(stderr, text); }

std::string Counted(std::int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular)
                        : fmt::format("{} {}", count, plural);
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string Excerpt(std::string_view text) { return ToText(std::string(text.substr(0, 100))); }

}  // namespace clgemm::tuner
