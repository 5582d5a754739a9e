#include "library/compat/cblas/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "clgemm/error.hpp"
#include "library/compat/cblas/device_blas.hpp"
#include "library/compat/cblas/host_gemm.hpp"
#include "library/compat/cblas/loader.hpp"
#include "library/compat/cblas/process_state.hpp"
#include "library/compat/cblas/router.hpp"
#include "library/compat/cblas/settings.hpp"
#include "library/opencl/status.hpp"
#include "library/platform/system.hpp"

namespace clgemm::cblas {
namespace {

// One BLAS may define either interface in terms of the other, and so call back into this library.
thread_local bool is_inside_host_blas = false;

[[noreturn]] void EndProgram(const std::string& message) {
  Print(message);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);  // Exit handlers might multiply, or call the driver that failed.
}

template <typename Action>
double SecondsFor(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A valid call, and the ways to make it on the host.
struct Job {
  const char* name;
  const BlasCall& call;
  HostBlas blas;
  const PassOn& pass_on;
  std::optional<HostCall> rest{};  ///< Of a GEMM that is partly done.

  HostCall Product() const { return rest ? *rest : ToHostCall(call); }

  bool HasHostBlas() const {
    return pass_on || (call.is_gemm && (blas.fortran != nullptr || blas.cblas != nullptr));
  }

  void RunOnHost() const {
    if (pass_on && !rest) return InHostBlas(pass_on);
    if (call.is_gemm) return RunOnHost(Product());
    EndProgram(std::string(name) + " cannot run on the device, and there is no BLAS underneath");
  }

  void RunOnHost(const HostCall& block) const {
    InHostBlas([&] { HostGemm(block, blas); });
  }

  template <typename Action>
  static void InHostBlas(const Action& action) {
    const bool was_inside = std::exchange(is_inside_host_blas, true);
    action();
    is_inside_host_blas = was_inside;
  }
};

class Dispatcher {
 public:
  void Run(const Job& job) {
    const Work work{job.name, job.call.extents};
    const std::optional<std::size_t>& threshold = GetSettings().threshold;
    bool on_device = false;
    if (!job.HasHostBlas() ||
        (threshold && work.HarmonicMean() + 1e-6 >= static_cast<double>(*threshold))) {
      on_device = Offload(job);
    } else if (!threshold && Router::IsWorthTiming(work)) {
      on_device = RunWhereFaster(job, work);
    } else {
      job.RunOnHost();
    }
    if (GetSettings().report) ++(on_device ? device_calls_ : host_calls_);
  }

  void Report() {
    if (driver_owner_ != 0 && driver_owner_ != platform::ProcessId()) return;
    // A driver that runs a linker passes this library on to it.
    if (device_calls_ + host_calls_ == 0 &&
        std::string_view(program_invocation_short_name).starts_with("ld"))
      return;
    const std::lock_guard lock(mutex_);
    Print(std::to_string(device_calls_) + " calls on " +
          (device_ ? device_->Describe() : "no device") + " in " + std::to_string(device_blocks_) +
          " blocks with " + std::to_string(device_ ? device_->allocations() : 0) +
          " allocations, " + std::to_string(host_calls_) + " calls on the host");
    if (device_calls_ == 0 && failed_types_.empty() && router_.host_seconds() > 0) {
      Print("large calls took " + std::to_string(static_cast<int>(router_.host_seconds() * 1e3)) +
            " ms in all, too little to repay trying the device; CLGEMM_CBLAS_THRESHOLD sends them "
            "there");
    }
  }

 private:
  // A driver's threads and handles do not survive fork, so a child stays on the host.
  bool MayUseDriver() {
    if (IsCalledByLoader()) return false;
    const std::int64_t process = platform::ProcessId();
    std::int64_t owner = 0;
    return driver_owner_.compare_exchange_strong(owner, process) || owner == process;
  }

  // While another thread holds the device, this one is better off on the host, and is not timed.
  template <typename Action>
  void IfDeviceIsFree(const Action& action) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) action();
  }

  // The next three return true if the device did the work.

  bool RunWhereFaster(Job job, Work work) {
    constexpr double kHugeMultiplications = 1e11;
    bool is_new = false;
    IfDeviceIsFree([&] { is_new = !router_.KnowsHost(work); });
    if (is_new && job.call.is_gemm && work.Multiplications() >= kHugeMultiplications) {
      work = TimeStripOnHost(job, work);
    }
    bool prefers_device = false;
    IfDeviceIsFree([&] { prefers_device = PrefersDevice(work, job.call.terms.type); });
    if (!prefers_device) {
      const double seconds = SecondsFor([&] { job.RunOnHost(); });
      IfDeviceIsFree([&] { router_.RecordHost(work, seconds); });
      return false;
    }
    bool on_device = false;
    const double seconds = SecondsFor([&] { on_device = Offload(job); });
    if (on_device) IfDeviceIsFree([&] { router_.RecordDevice(work, seconds); });
    return on_device;
  }

  bool Offload(const Job& job) {
    if (MayUseDriver()) {
      if (job.call.is_gemm) return ComputeBlock(job, job.Product());
      const std::lock_guard lock(mutex_);
      bool fits = false;
      const auto run = [&] {
        fits = device_->Fits(job.call);
        if (fits) device_->Run(job.call);
      };
      if (TryOnDevice(job.call.terms.type, job.call.ReadsC(), run) && fits) {
        ++device_blocks_;
        return true;
      }
    }
    job.RunOnHost();
    return false;
  }

