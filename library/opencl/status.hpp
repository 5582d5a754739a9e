// From OpenCL's status codes to words and exceptions.
#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>

namespace clgemm::opencl {

/// "CL_BUILD_PROGRAM_FAILURE", as static text; null if `status` is not one of OpenCL's.
const char* StatusName(cl_int status);

/// "CL_BUILD_PROGRAM_FAILURE (-11)".
std::string DescribeStatus(cl_int status);

/// Whether the host or the device was short of memory, which may pass and so proves nothing.
bool IsShortage(cl_int status);

/// Throws clgemm::Error with that code, and "<step> failed with <DescribeStatus>".
[[noreturn]] void Throw(cl_int status, std::string_view step);

inline void Check(cl_int status, std::string_view step) {
  if (status != CL_SUCCESS) Throw(status, step);
}

}  // namespace clgemm::opencl
