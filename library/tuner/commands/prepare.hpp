// Fills the disk cache as programs' first calls would.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "library/database/entry.hpp"
#include "library/opencl/devices.hpp"

namespace clgemm::tuner {

/// Builds and proves what Gemm runs for each key, on `threads` threads or, if that is 0, one for
/// each core. Returns a line for each key that no variant could serve.
std::vector<std::string> PrepareAll(const opencl::Device& device,
                                    std::span<const database::EntryKey> keys, int threads);

}  // namespace clgemm::tuner
