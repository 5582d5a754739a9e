// What the generator knows of a device: plain data, so that tests can describe devices they lack.
#pragma once

#include <cstdint>
#include <string>

namespace clgemm::autogemm {

enum class DeviceKind { kGpu, kCpu, kOther };

struct DeviceTraits {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver_version;
  /// Shared by devices that the same kernels suit: "sm_90", "gfx90a", "cpu-avx512", "cpu-avx2",
  /// "cpu-neon". Empty if unknown.
  std::string architecture;
  DeviceKind kind = DeviceKind::kGpu;

  int opencl_c_version = 120;  ///< 110 for OpenCL C 1.1, and so on.
  int ptx_architecture = 0;    ///< 90 for sm_90 under NVIDIA's driver; 0 where PTX is not taken.
  bool has_fp64 = false;
  /// The driver silently ends a work-item's loops after this many iterations in all; 0 if never.
  int loop_limit = 0;

  int compute_units = 1;
  int clock_mhz = 1000;
  int float_vector_width = 1;  ///< Floats in a native vector: 16 for AVX-512, 8 for AVX2.
  int max_work_group_size = 256;
  std::int64_t local_memory_bytes = 32768;  ///< As reported; see UsableLocalMemory.
  std::int64_t cache_bytes = 0;
  std::int64_t global_memory_bytes = 0;
  std::int64_t max_allocation_bytes = 0;
};

}  // namespace clgemm::autogemm
