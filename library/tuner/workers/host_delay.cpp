#include "library/tuner/workers/host_delay.hpp"

#include <algorithm>
#include <utility>

#include "clgemm/error.hpp"
#include "library/tuner/search/scoreboard.hpp"
#include "library/tuner/workers/stopwatch.hpp"

namespace clgemm::tuner {

HostDelay::HostDelay(const opencl::Place& place, cl_command_queue queue) : queue_(queue) {
  try {
    const opencl::Program program = opencl::BuildSource(place, "__kernel void empty() {}", "");
    kernel_ = opencl::CreateKernel(program.get(), "empty");
  } catch (const Error&) {
    kernel_.reset();
  }
}

void HostDelay::Sample() {
  if (kernel_ == nullptr) return;
  const std::size_t one = 1;
  const Stopwatch stopwatch;
  const cl_int status =
      clEnqueueNDRangeKernel(queue_, kernel_.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr);
  if (status == CL_SUCCESS && clFinish(queue_) == CL_SUCCESS) {
    samples_.push_back(stopwatch.Seconds());
  }
}

double HostDelay::Take() {
  constexpr std::size_t kFewestSamples = 3;
  constexpr std::size_t kLongestHistory = 20000;
  constexpr std::size_t kQuietShare = 20;  // The fastest twentieth.
  std::vector<double> samples = std::exchange(samples_, {});
  if (samples.size() < kFewestSamples) return 0;
  const double now = SumUp(std::move(samples), false);
  if (history_.size() < kLongestHistory) {
    history_.insert(std::ranges::upper_bound(history_, now), now);
  }
  return std::max(now - history_[history_.size() / kQuietShare], 0.0);
}

}  // namespace clgemm::tuner
