#include "library/tuner/commands/prepare.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "clgemm/clgemm.hpp"
#include "library/opencl/handles.hpp"
#include "library/testbed/product.hpp"

namespace clgemm::tuner {

std::vector<std::string> PrepareAll(const opencl::Device& device,
                                    std::span<const database::EntryKey> keys, int threads) {
  const opencl::Context context = opencl::CreateContext(device.id);
  const opencl::Queue queue = opencl::CreateQueue(context.get(), device.id);
  std::vector<std::string> faults(keys.size());
  std::atomic<std::size_t> next = 0;
  const auto prepare = [&] {
    for (std::size_t index = next++; index < keys.size(); index = next++) {
      const testbed::Product product = testbed::ProductOf(database::ProblemOf(keys[index]));
      try {
        Prepare(queue.get(), product.ToCall(), product.ToOptions());
      } catch (const Error& error) {
        faults[index] = ToString(keys[index]) + ": " + error.what();
      }
    }
  };
  if (threads == 0) threads = std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  std::vector<std::future<void>> running(static_cast<std::size_t>(threads));
  for (std::future<void>& thread : running) thread = std::async(std::launch::async, prepare);
  for (std::future<void>& thread : running) thread.get();
  ReleaseContext(context.get());
  std::erase(faults, "");
  return faults;
}

}  // namespace clgemm::tuner
