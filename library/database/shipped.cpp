#include "library/database/shipped.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "library/database/document.hpp"

namespace clgemm::database {
namespace {

// Takes what precedes `end` off the text, and `end` too.
std::string_view TakeUntil(std::string_view& text, char end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Calls `visit` with each name on a line and its value, which is empty for an object.
template <typename Visit>
void ForMembers(std::string_view line, Visit visit) {
  for (TakeUntil(line, '"'); !line.empty(); TakeUntil(line, '"')) {
    const std::string_view name = TakeUntil(line, '"');
    TakeUntil(line, ' ');
    if (line.starts_with('"')) {
      line.remove_prefix(1);
      visit(name, TakeUntil(line, '"'));
    } else {
      const auto end = std::ranges::find_if(line, [](char c) { return c == ',' || c > '9'; });
      visit(name, line.substr(0, static_cast<std::size_t>(end - line.begin())));
    }
  }
}

int ToInt(std::string_view digits) {
  int value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

// The writer keeps four digits and needs no exponent, so the quotient is correctly rounded.
double ToDouble(std::string_view text) {
  double digits = ToInt(TakeUntil(text, '.'));
  double scale = 1;
  for (const char digit : text) {
    digits = 10 * digits + (digit - '0');
    scale *= 10;
  }
  return digits / scale;
}

autogemm::Variant ReadVariantLine(std::string_view line) {
  std::string_view family;
  std::vector<std::pair<std::string, int>> parameters;
  parameters.reserve(line.size() / 8);  // No member is shorter.
  ForMembers(line, [&](std::string_view name, std::string_view value) {
    if (name == "family") {
      family = value;
    } else if (!value.empty()) {
      parameters.emplace_back(name, ToInt(value));
    }
  });
  return autogemm::MakeVariant(family, parameters);
}

struct VariantLine {
  std::string_view text;
  autogemm::Variant variant{};  ///< Read when an entry first names it.
};

Entry ReadEntryLine(std::string_view line, autogemm::InputTypes type,
                    std::unordered_map<std::string_view, VariantLine>& variants) {
  Entry entry{.key = {.type = type}};
  EntryKey& key = entry.key;
  ForMembers(line, [&](std::string_view name, std::string_view value) {
    if (name == "m") key.shape.m = ToInt(value);
    if (name == "n") key.shape.n = ToInt(value);
    if (name == "k") key.shape.k = ToInt(value);
    if (name == "batch") key.shape.batch = ToInt(value);
    if (name == "mode") key.mode = autogemm::ParseMathMode(value).value();
    if (name == "microseconds") entry.seconds = ToDouble(value) * 1e-6;
    if (name == "transposes") {
      key.transpose_a = value.starts_with('N') ? Transpose::kNo : Transpose::kYes;
      key.transpose_b = value.ends_with('N') ? Transpose::kNo : Transpose::kYes;
    }
    if (name == "variant") {
      VariantLine& named = variants.at(value);
      if (named.variant.family == nullptr) named.variant = ReadVariantLine(named.text);
      entry.variant = named.variant;
    }
  });
  return entry;
}

}  // namespace

ShippedParts SplitShipped(std::string_view text) {
  const std::size_t start = text.find("\n   \"variants\": {\n");
  if (start == std::string_view::npos) return {std::string(text), {}};
  return {std::string(text.substr(0, start)) + R"("variants": {}, "entries": []}]})",
          text.substr(start)};
}

std::vector<Entry> ReadShippedEntries(std::string_view lines, autogemm::InputTypes type) {
  constexpr std::string_view kVariantStart = "    \"";
  const std::string entry_start = "    {\"type\": " + Quoted(autogemm::NameOf(type));
  std::unordered_map<std::string_view, VariantLine> variants;
  std::vector<Entry> entries;
  while (!lines.empty()) {
    std::string_view line = TakeUntil(lines, '\n');
    if (line.starts_with(entry_start)) {
      entries.push_back(ReadEntryLine(line, type, variants));
    } else if (line.starts_with(kVariantStart)) {
      line.remove_prefix(kVariantStart.size());
      const std::string_view name = TakeUntil(line, '"');
      variants.emplace(name, VariantLine{line});
    }
  }
  return entries;
}

}  // namespace clgemm::database
