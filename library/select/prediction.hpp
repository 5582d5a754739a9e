// Chooses a variant for a shape that nobody tuned, from the entries of shapes like it.
#pragma once

#include <optional>
#include <vector>

#include "library/database/tunings.hpp"

namespace clgemm::select {

struct Prediction {
  const database::Table* table = nullptr;
  const database::Entry* entry = nullptr;  ///< Its variant passes Variant::Check for the problem.
};

/// The best of the near entries' own variants. Empty if no entry is near enough to say more than
/// the families' own estimates do.
std::optional<Prediction> PredictFromNeighbours(const autogemm::DeviceTraits& device,
                                                const autogemm::Problem& problem,
                                                const database::Tunings& tunings);

/// What the near entries say about one design of a repertoire.
struct Correction {
  double factor = 1;     ///< Its estimates times this can be compared with the other designs'.
  Prediction support{};  ///< The entry that speaks most for it; null if none does.
};

/// One for each design, in their order.
std::vector<Correction> CorrectFromNeighbours(const autogemm::DeviceTraits& device,
                                              const autogemm::Problem& problem,
                                              const database::Tunings& tunings,
                                              const database::Repertoire& repertoire);

}  // namespace clgemm::select
