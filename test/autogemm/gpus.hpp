// GPUs that are not here, as their drivers describe them. One for each profile, and some twice.
#pragma once

#include <array>
#include <string_view>

namespace clgemm::test {

struct Gpu {
  std::string_view id;  ///< For CLGEMM_TEST_GPU and the names of tests.
  std::string_view name;
  std::string_view platform;
  std::string_view extensions;
  unsigned compute_units;
  unsigned clock_mhz;
  unsigned max_work_group_size;
  unsigned local_kib;
  bool local_memory_is_global = false;
  unsigned compute_capability = 0;    ///< NVIDIA's.
  unsigned least_sub_group_size = 0;  ///< Intel's.
  std::string_view version = "OpenCL 3.0";
};

constexpr Gpu Nvidia(std::string_view id, unsigned compute_capability, unsigned compute_units) {
  return {id,
          id,
          "NVIDIA CUDA",
          "cl_khr_fp64 cl_nv_device_attribute_query",
          compute_units,
          1800,
          1024,
          48,
          false,
          compute_capability};
}

constexpr Gpu Amd(std::string_view name, unsigned compute_units) {
  return {name, name, "AMD Accelerated Parallel Processing", "cl_khr_fp64", compute_units, 2000,
          256,  64};
}

constexpr Gpu Intel(std::string_view id, std::string_view name, std::string_view extensions,
                    unsigned execution_units, unsigned least_sub_group_size) {
  return {id,    name, "Intel(R) OpenCL Graphics", extensions, execution_units, 2000, 512, 64,
          false, 0,    least_sub_group_size};
}

inline constexpr std::array kGpus = {
    Nvidia("sm_61", 61, 20),
    Nvidia("sm_75", 75, 46),
    Nvidia("sm_80", 80, 108),
    Nvidia("sm_89", 89, 128),
    Nvidia("sm_120", 120, 170),
    Amd("gfx906", 60),
    Amd("gfx908", 120),
    Amd("gfx90a", 104),
    Amd("gfx942", 304),
    Amd("gfx1030", 36),
    Amd("gfx1100", 48),
    Amd("gfx1201", 32),
    Intel("xe_lp", "Intel(R) Iris(R) Xe Graphics",
          "cl_intel_required_subgroup_size cl_khr_integer_dot_product", 96, 8),
    Intel("xe_hpg", "Intel(R) Arc(TM) A770 Graphics",
          "cl_intel_required_subgroup_size cl_intel_subgroup_matrix_multiply_accumulate", 512, 8),
    Intel(
        "xe2", "Intel(R) Arc(TM) B580 Graphics",
        "cl_khr_fp64 cl_intel_required_subgroup_size cl_intel_subgroup_matrix_multiply_accumulate",
        160, 16),
    Gpu{"mesa_navi23",
        "AMD Radeon RX 6600 (radeonsi, navi23, LLVM 15.0.6, DRM 3.49, 6.1.0-17-amd64)", "rusticl",
        "", 28, 2400, 1024, 64, true},
    Gpu{"mali", "Mali-G610 r0p0", "ARM Platform", "cl_khr_integer_dot_product", 4, 1000, 256, 32,
        true},
    Gpu{"adreno", "QUALCOMM Adreno(TM)", "QUALCOMM Snapdragon(TM)", "", 6, 700, 256, 32, true, 0, 0,
        "OpenCL 3.0 Adreno(TM) 740"},
    Gpu{"apple", "Apple M2", "Apple", "", 10, 1000, 256, 32},
    Gpu{"unknown", "A GPU", "A platform", "cl_khr_fp64", 132, 1980, 1024, 48}};

}  // namespace clgemm::test
