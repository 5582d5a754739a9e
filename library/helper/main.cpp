// clgemm-helper builds and proves kernels for a program, into the disk cache. A thread would not
// do: NVIDIA's driver holds up launches while another thread builds, and a compiler may crash.
//
//   clgemm-helper PROGRAM_ID DEVICE_KEY INDEX_IN_PLATFORM COMPUTE_UNITS TIMEOUT_SECONDS
//
// The library starts it, and speaks to it as runtime/prepare/helper_protocol.hpp describes.
#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include "library/opencl/devices.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/system.hpp"
#include "library/routines/preparation.hpp"
#include "library/runtime/prepare/helper_protocol.hpp"
#include "library/runtime/prepare/proof.hpp"

namespace clgemm::runtime {
namespace {

// It then gives back the device's memory that its context holds. The library starts another.
constexpr std::chrono::seconds kExitWhenIdleFor{10};

class Helper {
 public:
  void Say(const char* word, const std::string& id = "") const {
    std::fprintf(replies_, "%s %s\n", word, id.c_str());
    std::fflush(replies_);
  }

  [[noreturn]] void TakeOrders() {
    std::string id;
    std::string job;
    for (double urgency = 0; std::cin >> id >> urgency >> std::ws && std::getline(std::cin, job);) {
      const std::scoped_lock lock(mutex_);
      if (id != current_) orders_[id] = {urgency, job};
      arrived_.notify_one();
    }
    std::_Exit(0);
  }

  // Ends this process with the program, whose forked children may keep the input open, and when a
  // build hangs. Time spent waiting for a busy processor does not count as hanging.
  [[noreturn]] void Watch(std::int64_t program, double timeout_seconds) {
    constexpr std::chrono::duration<double> kTick{0.1};
    for (std::clock_t before = std::clock(); platform::ProcessExists(program);) {
      std::this_thread::sleep_for(kTick);
      const std::clock_t now = std::clock();
      const double used = static_cast<double>(now - std::exchange(before, now)) / CLOCKS_PER_SEC;
      const std::scoped_lock lock(mutex_);
      seconds_on_current_ += used > kTick.count() / 100 ? used : kTick.count();
      if (current_.empty() || seconds_on_current_ < timeout_seconds) continue;
      Say("hung", current_);
      break;
    }
    std::_Exit(0);
  }

  void Serve(Kernels& kernels) {
    std::unique_lock lock(mutex_);
    current_.clear();
    Say("ready");
    while (arrived_.wait_for(lock, kExitWhenIdleFor, [&] { return !orders_.empty(); })) {
      const auto order = orders_.extract(std::ranges::max_element(
          orders_, {}, [](const auto& each) { return each.second.first; }));
      current_ = order.key();
      seconds_on_current_ = 0;
      Say("started", current_);
      lock.unlock();
      const bool built = Build(kernels, order.mapped().second);
      lock.lock();
      Say("finished", std::exchange(current_, {}));
      if (!built) return;  // A kernel that faults poisons its context.
    }
  }

 private:
  static bool Build(Kernels& kernels, const std::string& text) {
    try {
      if (routines::DoRoutineJob(kernels, text)) return true;
      HelperJob job = DecodeJob(text);
      PlanRung(kernels.GetCompiler().Device(), job.problem, job.rung);
      const KernelList built = kernels.For(job.rung.plans, PastFailures::kBelieve);
      if (job.prove)
        Prove(kernels, job.rung, built, PastFailures::kBelieve, {kernels.Place().device, false});
      return true;
    } catch (const std::exception&) {
      return false;  // The cache has the refusal or the verdict, and the library finds it there.
    }
  }

  std::FILE* const replies_ = platform::TakeOverStandardOutput();
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<std::string, std::pair<double, std::string>> orders_;  ///< Urgency and job, by id.
  std::string current_ = "start";  ///< The id of the job under way; a driver may hang before any.
  double seconds_on_current_ = 0;
};

[[noreturn]] void Run(const std::vector<std::string>& arguments) {
  platform::LowerPriority();
  Helper helper;
  std::thread(&Helper::TakeOrders, &helper).detach();
  std::thread(&Helper::Watch, &helper, std::stoll(arguments[1]), std::stod(arguments[5])).detach();
  for (opencl::Device& device : opencl::ListDevices()) {
    if (cache::DeviceKey(device.traits).digest != arguments[2]) continue;
    const int index = std::stoi(arguments[3]);
    if (index >= 0 && index != opencl::IndexInPlatform(device.id)) continue;
    device.traits.compute_units = std::stoi(arguments[4]);  // The program may have a sub-device.
    const opencl::Context context = opencl::CreateContext(device.id);
    Compiler compiler(device.traits, cache::DiskCache::FromEnvironment());
    Kernels kernels({context.get(), device.id}, compiler, Kernels::Context::kPrivate);
    helper.Serve(kernels);
    std::_Exit(0);
  }
  std::_Exit(1);
}

}  // namespace
}  // namespace clgemm::runtime

int main(int argc, char** argv) {
  if (argc == 6) clgemm::runtime::Run(clgemm::platform::Arguments(argc, argv));
  std::fputs("clgemm-helper builds kernels for the clgemm library, which starts it itself.\n",
             stderr);
  return 2;
}