  bool ComputeBlock(const Job& job, const HostCall& block) {
    Tile tile;
    const auto is_whole = [&] { return tile.m == block.m && tile.n == block.n; };
    std::unique_lock lock(mutex_);
    const bool has_device = TryOnDevice(block.type, block.beta != 0.0, [&] {
      tile = device_->TileFor(block);
      if (!is_whole()) return;
      device_->Run(block);
      ++device_blocks_;
    });
    lock.unlock();
    if (!has_device) job.RunOnHost(block);
    if (!has_device || is_whole()) return has_device;
    bool on_device = true;
    for (std::size_t column = 0; column < block.n; column += tile.n) {
      for (std::size_t row = 0; row < block.m; row += tile.m) {
        on_device &= ComputeBlock(job, block.Block({row, std::min(tile.m, block.m - row)},
                                                   {column, std::min(tile.n, block.n - column)}));
      }
    }
    return on_device;
  }

  // A program's only product may be worth the device, so a strip of it shows the host's pace.
  // Leaves the rest in the job, and returns its work.
  Work TimeStripOnHost(Job& job, const Work& whole) {
    const HostCall call = job.Product();
    const std::size_t columns = call.n / 8;
    if (columns < 256) return whole;  // A narrow strip would run below the host's pace.
    const double seconds = SecondsFor([&] {
      job.RunOnHost(call.Block({0, call.m}, {0, columns}));
    });
    job.rest = call.Block({0, call.m}, {columns, call.n - columns});
    const Work rest{whole.routine, {call.m, job.rest->n, call.k}};
    const double pace = seconds / Work{whole.routine, {call.m, columns, call.k}}.Multiplications();
    IfDeviceIsFree([&] {
      for (const Work& work : {whole, rest}) router_.LearnHostPace(work, pace);
    });
    return rest;
  }

  // The rest need the lock.

  bool PrefersDevice(const Work& work, DataType type) {
    // A CPU as the device is seldom faster than its own BLAS, and its kernels take long to build.
    constexpr double kCpuBuildSeconds = 10;
    if (failed_types_.contains(type) || !router_.PrefersDevice(work)) return false;
    if (device_) return true;
    if (!MayUseDriver() || !TryOnDevice(type, false, [] {})) return false;
    if (device_->IsCpu()) router_.ExpectLoss(kCpuBuildSeconds);
    return router_.PrefersDevice(work);
  }

  // Opens the device if need be. False if it has failed for this type, now or before.
  template <typename Action>
  bool TryOnDevice(DataType type, bool reads_c, const Action& action) {
    while (!failed_types_.contains(type)) {
      const DriverCallGuard call_guard;
      try {
        if (!device_) {
          const DriverStartGuard start_guard;
          device_.emplace();
        }
        action();
        return true;
      } catch (const Error& error) {
        Recover(error, type, reads_c);
      }
    }
    return false;
  }

  void Recover(const Error& error, DataType type, bool reads_c) {
    if (error.output_modified() && reads_c) EndProgram(std::string(error.what()) + "; C is lost");
    if (device_ && opencl::IsShortage(error.code()) && device_->Shrink()) return;
    if (GetSettings().strict) EndProgram(std::string(error.what()) + "; CLGEMM_STRICT is set");
    failed_types_.insert(type);
    Print(std::string(autogemm::NameOf(type)) +
          " products run on the host from now on: " + error.what());
  }

  std::atomic<std::int64_t> driver_owner_ = 0;
  std::atomic<std::size_t> device_calls_ = 0;
  std::atomic<std::size_t> host_calls_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::optional<DeviceBlas> device_;
  Router router_;
  std::set<DataType> failed_types_;
  std::size_t device_blocks_ = 0;
};

// Never destroyed: at exit the driver may be gone already.
Dispatcher& GetDispatcher() {
  static auto* const dispatcher = new Dispatcher;
  return *dispatcher;
}

// Even if no call arrived, since that is what a user most needs to know.
[[gnu::destructor]] void ReportAtExit() {
  if (platform::GetEnvFlag("CLGEMM_CBLAS_REPORT", false)) GetDispatcher().Report();
}

}  // namespace

void Serve(const Function& function, std::span<const Word> arguments, const HostBlas& blas,
           const PassOn& pass_on) {
  if (is_inside_host_blas && pass_on) return pass_on();
  const auto decoded = Decode(function, arguments, blas.has_64_bit_integers);
  const auto* const call = std::get_if<BlasCall>(&decoded);
  if (call == nullptr) {
    return pass_on ? pass_on() : ReportBadArgument(function, std::get<int>(decoded));
  }
  const Job job{function.name, *call, is_inside_host_blas ? HostBlas{} : blas, pass_on};
  if (call->IsEmpty()) return;
  try {
    if (call->OnlyScales() && call->is_gemm) {
      job.RunOnHost(job.Product());  // Not every BLAS leaves A and B unread when alpha is 0.
    } else if (call->OnlyScales() && pass_on) {
      job.RunOnHost();
    } else {
      GetDispatcher().Run(job);
    }
  } catch (const std::exception& error) {
    EndProgram(error.what());
  }
}

}  // namespace clgemm::cblas
