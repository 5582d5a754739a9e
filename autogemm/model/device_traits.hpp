// What the generator knows of a device: plain data, so that tests can describe devices they lack.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace clgemm::autogemm {

enum class DeviceKind { kGpu, kCpu, kOther };

struct DeviceTraits {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver_version;
  /// Tells apart different chips that share a name; empty if the driver offers nothing that does.
  std::string chip;
  /// Shared by devices that the same kernels suit: "sm_90", "gfx90a", "cpu-avx512", "cpu-avx2",
  /// "cpu-neon". Empty if unknown.
  std::string architecture;
  DeviceKind kind = DeviceKind::kGpu;

  int opencl_c_version = 120;  ///< 110 for OpenCL C 1.1, and so on.
  int ptx_architecture = 0;    ///< 90 for sm_90 under NVIDIA's driver; 0 where PTX is not taken.
  /// Cleared to plan kernels in plain OpenCL C alone; see WithoutVendorInstructions.
  bool allows_vendor_instructions = true;
  /// The compiler is Clang for AMD's GPUs, and takes its built-in functions.
  bool has_amd_builtins = false;
  bool has_intel_matrix_extension = false;
  bool has_integer_dot_product = false;  ///< cl_khr_integer_dot_product.
  /// The processor has VNNI or sdot for its native vectors, and the compiler takes its assembly.
  bool has_cpu_dot_product = false;
  bool has_fp64 = false;
  bool local_memory_is_global = false;
  /// The system may reset the device if one launch runs for this long; 0 if it never does.
  double watchdog_seconds = 0;
  std::int64_t max_work_items = std::numeric_limits<std::int64_t>::max();  ///< Of one launch.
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

  bool TakesPtx() const { return allows_vendor_instructions && ptx_architecture > 0; }
  bool IsPocl() const { return platform == "Portable Computing Language"; }
  /// OpenCL lets threads build in one context at once, but Clover then hangs and Oclgrind crashes.
  /// So only drivers that were tried are trusted.
  bool BuildsInParallel() const { return platform == "NVIDIA CUDA" || IsPocl(); }
};

/// The same device, for which every plan is of Tier::kPortable or lower.
inline DeviceTraits WithoutVendorInstructions(DeviceTraits device) {
  device.allows_vendor_instructions = false;
  return device;
}

}  // namespace clgemm::autogemm
