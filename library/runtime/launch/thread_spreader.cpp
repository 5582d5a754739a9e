#include "library/runtime/launch/thread_spreader.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "library/opencl/info.hpp"
#include "library/platform/system.hpp"

namespace clgemm::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// A longer yield gave the core to someone with real work. A rest keeps such losses to a few
// percent.
constexpr std::chrono::microseconds kLongYield{300};
constexpr int kRestPerLongYield = 20;

// Behind so many calls the caller is no longer in the threads' way.
constexpr std::size_t kMostPending = 64;

std::atomic<Clock::time_point> rest_until{};

void CL_CALLBACK YieldCore(void* /*arguments*/) {
  const Clock::time_point start = Clock::now();
  std::this_thread::yield();
  const Clock::duration lost = Clock::now() - start;
  if (lost > kLongYield) rest_until = start + kRestPerLongYield * lost;
}

bool RunsNativeKernels(cl_device_id device) {
  cl_device_exec_capabilities capabilities = 0;
  return opencl::TryInfo(device, CL_DEVICE_EXECUTION_CAPABILITIES, capabilities) == CL_SUCCESS &&
         (capabilities & CL_EXEC_NATIVE_KERNEL) != 0;
}

}  // namespace

ThreadSpreader::ThreadSpreader(cl_device_id device, const autogemm::DeviceTraits& traits)
    : helps_(traits.IsPocl() && platform::GetEnv("POCL_AFFINITY") != "1" &&
             RunsNativeKernels(device)) {}

void ThreadSpreader::BeforeLaunchOnEveryCore(cl_command_queue queue) {
  if (!helps_ || Clock::now() < rest_until.load()) return;
  // The queue may hold the function for longer than the program holds this library.
  static std::once_flag pinned;
  std::call_once(pinned, platform::StayLoaded);
  if (pending_.Count() >= kMostPending) return;
  cl_event event = nullptr;
  if (clEnqueueNativeKernel(queue, YieldCore, nullptr, 0, 0, nullptr, nullptr, 0, nullptr,
                            &event) == CL_SUCCESS) {
    pending_.Hold(opencl::Event(event));
  }
}

}  // namespace clgemm::runtime
