// What the library keeps between calls, at three levels: a kind of device, a context, and a target,
// which is one device of one context.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "library/database/tunings.hpp"
#include "library/runtime/launch/executor.hpp"
#include "library/runtime/launch/item_tables.hpp"
#include "library/runtime/launch/scratch_pool.hpp"
#include "library/runtime/launch/thread_spreader.hpp"
#include "library/runtime/prepare/compiler.hpp"
#include "library/runtime/support/settings.hpp"

namespace clgemm::runtime {

/// Shared by every context on devices with these traits. It holds no OpenCL object.
class DeviceState {
 public:
  DeviceState(const autogemm::DeviceTraits& device, cache::DiskCache disk)
      : traits(device), compiler(device, std::move(disk)) {}

  /// Read at first use, which a program that names its variants never pays for.
  const database::Tunings& Tunings();

  const autogemm::DeviceTraits traits;
  Compiler compiler;
  std::mutex proving;  ///< Held during a proof, so that threads do not repeat it.

 private:
  std::mutex tunings_mutex_;
  std::optional<database::Tunings> tunings_;
};

/// Shared by the devices of a context. It holds the context, so its handle cannot become another's.
struct ContextState {
  explicit ContextState(cl_context handle)
      : context(opencl::Retain(handle)), scratch(handle), item_tables(handle) {}

  const opencl::Context context;
  ScratchPool scratch;
  ItemTables item_tables;
};

/// The most that a context's pool may hold.
std::int64_t ScratchCap(const autogemm::DeviceTraits& device, const Settings& settings);

/// Thread-safe.
class Target {
 public:
  Target(std::shared_ptr<ContextState> context, cl_device_id device_id, int api_version,
         std::shared_ptr<DeviceState> device);

  const opencl::Place& Place() const { return place_; }
  int ApiVersion() const { return api_version_; }
  ContextState& Context() const { return *context_; }
  const std::shared_ptr<ContextState>& SharedContext() const { return context_; }
  DeviceState& Device() const { return *device_; }
  const autogemm::DeviceTraits& Traits() const { return device_->traits; }
  ThreadSpreader& Spreader() { return spreader_; }

  /// Builds the kernels that this target lacks, in parallel. Throws as Compiler::Compile does.
  Executable Build(std::vector<autogemm::Plan> plans, PastFailures past);

  /// Drops an executable's kernels and their binaries, so that they are built from source again.
  void Forget(const Executable& executable);

 private:
  struct KernelSlot {
    std::mutex building;
    std::shared_ptr<SharedKernel> kernel;
  };

  /// Also says whether this call made it.
  std::pair<std::shared_ptr<SharedKernel>, bool> KernelFor(const autogemm::KernelSpec& spec,
                                                           PastFailures past);
  std::shared_ptr<KernelSlot> SlotFor(const autogemm::KernelSpec& spec);
  bool Has(const autogemm::KernelSpec& spec);

  std::shared_ptr<ContextState> context_;
  std::shared_ptr<DeviceState> device_;
  opencl::Place place_;
  int api_version_;
  ThreadSpreader spreader_;
  std::mutex mutex_;
  BoundedCache<autogemm::KernelSpec, std::shared_ptr<KernelSlot>, autogemm::KernelSpecHash>
      kernels_;
};

}  // namespace clgemm::runtime
