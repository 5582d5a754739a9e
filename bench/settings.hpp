// What the command line asks of one run, and of the copies of this program that the run starts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "library/platform/system.hpp"

namespace clgemm::bench {

// A child gets its parent's arguments, from which it makes the same workloads, and these flags.
inline constexpr const char* kSeedFlag = "--child-seed";
inline constexpr const char* kEngineFlag = "--first-call-of";
inline constexpr const char* kWorkloadFlag = "--child-workload";
inline constexpr const char* kSteadyFlag = "--child-steady-seconds";
inline constexpr const char* kShareFlag = "--child-share";
inline constexpr const char* kSharesFlag = "--child-shares";

/// A child either plays one workload through `engine`, or builds one of `shares` of the kernels.
struct ChildTask {
  std::string engine{};
  std::size_t workload = 0;
  double steady_seconds = 0;
  std::size_t share = 0;
  std::size_t shares = 0;
};

struct RunSettings {
  std::string command{};                 ///< As the report shows it.
  std::vector<std::string> arguments{};  ///< Without the program's name and Google Benchmark's.
  std::vector<std::string> peers{};
  std::vector<std::string> variants{};
  double seconds = 0;  ///< For each workload and engine; 0 for what suits the workload.
  double keep_running_seconds = 60;
  double timeout_seconds = 300;
  std::uint64_t seed = 0;
  std::string json_path{};
  bool whole_sets = true;
  bool quiet = false;
  ChildTask child{};

  std::vector<std::string> ChildCommand(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {platform::ExecutablePath(), kSeedFlag, std::to_string(seed)});
    flags.insert(flags.end(), arguments.begin(), arguments.end());
    return flags;
  }
};

}  // namespace clgemm::bench
