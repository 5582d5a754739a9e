#include "library/tuner/workers/worker.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <map>
#include <new>
#include <optional>
#include <utility>

#include "clgemm/clgemm.hpp"
#include "library/opencl/devices.hpp"
#include "library/opencl/programs.hpp"
#include "library/opencl/status.hpp"
#include "library/platform/child_process.hpp"
#include "library/tuner/output/table.hpp"
#include "library/tuner/search/scoreboard.hpp"
#include "library/tuner/workers/arena.hpp"
#include "library/tuner/workers/journal.hpp"

namespace clgemm::tuner {
namespace {

// How long calls are repeated for. A CPU's threads wake at uneven times, so it needs longer.
constexpr double kGpuSeconds = 4e-4;
constexpr double kCpuSeconds = 4e-3;
constexpr double kFinalsFactor = 2;
// A GPU repeats a call this long to a fraction of a percent, so one is enough.
constexpr double kSteadyCall = 8e-4;
constexpr double kSteadyFinalCall = 5e-3;
constexpr std::size_t kFewCalls = 5;
constexpr std::size_t kManyCalls = 64;

// The first call finds its operands cold. Of a few, the fastest is the most certain.
double Summarise(const std::vector<double>& calls, bool on_cpu) {
  if (calls.size() < kFewCalls) return std::ranges::min(calls);
  return SumUp({calls.begin() + 1, calls.end()}, on_cpu);
}

std::string CauseOf(const Error& error) {
  if (error.attempts().empty()) return error.what();
  const Attempt& attempt = error.attempts().back();
  return attempt.reason + (attempt.build_log.empty() ? "" : "\n" + attempt.build_log);
}

// How much slower than usual the host launches kernels just now. While the other workers compile,
// a launch can take half as long again, which would drown the differences between short calls.
class HostDelay {
 public:
  // If the driver refuses an empty kernel, the delay is always 0.
  explicit HostDelay(const opencl::Place& place) {
    try {
      const opencl::Program program = opencl::BuildSource(place, "__kernel void empty() {}", "");
      kernel_ = opencl::CreateKernel(program.get(), "empty");
    } catch (const Error&) {
      kernel_.reset();
    }
  }

  // Times one empty launch.
  void Sample(cl_command_queue queue) {
    if (kernel_ == nullptr) return;
    const std::size_t one = 1;
    const Stopwatch stopwatch;
    const cl_int status =
        clEnqueueNDRangeKernel(queue, kernel_.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr);
    if (status == CL_SUCCESS && clFinish(queue) == CL_SUCCESS)
      samples_.push_back(stopwatch.Seconds());
  }

  // By how much the samples since the last call exceed those of a quiet host, in seconds.
  double Take() {
    constexpr std::size_t kFewestSamples = 3;
    constexpr std::size_t kLongestHistory = 20000;
    constexpr std::size_t kQuietShare = 20;  // The fastest twentieth.
    std::vector<double> samples = std::exchange(samples_, {});
    if (samples.size() < kFewestSamples) return 0;
    const double now = SumUp(std::move(samples), false);
    if (history_.size() < kLongestHistory)
      history_.insert(std::ranges::upper_bound(history_, now), now);
    return std::max(now - history_[history_.size() / kQuietShare], 0.0);
  }

 private:
  opencl::Kernel kernel_;
  std::vector<double> samples_;
  std::vector<double> history_;  // Ascending.
};

class Worker {
 public:
  Worker(const opencl::Device& device, std::FILE* output)
      : output_(output),
        space_(device.traits),
        device_(device.id),
        context_(opencl::CreateContext(device.id)),
        queue_(opencl::CreateQueue(context_.get(), device.id)) {}

  Outcome Handle(const Request& request) {
    clock_ = {};
    outcome_ = {};
    try {
      if (request.task == Task::kBuild) {
        Build(request);
      } else if (request.task != Task::kVerify) {
        Time(request);
      } else if (auto fault = Verify(queue_.get(), space_, request, [&] { AnnounceLaunches(); })) {
        Fail(Status::kWrong, *std::move(fault));
      }
    } catch (const Error& error) {
      // The runtime's errors are about a variant; any other shortage is of room for the operands.
      const bool no_room = error.attempts().empty() && opencl::IsShortage(error.code()) &&
                           outcome_.load_seconds == 0;
      Fail(no_room ? Status::kAbandoned : Status::kRefused, CauseOf(error));
    } catch (const std::bad_alloc&) {
      Fail(Status::kAbandoned, "the host is out of memory");
    }
    outcome_.spent = clock_.Seconds();
    return outcome_;
  }

 private:
  void Fail(Status status, std::string detail) {
    outcome_.status = status;
    outcome_.detail = std::move(detail);
    if (status == Status::kAbandoned) arenas_.clear();
    // After a kernel's fault, some drivers fail every later call on its context.
    try {
      std::array<std::byte, 4> bytes{};
      const opencl::Buffer buffer =
          opencl::CreateBuffer(context_.get(), bytes.size(), bytes.data());
      testbed::ReaderOf(queue_.get(), buffer.get())(0, bytes);
    } catch (const Error&) {
      Print(kSpentLine, output_);
    }
  }

