// Helps PoCL's threads onto separate cores.
//
// PoCL wakes one thread for each core while the caller still occupies a core, so Linux queues two
// of them on the same one, and takes milliseconds to part them. On two cores that halves the speed
// of any shorter call. If the first thread yields before the launch, the second finds no work and
// sleeps again; the launch then wakes it on the core that the caller has left meanwhile.
#pragma once

#include "autogemm/model/device_traits.hpp"
#include "library/runtime/launch/pending_events.hpp"

namespace clgemm::runtime {

/// Thread-safe.
class ThreadSpreader {
 public:
  ThreadSpreader(cl_device_id device, const autogemm::DeviceTraits& traits);

  /// Enqueues a native kernel that only yields. Does nothing on other drivers, or while other
  /// programs compete for the cores. It is a hint, so a refusal is ignored.
  void BeforeLaunchOnEveryCore(cl_command_queue queue);

 private:
  const bool helps_;
  PendingEvents pending_{true};
};

}  // namespace clgemm::runtime
