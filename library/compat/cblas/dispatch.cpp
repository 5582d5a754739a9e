#include "library/compat/cblas/dispatch.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "clgemm/error.hpp"
#include "library/compat/cblas/device_gemm.hpp"
#include "library/compat/cblas/host_gemm.hpp"
#include "library/compat/cblas/settings.hpp"
#include "library/opencl/status.hpp"
#include "library/platform/system.hpp"

namespace clgemm::cblas {
namespace {

bool RepaysCopy(const HostCall& call) {
  const auto inverse = [](std::size_t size) { return 1 / static_cast<double>(size); };
  const double harmonic_mean = 3 / (inverse(call.m) + inverse(call.n) + inverse(call.k));
  return harmonic_mean + 1e-6 >= static_cast<double>(GetSettings().threshold);
}

[[noreturn]] void EndProgram(const std::string& message) {
  Print(message);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);  // Exit handlers might multiply, or call the driver that failed.
}

class Dispatcher {
 public:
  void Run(const HostCall& call) {
    if ((RepaysCopy(call) || !HasHostBlas(call.type)) && MayUseDriver()) {
      ++(ComputeBlock(call) ? device_calls_ : host_calls_);
    } else {
      ++host_calls_;
      HostGemm(call);
    }
  }

  void Report() {
    if (driver_owner_ != 0 && !MayUseDriver()) return;
    const std::lock_guard lock(mutex_);
    Print(std::to_string(device_calls_) + " calls on " +
          (device_ ? device_->Describe() : "no device") + " in " + std::to_string(device_blocks_) +
          " blocks with " + std::to_string(device_ ? device_->allocations() : 0) +
          " allocations, " + std::to_string(host_calls_) + " calls on the host");
  }

 private:
  // A driver's threads and handles do not survive fork, so a child stays on the host.
  bool MayUseDriver() {
    const std::int64_t process = platform::ProcessId();
    std::int64_t owner = 0;
    return driver_owner_.compare_exchange_strong(owner, process) || owner == process;
  }

  // True if the device did all of it.
  bool ComputeBlock(const HostCall& block) {
    const std::optional<Tile> tile = TryOnDevice(block);
    if (!tile) {
      HostGemm(block);
      return false;
    }
    if (tile->m == block.m && tile->n == block.n) return true;
    bool on_device = true;
    for (std::size_t column = 0; column < block.n; column += tile->n) {
      for (std::size_t row = 0; row < block.m; row += tile->m) {
        on_device &= ComputeBlock(block.Block({row, std::min(tile->m, block.m - row)},
                                              {column, std::min(tile->n, block.n - column)}));
      }
    }
    return on_device;
  }

  // Computes the block if it is a single tile, and returns the tile either way. Empty if the device
  // has failed for this type, now or before.
  std::optional<Tile> TryOnDevice(const HostCall& block) {
    const std::lock_guard lock(mutex_);
    while (!failed_types_.contains(block.type)) {
      try {
        if (!device_) device_.emplace();
        const Tile tile = device_->TileFor(block);
        if (tile.m == block.m && tile.n == block.n) {
          device_->Run(block);
          ++device_blocks_;
        }
        return tile;
      } catch (const Error& error) {
        Recover(error, block);
      }
    }
    return std::nullopt;
  }

  void Recover(const Error& error, const HostCall& block) {
    if (error.output_modified() && block.beta != 0.0) {
      EndProgram(std::string(error.what()) + "; C is lost");
    }
    if (device_ && opencl::IsShortage(error.code()) && device_->Shrink()) return;
    if (GetSettings().strict) EndProgram(std::string(error.what()) + "; CLGEMM_STRICT is set");
    failed_types_.insert(block.type);
    Print(std::string(autogemm::NameOf(block.type)) +
          " products run on the host from now on: " + error.what());
  }

  std::atomic<std::int64_t> driver_owner_ = 0;
  std::atomic<std::size_t> device_calls_ = 0;
  std::atomic<std::size_t> host_calls_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::optional<DeviceGemm> device_;
  std::set<DataType> failed_types_;
  std::size_t device_blocks_ = 0;
};

// Never destroyed: at exit the driver may be gone already.
Dispatcher& GetDispatcher() {
  static Dispatcher* const dispatcher = [] {
    if (GetSettings().report) std::atexit([] { GetDispatcher().Report(); });
    return new Dispatcher;
  }();
  return *dispatcher;
}

}  // namespace

void Dispatch(const HostCall& call) noexcept {
  if (call.m == 0 || call.n == 0) return;
  try {
    if (call.OnlyScales()) {
      HostGemm(call);
    } else {
      GetDispatcher().Run(call);
    }
  } catch (const std::exception& error) {
    EndProgram(error.what());
  }
}

}  // namespace clgemm::cblas
