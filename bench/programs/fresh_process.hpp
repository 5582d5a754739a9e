// A program's first pass, which only a new process with caches of its own can show.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/result.hpp"
#include "bench/settings.hpp"
#include "library/opencl/devices.hpp"

namespace clgemm::bench {

/// Runs this program once for each engine, with the flags that lead to PlayForParent.
class FreshProcesses {
 public:
  explicit FreshProcesses(const RunSettings& settings);
  ~FreshProcesses();
  FreshProcesses(const FreshProcesses&) = delete;
  FreshProcesses& operator=(const FreshProcesses&) = delete;

  /// `index` is the workload's place in the run. "Filled caches" are those that the same program's
  /// process with empty caches left. That one keeps running until it is near `steady_seconds`, if
  /// they are known and its engine is clgemm.
  Result Measure(const Workload& workload, std::size_t index,
                 const std::vector<std::string>& engines, std::optional<double> steady_seconds);

 private:
  Measurement RunChild(const std::string& engine, std::size_t index,
                       std::optional<double> steady_seconds) const;

  const RunSettings& settings_;
  std::string folder_;
  const Stream* filled_by_ = nullptr;
};

/// The child's part: answers on standard output, with a measurement or a fault.
void PlayForParent(const opencl::Device& device, const Workload& workload,
                   const RunSettings& settings);

}  // namespace clgemm::bench
