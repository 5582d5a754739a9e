#include "library/tuner/shapes/shape_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "library/platform/files.hpp"

namespace clgemm::tuner {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kLongestLine = 4096;  // Bounds the work that any one line can cause.
constexpr std::size_t kMostNames = 200;

// UTF-8 without byte-order marks, in which lines end in "\n" and typographic signs are plain.
std::string Decode(std::string_view bytes) {
  std::string text(bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    std::u16string units(bytes.size() / 2, 0);
    std::memcpy(units.data(), bytes.data(), 2 * units.size());
    const int turn = units[0] == u'\uFEFF' ? 0 : 8;
    for (char16_t& unit : units) unit = std::rotl<std::uint16_t>(unit, turn);
    try {
      // Only paths have a standard conversion that is not deprecated.
      const std::u8string utf8 = std::filesystem::path(units).u8string();
      text.assign(utf8.begin(), utf8.end());
    } catch (const std::exception&) {
      throw std::invalid_argument("line 1: this is damaged UTF-16; save the list as UTF-8");
    }
  }
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [sign, plain] :
       {Pair{"\r\n", "\n"}, {"\r", "\n"}, {"\uFEFF", ""}, {"\u00A0", " "}, {"\u00D7", "x"}}) {
    std::string replaced;
    std::size_t start = 0;
    for (std::size_t at = 0; (at = text.find(sign, start)) != kNowhere; start = at + sign.size()) {
      replaced.append(text, start, at - start).append(plain);
    }
    text = replaced.append(text, start);
  }
  return text;
}

// A spreadsheet's "#REF!" or "#N/A" is a damaged value, and no comment.
std::string_view BeforeComment(std::string_view line) {
  const std::size_t start = std::min({line.find('#'), line.find("//"), line.size()});
  const std::string_view word = line.substr(start, line.find_first_of(" \t,;|", start) - start);
  const bool is_error = word.starts_with('#') && word.find_first_of("!?/") != kNowhere &&
                        word.find_first_not_of("#!?/0ADEFILMNRUV") == kNowhere;
  return is_error ? line : line.substr(0, start);
}

// Splits at every separator, at brackets and quotes, and at the x of "64x64" or "MxNxK".
Words SplitWords(std::string_view line) {
  const auto is_factor = [&](std::size_t index) {
    return index < line.size() &&
           std::string_view("0123456789mnkMNK ").find(line[index]) != kNowhere;
  };
  Words words(1);
  for (std::size_t index = 0; index < line.size(); ++index) {
    const bool is_times = std::string_view("xX*").find(line[index]) != kNowhere &&
                          is_factor(index - 1) && is_factor(index + 1);
    if (is_times || std::string_view(" \t,;|()[]{}'\"").find(line[index]) != kNowhere) {
      words.emplace_back();
    } else {
      words.back() += line[index];
    }
  }
  std::erase(words, "");
  return words;
}

