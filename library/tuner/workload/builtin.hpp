// The shapes that are tuned when the user lists none: spread so that any shape has a near one.
#pragma once

#include <vector>

#include "library/tuner/search/space.hpp"

namespace clgemm::tuner {

/// Targets with a key and a weight, as many as suit the budget, in seconds, for this type and mode.
/// Those of a smaller budget are among those of a larger one.
std::vector<Target> BuiltinTargets(const autogemm::DeviceTraits& device, autogemm::InputTypes type,
                                   MathMode mode, double budget);

}  // namespace clgemm::tuner
