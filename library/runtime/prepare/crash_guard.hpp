// A compiler that crashes or hangs takes the program with it. So a build leaves a note in the cache
// while it lasts, and once a note has been left behind, the helper builds in the program's place.
#pragma once

#include <memory>

#include "library/runtime/prepare/backlog.hpp"

namespace clgemm::runtime {

/// Why kernels that are not in the cache will not be built at all; empty if they will be.
std::optional<Attempt> FindBan(Compiler& compiler, Backlog& backlog, const cache::Key& key,
                               const Settings& settings);

/// Call it before loading or building the order's kernels, and hold the result meanwhile. After a
/// crash it waits up to `longest_wait` seconds for the helper. Throws what CurrentFailure turns
/// into an Attempt if the kernels are known to fail, or may not be built here.
std::shared_ptr<void> GuardAgainstCrashes(Compiler& compiler, Backlog& backlog,
                                          const std::shared_ptr<Order>& order, double longest_wait,
                                          const Settings& settings);

}  // namespace clgemm::runtime
