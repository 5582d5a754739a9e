#include "test/driver/other_gpus.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "test/autogemm/gpus.hpp"

namespace clgemm::test {
namespace {

void ReplaceAll(std::string& text, std::string_view part, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += with.size()) {
    text.replace(at, part.size(), with);
  }
}

// Leaves the kernel as it is but for its instruction. Loops stay rolled, since a CPU's compiler is
// slow for each barrier.
void EmulateInstruction(std::string& source) {
  if (source.find("gemm_matrix") == std::string::npos) return;
  std::ifstream file(CLGEMM_STAND_INS_FILE);
  const std::string stand_ins(std::istreambuf_iterator<char>(file), {});
  source.insert(source.rfind("UNPACK_CALL;"), "DECLARE_EXCHANGE;");
  source.insert(source.rfind("__kernel"), stand_ins);
  ReplaceAll(source, "_Pragma(\"unroll\")", "NO_UNROLL");
  ReplaceAll(source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable", "");
  source.insert(0,
                "#define __builtin_amdgcn_sdot4(a, b, sum, clamp) ((sum) + DOT4(a, b))\n"
                "#define dot_4x8packed_ss_int DOT4\n"
                "#define BYTE(word, i) (int)(char)((word) >> 8 * (i))\n"
                "#define DOT4(a, b) (BYTE(a, 0) * BYTE(b, 0) + BYTE(a, 1) * BYTE(b, 1) + "
                "BYTE(a, 2) * BYTE(b, 2) + BYTE(a, 3) * BYTE(b, 3))\n");
}

}  // namespace

Faults PoseAs(std::string_view id) {
  const auto* gpu = std::ranges::find(kGpus, id, &Gpu::id);
  if (gpu == kGpus.end()) throw std::invalid_argument("gpus.hpp lists no " + std::string(id));
  const auto text = [](std::string_view view) { return TextInfo(std::string(view)); };
  constexpr cl_device_info kSubGroupSizesIntel = 0x4108;
  return {.edit_source = gpu->compute_capability == 0 ? EmulateInstruction : nullptr,
          .device_info = {{CL_DEVICE_TYPE, ValueInfo<cl_device_type>(CL_DEVICE_TYPE_GPU)},
                          {CL_DEVICE_NAME, text(gpu->name)},
                          {CL_DEVICE_VERSION, text(gpu->version)},
                          {CL_DEVICE_EXTENSIONS, text(gpu->extensions)},
                          {CL_DEVICE_MAX_COMPUTE_UNITS, ValueInfo<cl_uint>(gpu->compute_units)},
                          {CL_DEVICE_MAX_CLOCK_FREQUENCY, ValueInfo<cl_uint>(gpu->clock_mhz)},
                          {CL_DEVICE_MAX_WORK_GROUP_SIZE,
                           ValueInfo<std::size_t>(gpu->max_work_group_size)},
                          {CL_DEVICE_LOCAL_MEM_SIZE, ValueInfo(cl_ulong{gpu->local_kib} * 1024)},
                          {CL_DEVICE_LOCAL_MEM_TYPE,
                           ValueInfo<cl_uint>(gpu->local_memory_is_global ? CL_GLOBAL : CL_LOCAL)},
                          {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,
                           ValueInfo<cl_uint>(gpu->compute_capability / 10)},
                          {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV,
                           ValueInfo<cl_uint>(gpu->compute_capability % 10)},
                          {kSubGroupSizesIntel, ValueInfo<std::size_t>(gpu->least_sub_group_size)}},
          .platform_info = {{CL_PLATFORM_NAME, text(gpu->platform)}}};
}

}  // namespace clgemm::test
