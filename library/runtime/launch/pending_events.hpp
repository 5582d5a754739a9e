// Holds the events of commands that have not ended. PoCL 3 aborts if an earlier command's failure
// reaches one whose event nobody holds.
#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "library/opencl/events.hpp"

namespace clgemm::runtime {

/// Thread-safe.
class PendingEvents {
 public:
  /// Unless `needed`, events are released at once.
  explicit PendingEvents(bool needed) : needed_(needed) {}

  void Hold(opencl::Event event) {
    if (!needed_ || event == nullptr) return;
    const std::scoped_lock lock(mutex_);
    if (events_.size() >= 2 * pending_at_last_count_) CountLocked();
    events_.push_back(std::move(event));
  }

  std::size_t Count() {
    const std::scoped_lock lock(mutex_);
    return CountLocked();
  }

 private:
  std::size_t CountLocked() {
    std::erase_if(events_,
                  [](const opencl::Event& event) { return opencl::HasEnded(event.get()); });
    return pending_at_last_count_ = events_.size();
  }

  const bool needed_;
  std::mutex mutex_;
  std::vector<opencl::Event> events_;
  std::size_t pending_at_last_count_ = 0;
};

}  // namespace clgemm::runtime
