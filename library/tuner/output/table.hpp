// What commands print: values in rows and columns, as aligned text for people or as JSON.
#pragma once

#include <cstdint>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clgemm::tuner {

using Json = nlohmann::ordered_json;

/// Null for a figure that is not above 0, which is how an unmeasured one is held.
Json Measured(double figure);

/// On one line, with real numbers to three or four digits, and null as "-".
std::string ToText(const Json& value);
/// A table is an array of objects, whose members' names head the columns. A row may lack some.
std::string TableText(const Json& table);

/// Pads texts into columns: those in `left` to the left, and the others to the right. Rows may be
/// short.
std::string Align(const std::vector<std::vector<std::string>>& rows,
                  const std::set<std::size_t>& left = {0});

/// Replaces what is not UTF-8, as drivers' logs and names may be. An indent of -1 gives one line.
std::string Dump(const Json& json, int indent = 2);

// These write a text and, if it lacks one, a line's end.
void Print(std::string_view text, std::FILE* stream = stdout);
inline void PrintError(std::string_view text) { Print(text, stderr); }

/// "1 shape", "2 shapes".
std::string Counted(std::int64_t count, std::string_view singular, std::string_view plural = {});

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);
/// The start of a user's text, short and plain enough to stand in a message.
std::string Excerpt(std::string_view text);

}  // namespace clgemm::tuner
