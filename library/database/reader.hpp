// Reads database files, whatever state they are in. docs/database.md describes the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "library/database/entry.hpp"

namespace clgemm::database {

inline constexpr int kFormatVersion = 1;
inline constexpr std::int64_t kMaxFileBytes = std::int64_t{16} << 20;
inline constexpr int kMaxNesting = 32;

struct Contents {
  std::vector<DeviceEntries> devices{};
  /// What was skipped and why, one line each.
  std::vector<std::string> problems{};
  /// False if the whole file was refused: damaged, too large or of a newer version.
  bool readable = true;
};

/// Neither throws because of what it reads. A missing file is an empty database.
Contents ParseDatabase(std::string_view text);
Contents ReadDatabase(const std::string& path);

}  // namespace clgemm::database
