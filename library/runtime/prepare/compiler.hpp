// Gets kernels for one kind of device and driver, in any context: from a binary in memory, from the
// disk cache, or from source. It also remembers refused builds and the verdicts of proofs.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "autogemm/model/kernel_spec.hpp"
#include "clgemm/error.hpp"
#include "library/cache/disk_cache.hpp"
#include "library/opencl/programs.hpp"
#include "library/runtime/launch/executable.hpp"
#include "library/runtime/support/bounded_cache.hpp"

namespace clgemm::runtime {

struct CompiledKernel : SharedKernel {
  using SharedKernel::SharedKernel;

  cache::Key key;         ///< Of its source, options, device and driver.
  cache::Key binary_key;  ///< Also changes with its binary, to which a verdict belongs.
  std::string origin;     ///< For the log: where it came from, and how long that took.
  std::string complaint;  ///< For the log: why a cached binary was passed over, if one was.
};

/// What to do about a build or a proof that is remembered to have failed.
enum class PastFailures { kBelieve, kRetry };

/// Thread-safe. Threads that want the same program wait for one build.
class Compiler {
 public:
  Compiler(autogemm::DeviceTraits device, cache::DiskCache disk);

  const autogemm::DeviceTraits& Device() const { return device_; }

  /// Throws what CurrentFailure turns into an Attempt with the log and the saved source.
  std::shared_ptr<CompiledKernel> Compile(const opencl::Place& place,
                                          const autogemm::KernelSpec& spec, PastFailures past);

  /// The kernel that Compile gave for `key`, in another context. Throws clgemm::Error if there is
  /// no binary of it, or the driver refuses that.
  std::shared_ptr<CompiledKernel> Load(const opencl::Place& place, const autogemm::KernelSpec& spec,
                                       const cache::Key& key);

  /// Drops a binary, so that the next Compile starts from source.
  void Forget(const cache::Key& key);

  cache::Verdict VerdictOf(const cache::Key& key);
  void StoreVerdict(const cache::Key& key, cache::Verdict verdict, const std::string& label);

  std::mutex proving;  ///< Held during a proof, so that threads do not repeat it.

 private:
  struct Source {
    const autogemm::KernelSpec& spec;
    std::string text;
    cache::Key key;
  };

  /// What this process knows of one program, which serves when there is no disk cache.
  struct Memory {
    std::mutex building;
    std::string binary;
    std::optional<cache::RefusedBuild> refusal;
    std::chrono::steady_clock::time_point refused_at;
  };

  std::shared_ptr<Memory> MemoryOf(const cache::Key& key);
  /// Null if there is no binary, or the driver refuses it, which `complaint` then tells.
  std::shared_ptr<CompiledKernel> LoadBinary(const opencl::Place& place, const Source& source,
                                             Memory& memory, std::string& complaint) const;
  void ThrowIfRefusedBefore(const Source& source, const Memory& memory) const;
  std::shared_ptr<CompiledKernel> BuildAndStore(const opencl::Place& place, const Source& source,
                                                Memory& memory) const;
  std::string LabelOf(const autogemm::KernelSpec& spec) const;

  const autogemm::DeviceTraits device_;
  const cache::DiskCache disk_;
  std::mutex mutex_;
  BoundedCache<std::string, std::shared_ptr<Memory>> memories_;
  BoundedCache<std::string, cache::Verdict> verdicts_;
};

}  // namespace clgemm::runtime
