#include "library/tuner/output/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "library/tuner/shapes/cells.hpp"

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

std::string ToText(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::vector<std::string> texts = {ToText(table.columns[column])};
    bool numeric = false;
    for (const std::vector<Cell>& row : table.rows) {
      texts.push_back(ToText(row[column]));
      numeric = numeric || std::holds_alternative<double>(row[column]) ||
                std::holds_alternative<std::int64_t>(row[column]);
    }
    const std::size_t width = WidthOf(std::ranges::max(texts, {}, WidthOf));
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::string padding(width - WidthOf(texts[line]), ' ');
      lines[line] += (numeric ? padding + texts[line] : texts[line] + padding) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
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

}  // namespace clgemm::tuner