  void AnnounceLaunches() {
    outcome_.load_seconds = clock_.Seconds();
    Print(kRunningLine, output_);
  }

  // Drivers compile again when a binary is loaded or first launched, and keep the result in caches
  // of their own. Doing both here takes that work off the one worker that times.
  void Build(const Request& request) {
    const testbed::Product product = ProductOf(request.key, request.details);
    for (int pass = 0; pass < 2; ++pass) {
      ReleaseContext(context_.get());
      Prepare(queue_.get(), product.ToCall(), WithVariant(product.ToOptions(), request));
    }
    // On a GPU a launch would disturb the timing that goes on meanwhile.
    if (!space_.OnCpu()) return;
    const auto smaller = space_.SmallerProblems(request.key, request.details, request.variant);
    Arena& arena = ArenaFor(ProductOf(smaller.empty() ? request.key : smaller[0], request.details));
    AnnounceLaunches();
    TimeCall(arena.NextCall(), WithVariant(arena.GetOptions(), request));
  }

  Arena& ArenaFor(const testbed::Product& product) {
    const std::pair types(testbed::InputTypesOf(product.call), product.call.output);
    Arena& arena = arenas_.try_emplace(types, queue_.get(), space_.Device()).first->second;
    arena.Select(product);
    return arena;
  }

  double TimeCall(const Call& call, const Options& options) {
    const Stopwatch stopwatch;
    Gemm(queue_.get(), call, options);
    opencl::Check(clFinish(queue_.get()), "clFinish");
    return stopwatch.Seconds();
  }

  void Time(const Request& request) {
    Arena& arena = ArenaFor(ProductOf(request.key, request.details));
    const Options options = WithVariant(arena.GetOptions(), request);
    Prepare(queue_.get(), arena.NextCall(), options);
    // A call that makes the library allocate is never representative.
    const std::size_t scratch = WorkspaceSize(queue_.get(), arena.NextCall(), options);
    const bool allocates = scratch > std::exchange(most_scratch_, std::max(most_scratch_, scratch));
    if (!space_.OnCpu() && !host_delay_)
      host_delay_.emplace(opencl::Place{context_.get(), device_});
    AnnounceLaunches();

    std::vector<double> calls = {TimeCall(arena.NextCall(), options)};
    const Stopwatch stopwatch;
    while ((allocates && calls.size() < 2) || !IsEnough(request, calls, stopwatch.Seconds())) {
      calls.push_back(TimeCall(arena.NextCall(), options));
      if (host_delay_ && (calls.size() <= kFewCalls || calls.size() % 3 == 0))
        host_delay_->Sample(queue_.get());
    }
    const double seconds = Summarise(calls, space_.OnCpu());
    outcome_.seconds = host_delay_ ? std::max(seconds - host_delay_->Take(), seconds / 2) : seconds;
  }

  // `elapsed` counts from the end of the first call.
  bool IsEnough(const Request& request, const std::vector<double>& calls, double elapsed) const {
    const double fastest = std::ranges::min(calls);
    if (request.task == Task::kScreen) return fastest < request.cutoff || calls.size() > 1;
    const bool is_final = request.task == Task::kRetime;
    if (calls.size() == 1) {
      // A short call that was held up by something else is not a long one.
      const bool plausible = request.cutoff > kSteadyCall || is_final;
      return !space_.OnCpu() && plausible && fastest > (is_final ? kSteadyFinalCall : kSteadyCall);
    }
    const double duration =
        (space_.OnCpu() ? kCpuSeconds : kGpuSeconds) * (is_final ? kFinalsFactor : 1);
    // A short call on a GPU may only seem beaten, until HostDelay has had its samples.
    const std::size_t fewest = host_delay_ && fastest < duration / 4 ? kFewCalls : 2;
    const bool beaten = request.cutoff > 0 && fastest > request.cutoff &&
                        (calls.size() > fewest || fastest > duration);
    return beaten || calls.size() == kManyCalls ||
           elapsed > (calls.size() < kFewCalls ? 2 * duration : duration);
  }

  std::FILE* output_;
  Space space_;
  cl_device_id device_;
  opencl::Context context_;
  opencl::Queue queue_;
  std::map<std::pair<autogemm::InputTypes, DataType>, Arena> arenas_;
  std::optional<HostDelay> host_delay_;  // Not on a CPU, where nothing compiles meanwhile.
  std::size_t most_scratch_ = 0;
  // Of the request in hand.
  Stopwatch clock_;
  Outcome outcome_;
};

}  // namespace

int ServeRequests(std::string_view device_selector) {
  std::FILE* const output = platform::TakeOverStandardOutput();
  // A variant runs as asked or fails, and only winners are checked.
  SetStrict(true);
  SetProveKernels(false);
  try {
    Worker worker(opencl::ChooseDevice(device_selector), output);
    Print(kReadyLine, output);
    for (std::string line; std::getline(std::cin, line);) {
      const std::optional<Result> order = Decode(line);
      if (!order) throw std::invalid_argument("a request cannot be read");
      Print(Encode({order->request, worker.Handle(order->request)}), output);
    }
    return 0;
  } catch (const std::exception& error) {
    Print(error.what(), output);
    return 1;
  }
}

}  // namespace clgemm::tuner
