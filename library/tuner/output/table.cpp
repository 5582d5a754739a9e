#include "library/tuner/output/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace clgemm::tuner {
namespace {

// In code points, which is near enough to columns.
std::size_t WidthOf(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }));
}

}  // namespace

Json Measured(double figure) { return figure > 0 && std::isfinite(figure) ? Json(figure) : Json(); }

std::string ToText(const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_integer()) return value.dump();
  if (value.is_number()) {
    const double real = value.get<double>();
    if (std::abs(real) < 0.1) return fmt::format("{:.2g}", real);
    return fmt::format("{:.{}f}", real, real < 10 ? 2 : static_cast<int>(real < 1000));
  }
  std::string text;
  if (value.is_array()) {
    for (const Json& item : value) text += (text.empty() ? "" : ", ") + ToText(item);
    return text;
  }
  // A device's name or a file's contents must not break the layout, nor steer the terminal.
  for (const char letter : value.get_ref<const std::string&>())
    text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  return text;
}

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

std::string TableText(const Json& table) {
  Json columns = Json::object();
  for (const Json& row : table) columns.update(row);
  std::vector<std::vector<std::string>> lines(table.size() + 1);
  std::set<std::size_t> left;
  for (const auto& column : columns.items()) {
    const auto cell = [&](const Json& row) { return row.value(column.key(), Json()); };
    if (std::ranges::none_of(table, &Json::is_number, cell)) left.insert(lines[0].size());
    lines[0].push_back(column.key());
    for (std::size_t row = 0; row < table.size(); ++row)
      lines[row + 1].push_back(ToText(cell(table[row])));
  }
  return table.empty() ? "" : Align(lines, left);
}

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void Print(std::string_view text, std::FILE* stream) {
  std::fwrite(text.data(), 1, text.size(), stream);
  if (!text.ends_with('\n')) std::fputc('\n', stream);
  std::fflush(stream);
}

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

std::string Excerpt(std::string_view text) { return ToText(text.substr(0, 100)); }

}  // namespace clgemm::tuner
