// Shared virtual memory, which is of OpenCL 2.0. The library links to nothing newer than 1.2, so
// that it loads with any loader.
#pragma once

#include <CL/cl.h>

#include "autogemm/model/device_traits.hpp"

namespace clgemm::runtime {

/// Throws clgemm::Error unless the device and the loader both have it.
void RequireSvm(cl_device_id device, const autogemm::DeviceTraits& traits);

/// clSetKernelArgSVMPointer, after RequireSvm. Throws clgemm::Error.
void SetSvmArgument(cl_kernel kernel, cl_uint index, const void* pointer);

}  // namespace clgemm::runtime
