// What to do about an OpenCL driver that is missing, or installed but not found.
#pragma once

#include <string>
#include <vector>

#include "library/opencl/devices.hpp"

namespace clgemm::tuner {

/// A paragraph for each thing that looks wrong; none if all is well. `root` is put before the
/// system's paths, for tests.
std::vector<std::string> DriverAdvice(const std::vector<opencl::Device>& devices,
                                      const std::string& root = "");

}  // namespace clgemm::tuner
