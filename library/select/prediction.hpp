// Chooses a variant for a shape that nobody tuned, from the entries of shapes like it.
#pragma once

#include <optional>

#include "library/database/tunings.hpp"

namespace clgemm::select {

struct Prediction {
  const database::Table* table = nullptr;
  const database::Entry* entry = nullptr;  ///< Its variant passes Variant::Check for the problem.
};

/// Empty if no entry is near enough to say more than the families' own estimates do.
std::optional<Prediction> PredictFromNeighbours(const autogemm::DeviceTraits& device,
                                                const autogemm::Problem& problem,
                                                const database::Tunings& tunings);

}  // namespace clgemm::select
