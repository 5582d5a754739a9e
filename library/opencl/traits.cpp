#include "library/opencl/traits.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "autogemm/hardware/recognition.hpp"
#include "library/opencl/info.hpp"
#include "library/platform/processor.hpp"

namespace clgemm::opencl {
namespace {

using autogemm::DeviceKind;
using autogemm::DeviceTraits;
using autogemm::DriverAnswers;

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
                    const DriverAnswers& answers) {
  if (platform != "NVIDIA CUDA" || !answers.HasExtension("cl_nv_device_attribute_query")) {
    return 0;
  }
  return static_cast<int>(10 * Info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                          Info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

// A query that fails leaves its default. Some are given by number, since older headers lack their
// names.
void AskVendors(cl_device_id device, DriverAnswers& answers) {
  constexpr cl_device_info kBoardNameAmd = 0x4038;
  constexpr cl_device_info kSubGroupSizesIntel = 0x4108;
  constexpr cl_device_info kDeviceIdIntel = 0x4251;
  constexpr cl_device_info kExecutionUnitsPerCoreIntel = 0x4254;
  if (answers.HasExtension("cl_nv_device_attribute_query")) {
    cl_bool has_timeout = CL_FALSE;
    TryInfo(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, has_timeout);
    answers.has_kernel_timeout = has_timeout != CL_FALSE;
  }
  if (answers.HasExtension("cl_amd_device_attribute_query")) {
    std::array<char, 256> name{};
    TryInfo(device, kBoardNameAmd, name);
    answers.board_name = TrimDriverText({name.data(), name.size()});
  }
  if (answers.HasExtension("cl_intel_required_subgroup_size")) {
    std::array<std::size_t, 8> ascending{};
    TryInfo(device, kSubGroupSizesIntel, ascending);
    answers.least_sub_group_size = static_cast<int>(ascending[0]);
  }
  if (answers.HasExtension("cl_intel_device_attribute_query")) {
    TryInfo(device, kDeviceIdIntel, answers.device_id);
    TryInfo(device, kExecutionUnitsPerCoreIntel, answers.execution_units_per_core);
  }
}

std::string CpuArchitecture(const DeviceTraits& traits) {
  if (kHostIsArm) return "cpu-neon";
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
  DriverAnswers answers;
  answers.version = Text(device, CL_DEVICE_VERSION);
  answers.extensions = Text(device, CL_DEVICE_EXTENSIONS);
  DeviceTraits traits;
  traits.name = Text(device, CL_DEVICE_NAME);
  traits.vendor = Text(device, CL_DEVICE_VENDOR);
  traits.platform = Text(Info<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
  traits.driver_version = Text(device, CL_DRIVER_VERSION);
  traits.kind = KindOf(Info<cl_device_type>(device, CL_DEVICE_TYPE));
  traits.opencl_c_version =
      std::min(ParseVersion(Text(device, CL_DEVICE_OPENCL_C_VERSION)), QueryApiVersion(device));
  traits.ptx_architecture = PtxArchitecture(device, traits.platform, answers);
  traits.has_fp64 = answers.HasExtension("cl_khr_fp64");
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
  if (traits.kind == DeviceKind::kCpu) {
    if (kHostIsArm) traits.float_vector_width = 4;  // All have NEON, though PoCL may report none.
    traits.architecture = CpuArchitecture(traits);
    // Other drivers go through SPIR, which has no assembly.
    traits.has_cpu_dot_product =
        traits.IsPocl() && platform::HasByteDotProduct(4 * traits.float_vector_width);
  }
  if (traits.kind == DeviceKind::kGpu) {
    traits.local_memory_is_global =
        Info<cl_device_local_mem_type>(device, CL_DEVICE_LOCAL_MEM_TYPE) == CL_GLOBAL;
    AskVendors(device, answers);
    autogemm::RecogniseGpu(answers, traits);
  }
  return traits;
}

int QueryApiVersion(cl_device_id device) {
  auto* const platform = Info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  return std::min(ParseVersion(Text(device, CL_DEVICE_VERSION)),
                  ParseVersion(Text(platform, CL_PLATFORM_VERSION)));
}

}  // namespace clgemm::opencl
