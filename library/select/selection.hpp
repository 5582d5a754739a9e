// Which variant a problem gets: a pure function of the device, the problem and the tunings.
#pragma once

#include <string>

#include "autogemm/families/variant.hpp"
#include "library/database/tunings.hpp"

namespace clgemm::select {

/// A variant that passes Variant::Check, unless it is the reference and the device lacks the type.
struct Choice {
  autogemm::Variant variant{};
  std::string reason{};  ///< Why it was chosen, in words; names the entry and its file, if any.
  /// The entry that chose it, and where that lies; null if none did. They point into the Tunings.
  const database::Entry* entry = nullptr;
  const database::Table* table = nullptr;
};

/// The variant expected to be fastest. Cheap enough to call for every new problem.
Choice BestVariant(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                   const database::Tunings& tunings);

}  // namespace clgemm::select
