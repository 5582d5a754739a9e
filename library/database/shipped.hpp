// Reads part of a shipped database. A program's first call waits for that, and parsing the whole
// file as JSON takes ten times as long. These files come from our writer, which gives each variant
// and entry a line, and a test holds what is read here against what the JSON reader makes of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "library/database/entry.hpp"

namespace clgemm::database {

struct ShippedParts {
  std::string document;    ///< The file as JSON, without `lines`.
  std::string_view lines;  ///< Its one device's variants and entries.
};

/// A file that is laid out in another way is all document.
ShippedParts SplitShipped(std::string_view text);

std::vector<Entry> ReadShippedEntries(std::string_view lines, autogemm::InputTypes type);

}  // namespace clgemm::database
