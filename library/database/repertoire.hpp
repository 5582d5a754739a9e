// The few designs from which a GPU's untuned shapes choose. Nearly every entry has a variant of its
// own, so taking the neighbours' variants as they are would build a kernel for nearly every shape.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "library/database/entry.hpp"

namespace clgemm::database {

class Table;

struct Repertoire {
  struct StandIn {
    std::size_t design = 0;  ///< The one that is most like the entry's variant.
    double unlikeness = 0;   ///< 0 for the same design; about 1 if a side of the tile doubles.
    double slowness = 1;     ///< The entry's measured time over its estimate.
  };

  struct Design {
    autogemm::Variant variant;  ///< See Family::DesignOf.
    autogemm::Shape tile;
    double least_seconds = 0;        ///< Its estimate for the smallest problem.
    double seconds_per_product = 0;  ///< For each multiply-add of one that fills the device.

    /// About the least that its estimate can be, at a small part of an estimate's cost.
    double SecondsAtBest(const autogemm::Shape& shape) const;
  };

  std::vector<Design> designs;
  /// For the entries that had a say in it.
  std::unordered_map<const Entry*, StandIn> stand_ins;
};

/// Makes each repertoire when it is first needed. One depends on the device, the tables and the
/// kind of problem alone, never on what was asked before.
class Repertoires {
 public:
  /// `tables` must be the same in every call, and a device's name must tell it from others.
  const Repertoire& For(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                        std::span<const Table> tables);

 private:
  using Key = std::tuple<EntryKey, std::size_t, bool, bool, bool, std::string>;

  std::mutex mutex_;
  std::map<Key, Repertoire> made_;
};

}  // namespace clgemm::database
