// A loop that runs on all cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace clgemm::platform {

inline std::size_t Cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

inline void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& task,
                        std::size_t threads = Cores()) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min(count, threads)) {
    workers.push_back(std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) task(index);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace clgemm::platform
