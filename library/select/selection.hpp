// The ladder: which variant a problem gets, and which follow if the driver refuses it.
// Pure functions of the device, the problem and the database.
#pragma once

#include <string>
#include <vector>

#include "autogemm/families/variant.hpp"
#include "library/database/tunings.hpp"

namespace clgemm::select {

/// A variant that passes Variant::Check, unless it is the reference and the device lacks the type.
struct Rung {
  autogemm::Variant variant{};
  std::string reason{};  ///< Why it is here, in words; names the entry and its file, if any.
  /// The entry that chose it, and where that lies; null if none did. They point into the Tunings.
  const database::Entry* entry = nullptr;
  const database::Table* table = nullptr;
};

/// The variant expected to be fastest. Cheap enough to call for every new problem.
Rung FirstRung(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
               const database::Tunings& tunings);

/// What to try after `first`, in order and without repeats: never a higher tier, and last the
/// reference. Empty if `first` is the reference. Call it only once `first` has failed.
std::vector<Rung> LowerRungs(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                             const autogemm::Variant& first);

/// FirstRung, then LowerRungs.
std::vector<Rung> Ladder(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                         const database::Tunings& tunings);

}  // namespace clgemm::select
