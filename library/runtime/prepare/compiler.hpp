// Gets kernels for one kind of device and driver, in any context: from a binary in memory, from the
// disk cache, or from source. It also remembers refused builds and the verdicts of proofs.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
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
  std::string complaint;  ///< For the log: what went wrong with the cache, if anything.
};

/// What to do about a build or a proof that is remembered to have failed.
enum class PastFailures { kBelieve, kRetry };

/// Thread-safe. Threads that want the same program wait for one build.
class Compiler {
 public:
  Compiler(autogemm::DeviceTraits device, cache::DiskCache disk);

  const autogemm::DeviceTraits& Device() const { return device_; }

  const cache::DiskCache& Disk() const { return disk_; }
  /// Tries it. Also false once the cache has dropped a binary.
  bool DiskIsWritable() const;
  std::string LabelOf(const autogemm::KernelSpec& spec) const;

  /// What memory and the disk hold of kernels that run together.
  struct Survey {
    cache::Key key{};                  ///< Of all their sources.
    double seconds_to_build = 0;       ///< Roughly, what is missing and its proof.
    std::optional<Attempt> failure{};  ///< A refused build or a failed proof that is remembered.

    bool IsSettled() const { return failure || seconds_to_build == 0; }
  };

  /// Asks the driver nothing.
  Survey LookUp(std::span<const autogemm::KernelSpec> kernels, bool prove);

  /// `key` is that of a kernel, or of a Survey.
  void StoreRefusal(const cache::Key& key, const cache::RefusedBuild& refusal);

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

  /// A program's binary, which serves other contexts when there is no disk cache.
  struct Memory {
    std::mutex building;
    std::string binary;
  };

  struct Refusal {
    cache::RefusedBuild build;
    std::chrono::steady_clock::time_point when;
  };

  Source SourceOf(const autogemm::KernelSpec& spec) const;
  std::shared_ptr<Memory> MemoryOf(const cache::Key& key);
  /// Null if there is no binary, or the driver refuses it, which `complaint` then tells.
  std::shared_ptr<CompiledKernel> LoadBinary(const opencl::Place& place, const Source& source,
                                             Memory& memory, std::string& complaint) const;
  std::optional<Attempt> RefusalOf(const cache::Key& key, const Source& source);
  std::shared_ptr<CompiledKernel> BuildAndStore(const opencl::Place& place, const Source& source,
                                                Memory& memory);

  const autogemm::DeviceTraits device_;
  const cache::DiskCache disk_;
  std::atomic<bool> disk_failed_ = false;
  std::atomic<double> seconds_per_build_;
  std::mutex mutex_;
  BoundedCache<std::string, std::shared_ptr<Memory>> memories_;
  BoundedCache<std::string, cache::Verdict> verdicts_;
  BoundedCache<std::string, Refusal> refusals_;
};

}  // namespace clgemm::runtime
