// Asks the driver what the generator and the runtime need to know of a device.
#pragma once

#include <CL/cl.h>

#include "autogemm/model/device_traits.hpp"

namespace clgemm::opencl {

autogemm::DeviceTraits QueryTraits(cl_device_id device);

/// The newest API that both the device and its platform have: 110 for OpenCL 1.1, and so on.
int QueryApiVersion(cl_device_id device);

}  // namespace clgemm::opencl
