// Builds a run's kernels before anything is timed.
#pragma once

#include <vector>

#include "bench/engines/engine.hpp"
#include "bench/settings.hpp"

namespace clgemm::bench {

/// Drivers compile under one lock, so threads gain little. Other processes therefore fill the disk
/// cache first, each through BuildShare, and this one's threads then do what is left.
void BuildKernels(const Engines& engines, const std::vector<Workload>& workloads,
                  const autogemm::DeviceTraits& device, const RunSettings& settings);

void BuildShare(const OpenClSite& site, const std::vector<Workload>& workloads,
                const ChildTask& task);

}  // namespace clgemm::bench
