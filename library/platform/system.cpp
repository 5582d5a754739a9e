// The parts of system.hpp that are the same everywhere.
#include "library/platform/system.hpp"

#include <charconv>
#include <limits>
#include <string_view>

namespace clgemm::platform {
namespace {

// std::tolower would depend on the locale.
std::string LowerCaseWithoutSpaces(std::string_view text) {
  std::string lower;
  for (const char letter : text) {
    if (letter == ' ') continue;
    lower += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

std::optional<int> ShiftOfUnit(std::string_view unit) {
  if (unit.empty() || unit == "b") return 0;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
    return std::nullopt;
  }
  return 10 * (static_cast<int>(power) + 1);
}

}  // namespace

std::optional<bool> ParseSwitch(const std::string& text) {
  const std::string word = LowerCaseWithoutSpaces(text);
  if (word == "1" || word == "on" || word == "yes" || word == "true") return true;
  if (word == "0" || word == "off" || word == "no" || word == "false") return false;
  return std::nullopt;
}

bool GetEnvFlag(const std::string& name, bool if_unset) {
  return ParseSwitch(GetEnv(name).value_or("")).value_or(if_unset);
}

std::optional<std::int64_t> ParseByteCount(const std::string& text) {
  const std::string word = LowerCaseWithoutSpaces(text);
  const char* const end = word.data() + word.size();
  std::int64_t count = 0;
  const auto [stop, error] = std::from_chars(word.data(), end, count);
  if (error != std::errc() || count < 0) return std::nullopt;
  const std::optional<int> shift = ShiftOfUnit({stop, end});
  if (!shift || count > (std::numeric_limits<std::int64_t>::max() >> *shift)) return std::nullopt;
  return count << *shift;
}

}  // namespace clgemm::platform
