#include "library/tuner/shapes/shape_list.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "library/platform/files.hpp"
#include "library/tuner/shapes/cells.hpp"
#include "library/tuner/shapes/fields.hpp"

namespace clgemm::tuner {
namespace {

/// A line that names the columns of the rows below it.
class Header {
 public:
  /// Empty unless the line names m, n and k.
  static std::optional<Header> Parse(std::string_view line) {
    for (const char delimiter : {FindDelimiter(line), ' '}) {
      Header header(delimiter);
      for (const std::string& name : header.Split(line)) {
        if (LooksNumeric(name)) return std::nullopt;
        header.columns_.push_back(ParseFieldName(name));
      }
      if (header.Has(Field::kM) && header.Has(Field::kN) && header.Has(Field::kK)) return header;
    }
    return std::nullopt;
  }

  bool KnowsEveryColumn() const { return !Has(std::nullopt); }

  /// Whether the line is cells of this table, which may hold any text.
  bool Delimits(std::string_view line) const { return delimiter_ != ' ' && Split(line).size() > 1; }

  /// Whether the line has a cell for m, n and k each.
  bool Reaches(std::string_view line) const {
    const auto end = columns_.begin() + std::min(std::ssize(Split(line)), std::ssize(columns_));
    return std::ranges::all_of(std::array{Field::kM, Field::kN, Field::kK}, [&](Field size) {
      return std::find(columns_.begin(), end, size) != end;
    });
  }

  /// Columns of other names are the user's own, and are skipped.
  Fields FieldsOf(std::string_view line) const {
    const bool same_delimiter = line.find(delimiter_) != std::string_view::npos;
    const std::vector<std::string> cells = same_delimiter ? Split(line) : SplitWords(line);
    Fields fields;
    std::vector<std::string> further;  // Are read as in a row without a header.
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (cells[index].empty()) continue;
      if (index >= columns_.size()) {
        if (!KnowsEveryColumn()) Reject(cells[index], "lies past the header's last column");
        further.push_back(cells[index]);
      } else if (columns_[index]) {
        Assign(fields, *columns_[index], cells[index]);
      }
    }
    return FieldsOfWords(further, std::move(fields));
  }

  /// Whether a spreadsheet has added the line to sum up the rows above it.
  bool IsFooter(std::string_view line) const {
    constexpr std::array kLabels = {"total", "totals", "grand total", "sum", "average", "mean"};
    const std::vector<std::string> cells = Split(line);
    return !cells.empty() && std::ranges::count(kLabels, Lowercase(cells[0])) > 0;
  }

 private:
  explicit Header(char delimiter) : delimiter_(delimiter) {}

  bool Has(std::optional<Field> field) const {
    return std::ranges::find(columns_, field) != columns_.end();
  }
  std::vector<std::string> Split(std::string_view line) const {
    return delimiter_ == ' ' ? SplitWords(line) : SplitCells(line, delimiter_);
  }

  char delimiter_;
  std::vector<std::optional<Field>> columns_;
};

/// As "4k" and "4096^3" may be, unlike a date or a time.
bool MayBeSizes(std::string_view word) {
  return LooksNumeric(word.substr(0, 1)) && word.find_first_of("-:") == std::string_view::npos;
}

/// Whether the line is prose. Two numbers make a row, however they are separated, so that a
/// mistyped row is not skipped.
bool IsTitle(std::string line) {
  std::ranges::replace_if(
      line,
      [](char letter) { return std::string_view("\t;|\"").find(letter) != std::string_view::npos; },
      ' ');
  std::vector<std::string> words;
  for (const std::string& cell : SplitCells(line, ',')) {
    std::ranges::move(SplitWords(cell), std::back_inserter(words));
  }
  const auto numbers = std::ranges::count_if(
      words, [](std::string_view word) { return LooksNumeric(word.substr(word.find('=') + 1)); });
  const auto sizes = std::ranges::count_if(words, MayBeSizes);
  const bool has_prose = std::ranges::any_of(words, [](const std::string& word) {
    return !LooksNumeric(word) && !MayBeSizes(word) && !IsTransposeLetters(word) &&
           !ParseTypeName(word);
  });
  return numbers + sizes == 0 || (numbers < 2 && sizes < 3 && has_prose);
}

bool StartsWithSpreadsheetError(std::string_view text) {
  constexpr std::array kErrors = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                  "#NUM!",   "#REF!", "#VALUE!"};
  return std::ranges::any_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

class ListParser {
 public:
  void Read(std::string_view line) {
    if (line.find('\0') != std::string_view::npos) {
      throw std::invalid_argument("this is not text; save the list as UTF-8 text or CSV");
    }
    const std::size_t comment = FindComment(line);
    const std::string_view text = line.substr(0, comment);
    const std::vector<std::string> words = SplitWords(text);
    if (words.empty()) {
      if (comment == std::string_view::npos) return;
      // Spreadsheets head a column of row numbers with "#".
      if (line.substr(comment).find_first_of(",;\t") == 1) header_ = Header::Parse(line);
      ReadComment(line.substr(std::min(line.find_first_not_of("#/", comment), line.size())));
    } else if (!IsTitle(std::string(text))) {
      if (header_ && header_->IsFooter(text)) return;
      rows_.push_back(RowOf(header_ ? header_->FieldsOf(text) : FieldsOfWords(words)));
      rows_.back().section = section_;
    } else if (auto header = Header::Parse(text)) {
      header_ = std::move(header);
    } else {
      SetSection(text);
    }
  }

