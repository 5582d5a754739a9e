// What commands print: values in rows and columns, as aligned text for people or as JSON.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace clgemm::tuner {

/// std::monostate is "-" in text and null in JSON.
using Cell =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<std::string>>;

struct Table {
  /// In JSON, lower case and with underscores for spaces.
  std::vector<std::string> columns{};
  std::vector<std::vector<Cell>> rows{};
};

/// Empty for a figure that is not above 0, which is how an unmeasured one is held.
Cell Measured(double figure);

/// On one line, with real numbers to three or four digits.
std::string ToText(const Cell& cell);
std::string ToText(const Table& table);

/// Pads texts into columns: those in `left` to the left, and the others to the right. Rows may be
/// short.
std::string Align(const std::vector<std::vector<std::string>>& rows,
                  const std::set<std::size_t>& left = {0});

/// An object with these members, in order. A table is an array with an object for each row.
using Document = std::vector<std::pair<std::string, std::variant<Cell, Table>>>;
std::string ToJson(const Document& document);

// These write a text and, if it lacks one, a line's end.
void Print(std::string_view text);
void PrintError(std::string_view text);

/// "1 shape", "2 shapes".
std::string Counted(std::int64_t count, std::string_view singular, std::string_view plural = {});

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);
/// The start of a user's text, short and plain enough to stand in a message.
std::string Excerpt(std::string_view text);

}  // namespace clgemm::tuner
