// The process's targets, by context and device.
#pragma once

#include <memory>

#include "library/runtime/routes.hpp"

namespace clgemm::runtime {

/// A program that never calls ReleaseContext keeps at most this many targets alive through us.
inline constexpr std::size_t kMaxTargets = 16;

/// A call holds this while it runs, so releasing its context from another thread is safe.
struct RoutedTarget {
  template <typename... Arguments>
  explicit RoutedTarget(Arguments&&... arguments) : target(std::forward<Arguments>(arguments)...) {}

  Target target;
  Routes routes;
};

/// Throws clgemm::Error if the queue is not valid.
std::shared_ptr<RoutedTarget> TargetOf(cl_command_queue queue);

void ReleaseTargets(cl_context context);

/// Also forgets the devices: their tunings, binaries and refused builds are read from disk again.
void ReleaseAllTargets();

void ShrinkScratchPools(std::int64_t bytes);

}  // namespace clgemm::runtime
