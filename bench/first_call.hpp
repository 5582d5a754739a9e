// The time of a program's first call, which only a new process with its own caches can show.
#pragma once

#include <string>

#include "bench/result.hpp"
#include "library/opencl/devices.hpp"

namespace clgemm::bench {

/// Runs this program once for each engine, with the flag that leads to ReportFirstCall. All runs
/// share one temporary folder for their caches.
class FirstCallTimer {
 public:
  FirstCallTimer(int device_index, bool with_clblast);
  ~FirstCallTimer();
  FirstCallTimer(const FirstCallTimer&) = delete;
  FirstCallTimer& operator=(const FirstCallTimer&) = delete;

  /// Empties the caches first, unless the workload's section is "filled caches".
  Result Measure(const Workload& workload) const;

 private:
  Measurement RunChild(std::string_view engine, const Workload& workload) const;

  int device_index_;
  bool with_clblast_;
  std::string folder_;
};

inline constexpr const char* kFirstCallFlag = "--first-call-of";

/// The child's part: prints the seconds, the error and the variant, or the fault.
void ReportFirstCall(const opencl::Device& device, const std::string& engine,
                     const Workload& workload);

}  // namespace clgemm::bench
