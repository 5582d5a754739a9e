#include "test/driver/driver.hpp"

#include <CL/cl_ext.h>

#include <stdexcept>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::test {
namespace {

std::string LayerPath() {
  return platform::JoinPath(platform::ParentFolder(platform::ExecutablePath()), CLGEMM_LAYER_FILE);
}

// The loader reads the variable at the program's first OpenCL call.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it must come before any test.
[[maybe_unused]] const bool kLayerRequested =
    (platform::SetEnv("OPENCL_LAYERS", LayerPath()), true);

Driver& Connect() {
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  void* const symbol = platform::LoadSymbol(LayerPath(), "ClgemmTestDriver");
  if (symbol == nullptr) throw std::runtime_error(LayerPath() + " cannot be loaded");
  Driver* const driver = reinterpret_cast<Driver* (*)()>(symbol)();
  if (driver == nullptr) {
    throw std::runtime_error(
        "this OpenCL loader ignores OPENCL_LAYERS, or found no driver; put the libOpenCL of "
        "ocl-icd 2.3 or later first in LD_LIBRARY_PATH");
  }
  return *driver;
}

}  // namespace

Driver& TheDriver() {
  static Driver& driver = Connect();
  return driver;
}

Faults PoseAsNvidia(cl_uint major_version) {
  return {
      .device_info = {{CL_DEVICE_TYPE, ValueInfo<cl_device_type>(CL_DEVICE_TYPE_GPU)},
                      {CL_DEVICE_EXTENSIONS, TextInfo("cl_khr_fp64 cl_nv_device_attribute_query")},
                      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, ValueInfo(major_version)},
                      {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, ValueInfo<cl_uint>(0)}},
      .platform_info = {{CL_PLATFORM_NAME, TextInfo("NVIDIA CUDA")}}};
}

void MakeUnbuildable(std::string& source, const std::string& message) {
  source += "\n#error " + message + "\n";
}

void Miscompile(std::string& source) {
  const std::size_t body = source.find('{', source.rfind("__kernel"));
  if (source.find("_t alpha") == std::string::npos || body == std::string::npos) return;
  source.insert(body + 1, " alpha += alpha;");
}

}  // namespace clgemm::test
