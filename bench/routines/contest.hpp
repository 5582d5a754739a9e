// Measures a workload of the sets in sets.hpp.
#pragma once

#include "bench/routines/contestant.hpp"

namespace clgemm::bench {

/// clgemm, and the counterparts of those peers that are among `engines`. Throws std::runtime_error
/// if a library is missing.
std::vector<Contestant> ContestantsFor(const Workload& workload, const OpenClSite& site,
                                       const Engines& engines);

/// Checks each contestant's result, then spends about `seconds` on each. What goes wrong in a
/// contestant is recorded, not thrown.
Result HoldContest(const Workload& workload, const std::vector<Contestant>& contestants,
                   const autogemm::DeviceTraits& device, double seconds, std::uint64_t seed);

}  // namespace clgemm::bench
