// Feeds any bytes to a reader. Each function throws if the reader breaks a promise, and otherwise
// returns whether the reader found something of use in them.
#pragma once

#include <string_view>

namespace clgemm::fuzz {

/// Also rewrites what was read, and selects and plans from it.
bool TryDatabase(std::string_view bytes);

/// As a whole file, and as the body of one whose checksum is right.
bool TryCache(std::string_view bytes);

bool TryShapeList(std::string_view bytes);

}  // namespace clgemm::fuzz
