// The clGet*Info family as two functions, Info and Text, which choose the query by the handle.
#pragma once

#include <CL/cl.h>

#include <string>

#include "library/opencl/status.hpp"

namespace clgemm::opencl {

template <typename Handle>
struct InfoQuery;

#define CLGEMM_INFO_QUERY(Handle, function)                                       \
  template <>                                                                     \
  struct InfoQuery<Handle> {                                                      \
    static constexpr std::string_view kName = #function;                          \
    static cl_int Run(Handle handle, cl_uint name, std::size_t size, void* value, \
                      std::size_t* size_needed) {                                 \
      return function(handle, name, size, value, size_needed);                    \
    }                                                                             \
  }
CLGEMM_INFO_QUERY(cl_platform_id, clGetPlatformInfo);
CLGEMM_INFO_QUERY(cl_device_id, clGetDeviceInfo);
CLGEMM_INFO_QUERY(cl_context, clGetContextInfo);
CLGEMM_INFO_QUERY(cl_command_queue, clGetCommandQueueInfo);
CLGEMM_INFO_QUERY(cl_mem, clGetMemObjectInfo);
CLGEMM_INFO_QUERY(cl_program, clGetProgramInfo);
CLGEMM_INFO_QUERY(cl_event, clGetEventInfo);
#undef CLGEMM_INFO_QUERY

/// Info for callers that have something better to do on failure than to throw.
template <typename T, typename Handle>
cl_int TryInfo(Handle handle, cl_uint name, T& value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): many values are handles, which are pointers.
  return InfoQuery<Handle>::Run(handle, name, sizeof(T), static_cast<void*>(&value), nullptr);
}

template <typename T, typename Handle>
T Info(Handle handle, cl_uint name) {
  T value{};
  Check(TryInfo(handle, name, value), InfoQuery<Handle>::kName);
  return value;
}

/// Up to the first NUL and without surrounding blanks, since drivers pad and overstate sizes.
std::string TrimDriverText(std::string_view text);

template <typename Handle>
std::string Text(Handle handle, cl_uint name) {
  std::size_t size = 0;
  Check(InfoQuery<Handle>::Run(handle, name, 0, nullptr, &size), InfoQuery<Handle>::kName);
  std::string text(size + 1, '\0');
  Check(InfoQuery<Handle>::Run(handle, name, text.size(), text.data(), nullptr),
        InfoQuery<Handle>::kName);
  return TrimDriverText(text);
}

}  // namespace clgemm::opencl