// As in CSV, quotes protect a cell that starts with one. Empty if the last quote is still open.
Words SplitCells(std::string_view line, char delimiter) {
  Words cells(1);
  bool quoted = false;
  char before = 0;
  for (const char letter : line) {
    if (letter == '"' && (quoted || before == '"' || Trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (letter == delimiter && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
    before = letter;
  }
  for (std::string& cell : cells) cell = std::string(Trim(cell));
  return quoted ? Words() : cells;
}

// Anything else is a title. The net is wide, so that a mistyped row is refused and not skipped.
bool LooksLikeRow(const Words& words) {
  const auto is_number = [](std::string_view word) {
    return LooksNumeric(word.substr(word.find('=') + 1));
  };
  const auto both = [&](const auto& one, const auto& next) {
    return is_number(one) && is_number(next);
  };
  return std::ranges::adjacent_find(words, both) != words.end() ||
         (is_number(words[0]) && (std::ranges::count_if(words, is_number) > 1 ||
                                  words.back().size() <= 2 || words.size() == 1));
}

// What spreadsheets add below a table, or below each of its groups.
bool IsSummaryLabel(std::string_view label) {
  constexpr std::array kLabels = {"total", "totals", "subtotal", "sum", "average", "mean"};
  return label.ends_with(" total") || std::ranges::count(kLabels, label) > 0;
}

void Remember(const std::string& name, Words& names) {
  if (names.size() < kMostNames && std::ranges::count(names, name) == 0) names.push_back(name);
}

struct Header {
  char delimiter = ' ';
  Words headings{};
  Words values{};  // What each column gives; empty for one that is not read.

  // Empty unless the line names m, n and k.
  static std::optional<Header> Parse(std::string_view line) {
    for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
      Header header{delimiter, delimiter == ' '
                                   ? SplitWords(BeforeComment(line))
                                   : SplitCells(line.substr(0, line.find(" # ")), delimiter)};
      for (std::string_view name : header.headings) {
        // Neither a prefix such as "[0]:" nor a remark in parentheses is part of a name.
        name.remove_prefix(std::min(name.find_first_not_of("#[]:0123456789"), name.size()));
        header.values.emplace_back(ValueNamedBy(name.substr(0, name.find('('))));
      }
      if (header.Has("m") && header.Has("n") && header.Has("k") &&
          std::ranges::none_of(header.headings, LooksNumeric)) {
        return header;
      }
    }
    return std::nullopt;
  }

  bool Has(std::string_view value) const { return std::ranges::count(values, value) > 0; }
  bool Delimits(std::string_view line) const {
    return delimiter != ' ' && line.find(delimiter) != kNowhere;
  }
};

class ListParser {
 public:
  // False if a quoted cell goes on in the next line.
  bool Read(std::string_view line) {
    const Words words = SplitWords(BeforeComment(line));
    if (words.empty()) {
      ReadComment(Trim(line.substr(BeforeComment(line).size())));
      return true;
    }
    const bool in_table = header_.Delimits(line) || (header_.delimiter != ' ' && line[0] == '"');
    const Words cells = in_table ? SplitCells(line, header_.delimiter) : words;
    if (cells.empty()) return false;
    if (LooksLikeRow(words) || (in_table && HasSize(cells))) {
      if (!IsSummaryLabel(Lowercase(cells[0]))) {
        ReadRow(cells);
      } else {
        Remember(Excerpt(cells[0]), summaries);
      }
    } else if (auto header = Header::Parse(line)) {
      header_ = *std::move(header);
    } else {
      section_ = Excerpt(Trim(line));
    }
    return true;
  }

  std::vector<ListedShape> rows;
  Words ignored;
  Words summaries;

 private:
  // Spreadsheets head a column of row numbers with "#".
  void ReadComment(std::string_view comment) {
    if (comment.empty()) return;
    const std::string_view text =
        comment.substr(std::min(comment.find_first_not_of("#/"), comment.size()));
    const std::optional<Header> header = Header::Parse(text);
    if (header && (!header->Has("") || header->Delimits(text.substr(0, 1)))) header_ = *header;
    section_ = Excerpt(Trim(text));
  }

  bool HasSize(const Words& cells) const {
    for (std::size_t index = 0; index < std::min(cells.size(), header_.values.size()); ++index) {
      if (header_.values[index].size() == 1 && LooksNumeric(cells[index])) return true;
    }
    return false;
  }

  // Columns A to D are CUTLASS's matrices if they hold its "type:layout". Else B counts a batch.
  std::string ValueOf(std::size_t column, const std::string& cell) const {
    const std::string letter = Lowercase(header_.headings[column]);
    if (letter.size() == 1 && letter >= "a" && letter <= "d" && cell.find(':') != kNowhere) {
      return "matrix " + letter;
    }
    return letter == "b" && !header_.Has("batch") && LooksNumeric(cell) ? "batch"
                                                                        : header_.values[column];
  }

  void ReadRow(const Words& cells) {
    NamedValues named;
    Words further;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string& cell = cells[column];
      const std::string text(Trim(BeforeComment(cell)));
      if (column >= header_.values.size()) {
        if (!text.empty()) further.push_back(text);
      } else if (std::string value = ValueOf(column, cell); !value.empty()) {
        if (!text.empty()) named.emplace_back(std::move(value), text);
      } else {
        const std::string& heading = header_.headings[column];
        if (!cell.empty())
          Remember(heading.empty() ? fmt::format("no. {}", column + 1) : Excerpt(heading), ignored);
        continue;  // Such a column may hold any text.
      }
      if (text != cell) break;
    }
    rows.push_back(RowOf(named, further));
    rows.back().section = section_;
  }

  Header header_;
  std::string section_;
};

}  // namespace

std::vector<ListedShape> ParseShapeList(std::string_view bytes, const Notify& notify) {
  const std::string text = Decode(bytes) + "\n";
  ListParser parser;
  for (std::size_t start = 0, number = 1, end = text.find('\n'); end != kNowhere;
       end = text.find('\n', end + 1)) {
    const std::string_view line = std::string_view(text).substr(start, end - start);
    try {
      if (line.find('\0') != kNowhere) {
        throw std::invalid_argument("this is not text; save the list as UTF-8 text or CSV");
      }
      if (line.size() > kLongestLine)
        throw std::invalid_argument("this is too long for a row; is a quote left open?");
      if (parser.Read(line)) {
        number += static_cast<std::size_t>(std::ranges::count(line, '\n')) + 1;
        start = end + 1;
      } else if (end + 1 == text.size()) {
        throw std::invalid_argument("a quote is never closed");
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(
          fmt::format("line {}: {}\n  {}", number, error.what(), Excerpt(line)));
    }
  }
  if (!parser.ignored.empty()) notify("ignored columns: " + ToText(parser.ignored));
  if (!parser.summaries.empty()) notify("rows skipped as totals: " + ToText(parser.summaries));
  return std::move(parser.rows);
}

std::vector<ListedShape> ReadShapeList(const std::string& path, const Notify& notify) {
  const std::optional<std::string> bytes = platform::ReadFile(path, kMaxShapeListBytes);
  try {
    if (!bytes) throw std::invalid_argument("there is no such file");
    std::vector<ListedShape> rows =
        ParseShapeList(*bytes, [&](auto note) { notify(fmt::format("{}: {}", path, note)); });
    if (!rows.empty()) return rows;
    const std::string text = Decode(*bytes);
    throw std::invalid_argument(
        fmt::format("no shapes. A row reads like \"512 64 256 NT\", or follows a header such as "
                    "\"m,n,k,transposes\". The first line is:\n  {}",
                    Excerpt(text.substr(0, text.find('\n')))));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path + ": " + error.what());
  }
}

ListedShape ParseRow(std::string_view line) { return RowOf({}, SplitWords(Decode(line))); }

}  // namespace clgemm::tuner
