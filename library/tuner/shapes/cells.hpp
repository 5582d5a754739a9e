// The lexical half of the shape-list reader: from bytes to lines, and from a line to its cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clgemm::tuner {

/// UTF-8 or, after a byte-order mark, UTF-16; lines end in LF, CRLF or CR. Typographic spaces,
/// quotes and multiplication signs become their ASCII counterparts.
std::vector<std::string> DecodeLines(std::string_view bytes);

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);

/// The first of tab, semicolon, bar and comma that the line has outside quotes; else a space.
char FindDelimiter(std::string_view line);

/// Whether that letter opens or closes a quote. After a digit, a mark outside quotes means inches.
bool IsQuote(std::string_view line, std::size_t index, bool quoted);

/// Trimmed and without their quotes. Empty cells are kept unless the delimiter is a space.
std::vector<std::string> SplitCells(std::string_view line, char delimiter);

/// Splits at the delimiter, at spaces, and at the x of "64x64".
std::vector<std::string> SplitWords(std::string_view line);

}  // namespace clgemm::tuner
