// Changes database files. Each change reads, edits and replaces the file under a lock, so that
// writers lose none of each other's entries; fields and entries that it does not understand stay.
#pragma once

#include <span>
#include <string>

#include "library/database/reader.hpp"

namespace clgemm::database {

// Each of these creates the file and its folder if need be. If the file is not Contents::readable
// or cannot be written, each throws std::runtime_error naming it and the cause, and leaves it
// alone.

/// Finds out before any work is done whether the file could be changed.
void RequireWritable(const std::string& path);

/// Adds entries, replacing the device's entries of the same keys.
void StoreEntries(const std::string& path, const Device& device, std::span<const Entry> entries);

void RemoveEntries(const std::string& path, const Device& device, std::span<const EntryKey> keys);

struct MergeCounts {
  int added = 0;
  int replaced = 0;  ///< By a faster entry.
  int kept = 0;      ///< The file's own was at least as fast.
};

/// Adds other devices' and problems' entries; of two with the same device and key, the faster
/// stays.
MergeCounts MergeEntries(const std::string& path, std::span<const DeviceEntries> devices);

}  // namespace clgemm::database
