// Builds programs of one kernel, from source or from a binary.
#pragma once

#include <string>
#include <string_view>

#include "library/opencl/handles.hpp"

namespace clgemm::opencl {

/// One device of one context.
struct Place {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
};

// A refusal throws clgemm::Error, with one Attempt that holds the compiler's log.
Program BuildSource(const Place& place, const std::string& source, const std::string& options);
Program BuildBinary(const Place& place, std::string_view binary, const std::string& options);

Kernel CreateKernel(cl_program program, std::string_view entry);

/// What a driver says of a kernel that it has built. A figure that it does not give is 0.
struct KernelLimits {
  std::size_t max_group_size = 0;
  cl_ulong spilled_bytes = 0;  ///< Of a work-item's variables that are in memory, not in registers.
};
KernelLimits QueryLimits(cl_kernel kernel, cl_device_id device, bool is_intels);

/// Empty if the driver keeps none. Throws clgemm::Error if a query fails.
std::string ReadBinary(cl_program program, cl_device_id device);

}  // namespace clgemm::opencl