  /// Whether a table's quoted cell goes on in the next line.
  bool EndsInsideQuotes(std::string_view line) const {
    const std::string_view text = line.substr(0, FindComment(line));
    const bool opens_a_cell = text.starts_with('"') || (header_ && header_->Delimits(text));
    bool quoted = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (IsQuote(text, index, quoted)) quoted = !quoted;
    }
    return header_ && opens_a_cell && quoted;
  }

  std::vector<ListedShape> TakeRows() { return std::move(rows_); }

 private:
  // In a table, a mark inside quotes or before the sizes is part of a cell, as in "layer #3".
  std::size_t FindComment(std::string_view line) const {
    const bool in_table = header_ && header_->Delimits(line);
    const std::size_t start = line.find_first_not_of(" \t");
    bool quoted = false;
    for (std::size_t index = 0; index < line.size(); ++index) {
      const std::string_view rest = line.substr(index);
      if (IsQuote(line, index, quoted)) quoted = header_ && !quoted;
      if (quoted || (rest[0] != '#' && !rest.starts_with("//"))) continue;
      if (StartsWithSpreadsheetError(rest)) continue;
      if (index == start || !in_table) return index;
      if (line[index - 1] == ' ' && header_->Reaches(line.substr(0, index))) return index;
    }
    return std::string_view::npos;
  }

  void ReadComment(std::string_view comment) {
    if (auto header = Header::Parse(comment); header && header->KnowsEveryColumn()) {
      header_ = std::move(header);
    } else {
      SetSection(comment);
    }
  }

  void SetSection(std::string_view text) {
    constexpr std::size_t kLongestSection = 100;  // Every row holds a copy.
    section_ = Trim(text).substr(0, kLongestSection);
  }

  std::optional<Header> header_;
  std::string section_;
  std::vector<ListedShape> rows_;
};

}  // namespace

std::vector<ListedShape> ParseShapeList(std::string_view bytes) {
  constexpr std::size_t kLongestLine = 4096;  // Bounds the work that any one line can cause.
  ListParser parser;
  const std::vector<std::string> lines = DecodeLines(bytes);
  for (std::size_t next = 0; next < lines.size();) {
    std::string line = lines[next++];
    const std::size_t number = next;
    try {
      while (line.size() <= kLongestLine && parser.EndsInsideQuotes(line)) {
        if (next == lines.size()) throw std::invalid_argument("a quote is never closed");
        line += " " + lines[next++];
      }
      if (line.size() > kLongestLine && line.find('\0') == std::string::npos) {
        throw std::invalid_argument("this is too long for a row; is a quote left open?");
      }
      parser.Read(line);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("line " + std::to_string(number) + ": " + error.what());
    }
  }
  return parser.TakeRows();
}

std::vector<ListedShape> ReadShapeList(const std::string& path) {
  const std::optional<std::string> bytes = platform::ReadFile(path, kMaxShapeListBytes);
  if (!bytes) throw std::invalid_argument(path + ": there is no such file");
  try {
    std::vector<ListedShape> rows = ParseShapeList(*bytes);
    if (rows.empty()) throw std::invalid_argument("no shapes; a row reads like \"512 64 256 NT\"");
    return rows;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path + ": " + error.what());
  }
}

}  // namespace clgemm::tuner
