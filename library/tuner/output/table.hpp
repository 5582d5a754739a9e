// What commands print: values in rows and columns, as aligned text for people or as JSON.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clgemm::tuner {

using Json = nlohmann::ordered_json;

struct Table {
  std::vector<std::string> columns{};
  std::vector<std::vector<Json>> rows{};
};

/// An object whose names are the columns' in lower case, and with underscores for spaces.
Json RowAsJson(const std::vector<std::string>& columns, const std::vector<Json>& row);
/// An array of those.
void to_json(Json& json, const Table& table);

/// Null for a figure that is not above 0, which is how an unmeasured one is held.
Json Measured(double figure);

/// On one line, with real numbers to three or four digits, and null as "-".
std::string ToText(const Json& value);
std::string ToText(const Table& table);

/// Pads texts into columns: those in `left` to the left, and the others to the right. Rows may be
/// short.
std::string Align(const std::vector<std::vector<std::string>>& rows,
                  const std::set<std::size_t>& left = {0});

/// Replaces what is not UTF-8, as drivers' logs and names may be. An indent of -1 gives one line.
std::string Dump(const Json& json, int indent = 2);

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
