// Which variant a problem gets: a pure function of the device, the problem and the tunings.
#pragma once

#include <string>
#include <vector>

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

struct Candidate {
  autogemm::Variant variant{};
  double seconds = 0;  ///< Its estimate for the problem.
};

/// The variants that shapes like this one share, fitted to it, the most promising first. They can
/// all run it, and their kernels are the likeliest to have been built for another shape. Designs
/// that could not come near the best are left out. It costs up to twice as much as BestVariant.
std::vector<Candidate> Candidates(const autogemm::DeviceTraits& device,
                                  const autogemm::Problem& problem,
                                  const database::Tunings& tunings);

}  // namespace clgemm::select
