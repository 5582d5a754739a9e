// A compiler that crashes or hangs takes the program with it. So a build leaves a note in the cache
// while it lasts, and once a note has been left behind, the helper builds in the program's place.
#pragma once

#include <memory>

#include "library/runtime/prepare/backlog.hpp"

namespace clgemm::runtime {

/// Call it before loading or building the order's kernels, and hold the result meanwhile. After a
/// crash it waits up to `patience_seconds` for the helper. Throws what CurrentFailure turns into an
/// Attempt if the kernels are known to fail, or may not be built here.
std::shared_ptr<void> GuardAgainstCrashes(Compiler& compiler, Backlog& backlog,
                                          const std::shared_ptr<Order>& order,
                                          double patience_seconds, const Settings& settings);

}  // namespace clgemm::runtime
