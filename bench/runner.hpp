// One run of the benchmark. Each workload is a case of Google Benchmark, so that its flags for
// filters, lists and output files work too.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "library/opencl/devices.hpp"

namespace clgemm::bench {

struct RunSettings {
  std::string command{};
  std::vector<std::string> peers{};
  std::vector<std::string> variants{};
  double seconds = 0;  ///< For each workload and engine.
  std::uint64_t seed = 0;
  std::string json_path{};
  bool whole_sets = true;
  bool quiet = false;
};

/// Prints the report. False if clgemm's own choice failed on some workload, or if a forced variant
/// computed a wrong result.
bool Run(const opencl::Device& device, const std::vector<Workload>& workloads,
         const RunSettings& settings);

}  // namespace clgemm::bench
