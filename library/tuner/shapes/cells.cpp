#include "library/tuner/shapes/cells.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clgemm::tuner {
namespace {

/// Surrogates are converted one by one. They can stand only in text that is skipped.
std::string Utf16ToUtf8(std::string_view bytes, bool big_endian) {
  std::string text;
  const auto append = [&](unsigned byte) { text += static_cast<char>(byte); };
  for (std::size_t index = 0; index + 1 < bytes.size(); index += 2) {
    const unsigned first = static_cast<unsigned char>(bytes[index]);
    const unsigned second = static_cast<unsigned char>(bytes[index + 1]);
    const unsigned unit = big_endian ? first << 8 | second : second << 8 | first;
    if (unit < 0x80) {
      append(unit);
      continue;
    }
    if (unit < 0x800) {
      append(0xC0 | unit >> 6);
    } else {
      append(0xE0 | unit >> 12);
      append(0x80 | (unit >> 6 & 0x3F));
    }
    append(0x80 | (unit & 0x3F));
  }
  return text;
}

std::string ToUtf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return Utf16ToUtf8(bytes, false);
  if (bytes.starts_with("\xFE\xFF")) return Utf16ToUtf8(bytes, true);
  return std::string(bytes);
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kPlainForms = {{
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\x1A", ""},            // End of file, from DOS tools.
    {"\xEF\xBB\xBF", ""},    // Byte-order mark; files that were joined have several.
    {"\xE2\x80\x8B", ""},    // Zero-width space.
    {"\xC2\xA0", " "},       // No-break space.
    {"\xE2\x80\xAF", " "},   // Narrow no-break space.
    {"\xE2\x80\x89", " "},   // Thin space.
    {"\xC3\x97", "x"},       // Multiplication sign.
    {"\xE2\x80\x9C", "\""},  // Curly quotes.
    {"\xE2\x80\x9D", "\""},
}};

std::string ToPlainForms(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto form = std::ranges::find_if(
        kPlainForms, [&](const auto& candidate) { return text.starts_with(candidate.first); });
    const bool found = form != kPlainForms.end();
    plain += found ? form->second : text.substr(0, 1);
    text.remove_prefix(found ? form->first.size() : 1);
  }
  return plain;
}

/// "64x32" and "mxnxk" as words with spaces between.
std::string OpenProducts(std::string text) {
  const auto is_factor = [](char letter) {
    return std::string_view("0123456789mnkMNK ").find(letter) != std::string_view::npos;
  };
  for (std::size_t index = 1; index + 1 < text.size(); ++index) {
    const bool is_times = text[index] == 'x' || text[index] == 'X' || text[index] == '*';
    if (is_times && is_factor(text[index - 1]) && is_factor(text[index + 1])) text[index] = ' ';
  }
  return text;
}

/// A row that was copied from a program, such as "(64, 32, 16),", without its brackets.
std::string OpenBrackets(std::string_view line) {
  std::string text(line);
  if (Trim(line).find_first_of("([{") != 0) return text;
  for (char& letter : text) {
    if (std::string_view("()[]{}'").find(letter) != std::string_view::npos) letter = ' ';
  }
  return text;
}

}  // namespace

std::vector<std::string> DecodeLines(std::string_view bytes) {
  std::vector<std::string> lines(1);
  for (const char letter : ToPlainForms(ToUtf8(bytes))) {
    if (letter == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += letter;
    }
  }
  return lines;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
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

char FindDelimiter(std::string_view line) {
  for (const char delimiter : {'\t', ';', '|', ','}) {
    if (SplitCells(Trim(line), delimiter).size() > 1) return delimiter;
  }
  return ' ';
}

bool IsQuote(std::string_view line, std::size_t index, bool quoted) {
  if (line[index] != '"') return false;
  return quoted || index == 0 || line[index - 1] < '0' || line[index - 1] > '9';
}

std::vector<std::string> SplitCells(std::string_view line, char delimiter) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const char letter = line[index];
    if (IsQuote(line, index, quoted)) {
      quoted = !quoted;
    } else if (letter == delimiter && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = std::string(Trim(cell));
  if (delimiter == ' ') std::erase(cells, "");
  return cells;
}

std::vector<std::string> SplitWords(std::string_view line) {
  std::vector<std::string> words;
  for (std::string& cell : SplitCells(OpenProducts(OpenBrackets(line)), FindDelimiter(line))) {
    std::ranges::replace(cell, '\t', ' ');
    for (std::string& word : SplitCells(cell, ' ')) {
      words.push_back(std::move(word));
    }
  }
  return words;
}

}  // namespace clgemm::tuner
