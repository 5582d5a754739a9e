#include "library/runtime/launch/svm.hpp"

#include <fmt/core.h>

#include "clgemm/error.hpp"
#include "library/opencl/info.hpp"
#include "library/opencl/status.hpp"
#include "library/platform/system.hpp"

namespace clgemm::runtime {
namespace {

constexpr const char* kSvmSetterName = "clSetKernelArgSVMPointer";
using SvmSetter = cl_int(CL_API_CALL*)(cl_kernel, cl_uint, const void*);

SvmSetter FindSvmSetter() {
  static const auto setter =
      reinterpret_cast<SvmSetter>(platform::FindLoadedSymbol(kSvmSetterName));
  return setter;
}

}  // namespace

void RequireSvm(cl_device_id device, const autogemm::DeviceTraits& traits) {
  constexpr cl_device_info kSvmCapabilities = 0x1053;
  cl_bitfield capabilities = 0;
  opencl::TryInfo(device, kSvmCapabilities, capabilities);
  if (capabilities == 0) {
    throw Error(kNoSharedVirtualMemory,
                fmt::format("the call has pointers to shared virtual memory, which {} ({}) does "
                            "not have; pass buffers",
                            traits.name, traits.platform));
  }
  if (FindSvmSetter() == nullptr) {
    throw Error(kNoSharedVirtualMemory,
                "the call has pointers to shared virtual memory, but the OpenCL loader is older "
                "than 2.0; pass buffers");
  }
}

void SetSvmArgument(cl_kernel kernel, cl_uint index, const void* pointer) {
  opencl::Check(FindSvmSetter()(kernel, index, pointer), kSvmSetterName);
}

}  // namespace clgemm::runtime
