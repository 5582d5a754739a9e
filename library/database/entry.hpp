// What the tuning database holds: for a device and a problem, the best variant and its time.
#pragma once

#include <string>
#include <vector>

#include "autogemm/families/variant.hpp"

namespace clgemm::database {

/// A problem as the database tells it from others: column-major, with no kConjugate.
struct EntryKey {
  autogemm::InputTypes type{};
  MathMode mode = MathMode::kFp32;
  Transpose transpose_a = Transpose::kNo;
  Transpose transpose_b = Transpose::kNo;
  autogemm::Shape shape{};

  bool operator==(const EntryKey&) const = default;
  /// The order of entries in a file.
  bool operator<(const EntryKey& other) const;
};

EntryKey KeyOf(const autogemm::Problem& problem);

/// The dense problem on which an entry's time is measured.
autogemm::Problem ProblemOf(const EntryKey& key);

/// "NN", "NT", "TN" or "TT".
std::string TransposesOf(const EntryKey& key);

/// "float fp32 NT 128x64x32", then " batch 8" if there is one.
std::string ToString(const EntryKey& key);

struct Entry {
  EntryKey key{};
  autogemm::Variant variant{};
  double seconds = 0;  ///< One whole call, as measured. Files keep four significant digits.
};

struct Device {
  std::string name{};          ///< What tells devices apart in a file.
  std::string architecture{};  ///< Lends the entries to devices of other names; may be empty.
  std::string platform{};      ///< This and the driver are only a record of what was measured.
  std::string driver{};
};

Device DeviceOf(const autogemm::DeviceTraits& traits);

struct DeviceEntries {
  Device device{};
  std::vector<Entry> entries{};
};

}  // namespace clgemm::database
