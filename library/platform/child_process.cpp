// The parts of child_process.hpp that are the same everywhere.
#include "library/platform/child_process.hpp"

#include <algorithm>

namespace clgemm::platform {

ChildProcess::ReadStatus ChildProcess::ReadLine(std::string& line,
                                                std::chrono::milliseconds timeout) {
  using std::chrono::milliseconds;
  const auto start = std::chrono::steady_clock::now();
  milliseconds left = timeout;
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    if (left < milliseconds(0)) return ReadStatus::kTimedOut;
    const std::size_t searched = unread_.size();
    if (!Receive(std::min(left, milliseconds(1000)))) {
      if (unread_.empty()) return ReadStatus::kClosed;
      unread_ += '\n';
    }
    end = unread_.find('\n', searched);
    left = timeout - std::chrono::ceil<milliseconds>(std::chrono::steady_clock::now() - start);
  }
  line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  if (line.ends_with('\r')) line.pop_back();
  return ReadStatus::kLine;
}

}  // namespace clgemm::platform
