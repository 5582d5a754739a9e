// The process in which candidates are built and run, so that a crash or a hang costs only it.
#pragma once

#include <string_view>

#include "library/tuner/search/space.hpp"

namespace clgemm::tuner {

/// The space in which Gemm plans on this device, with the scratch limit of the environment.
Space SpaceOf(const autogemm::DeviceTraits& device);

/// Answers each request on standard input with a result on standard output, until the input ends.
/// Returns the exit code.
int ServeRequests(std::string_view device_selector);

}  // namespace clgemm::tuner
