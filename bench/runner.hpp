// One run of the benchmark. Each workload is a case of Google Benchmark, so that its flags for
// filters, lists and output files work too.
#pragma once

#include <vector>

#include "bench/settings.hpp"
#include "bench/workload.hpp"
#include "library/opencl/devices.hpp"

namespace clgemm::bench {

/// Prints the report. False if clgemm's own choice failed on some workload, or if a forced variant
/// computed a wrong result.
bool Run(const opencl::Device& device, const std::vector<Workload>& workloads,
         const RunSettings& settings);

}  // namespace clgemm::bench
