#include "library/opencl/traits.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <climits>
#include <vector>

#include "library/opencl/info.hpp"

namespace clgemm::opencl {
namespace {

using autogemm::DeviceKind;
using autogemm::DeviceTraits;

#if defined(__aarch64__) || defined(_M_ARM64)
constexpr bool kHostIsArm = true;
#else
constexpr bool kHostIsArm = false;
#endif

// "OpenCL C 1.2 PoCL" gives 120; a text that holds no version is taken for the oldest supported.
int ParseVersion(std::string_view text) {
  const std::size_t major = text.find_first_of("0123456789");
  if (major == std::string_view::npos || major + 2 >= text.size() || text[major + 1] != '.') {
    return 110;
  }
  return 100 * (text[major] - '0') + 10 * (text[major + 2] - '0');
}

bool HasExtension(const std::string& extensions, const std::string& name) {
  return (' ' + extensions + ' ').find(' ' + name + ' ') != std::string::npos;
}

DeviceKind KindOf(cl_device_type type) {
  // Simulators claim every type; kernels for GPUs are the ones worth simulating.
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::kGpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::kCpu : DeviceKind::kOther;
}

template <typename T>
int PositiveInfo(cl_device_id device, cl_device_info name) {
  return static_cast<int>(std::clamp<T>(Info<T>(device, name), 1, INT_MAX));
}

std::int64_t ByteInfo(cl_device_id device, cl_device_info name) {
  return static_cast<std::int64_t>(std::min<cl_ulong>(Info<cl_ulong>(device, name), INT64_MAX));
}

// Other platforms (PoCL, Mesa) drive NVIDIA's GPUs too, but their compilers take no inline PTX.
int PtxArchitecture(cl_device_id device, const std::string& platform,
                    const std::string& extensions) {
  if (platform != "NVIDIA CUDA" || !HasExtension(extensions, "cl_nv_device_attribute_query")) {
    return 0;
  }
  return static_cast<int>(10 * Info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                          Info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

std::string ArchitectureOf(const DeviceTraits& traits) {
  if (traits.ptx_architecture > 0) return "sm_" + std::to_string(traits.ptx_architecture);
  // AMD names a device "gfx90a:sramecc+:xnack-".
  if (traits.name.starts_with("gfx")) return traits.name.substr(0, traits.name.find(':'));
  if (traits.kind != DeviceKind::kCpu) return {};
  if (kHostIsArm) return traits.float_vector_width >= 4 ? "cpu-neon" : "";
  if (traits.float_vector_width == 16) return "cpu-avx512";
  return traits.float_vector_width == 8 ? "cpu-avx2" : "";
}

// Launches have one dimension, so the limit on the first one counts as well.
int MaxGroupSize(cl_device_id device) {
  std::vector<std::size_t> sizes(
      std::max<cl_uint>(Info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 1));
  Check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof(std::size_t),
                        sizes.data(), nullptr),
        "clGetDeviceInfo");
  const int total = PositiveInfo<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  return static_cast<int>(std::clamp<std::size_t>(sizes[0], 1, total));
}

}  // namespace

DeviceTraits QueryTraits(cl_device_id device) {
  const std::string extensions = Text(device, CL_DEVICE_EXTENSIONS);
  DeviceTraits traits;
  traits.name = Text(device, CL_DEVICE_NAME);
  traits.vendor = Text(device, CL_DEVICE_VENDOR);
  traits.platform = Text(Info<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
  traits.driver_version = Text(device, CL_DRIVER_VERSION);
  traits.kind = KindOf(Info<cl_device_type>(device, CL_DEVICE_TYPE));
  traits.opencl_c_version =
      std::min(ParseVersion(Text(device, CL_DEVICE_OPENCL_C_VERSION)), QueryApiVersion(device));
  traits.ptx_architecture = PtxArchitecture(device, traits.platform, extensions);
  traits.has_fp64 = HasExtension(extensions, "cl_khr_fp64");
  if (traits.name.starts_with("llvmpipe")) traits.loop_limit = 65535;
  traits.compute_units = PositiveInfo<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  // Virtual machines often report no clock; the default then serves the estimates better.
  if (const int mhz = PositiveInfo<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY); mhz > 1) {
    traits.clock_mhz = mhz;
  }
  traits.float_vector_width = PositiveInfo<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  traits.max_work_group_size = MaxGroupSize(device);
  traits.local_memory_bytes = ByteInfo(device, CL_DEVICE_LOCAL_MEM_SIZE);
  traits.cache_bytes = ByteInfo(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  traits.global_memory_bytes = ByteInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  traits.max_allocation_bytes = ByteInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  traits.architecture = ArchitectureOf(traits);
  return traits;
}

int QueryApiVersion(cl_device_id device) {
  auto* const platform = Info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  return std::min(ParseVersion(Text(device, CL_DEVICE_VERSION)),
                  ParseVersion(Text(platform, CL_PLATFORM_VERSION)));
}

}  // namespace clgemm::opencl
