// What the library keeps between calls, for each device of each context that it has met.
#pragma once

#include <memory>

#include "library/runtime/launch/submission.hpp"
#include "library/runtime/prepare/ladder.hpp"

namespace clgemm::runtime {

/// A program that never calls ReleaseContext keeps at most this many contexts alive through us.
inline constexpr std::size_t kMaxSessions = 16;

/// A call holds its session while it runs, so releasing the context from another thread is safe.
struct Session {
  Session(std::shared_ptr<ContextResources> context, cl_device_id device, int api_version,
          const std::shared_ptr<KnownDevice>& known_device);

  const autogemm::DeviceTraits& Traits() const { return ladders.Traits(); }

  const opencl::Place place;
  LaunchResources resources;
  Ladders ladders;
};

/// Throws clgemm::Error if the queue is not valid.
std::shared_ptr<Session> SessionOf(cl_command_queue queue);

void ReleaseSessions(cl_context context);

/// Also forgets the devices: their tunings, binaries and refused builds are read from disk again.
void ReleaseAllSessions();

void ShrinkScratchPools(std::int64_t bytes);

}  // namespace clgemm::runtime
