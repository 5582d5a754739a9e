// Devices as the generator sees them, for tests that need none to be present.
#pragma once

#include <vector>

#include "autogemm/model/device_traits.hpp"

namespace clgemm::test {

/// An H100, CPUs with AVX-512 and AVX2, and a small GPU with OpenCL 1.1 and no FP64.
inline std::vector<autogemm::DeviceTraits> DescribedDevices() {
  autogemm::DeviceTraits small;
  small.name = "Small GPU";
  small.opencl_c_version = 110;
  small.compute_units = 4;
  small.local_memory_bytes = 16384;
  small.global_memory_bytes = small.max_allocation_bytes = std::int64_t{1} << 30;

  autogemm::DeviceTraits h100 = small;
  h100.name = "NVIDIA H100 80GB HBM3";
  h100.architecture = "sm_90";
  h100.opencl_c_version = 120;
  h100.ptx_architecture = 90;
  h100.has_fp64 = true;
  h100.compute_units = 132;
  h100.max_work_group_size = 1024;
  h100.local_memory_bytes = 49152;

  autogemm::DeviceTraits avx512 = h100;
  avx512.name = "AVX-512 CPU";
  avx512.architecture = "cpu-avx512";
  avx512.kind = autogemm::DeviceKind::kCpu;
  avx512.ptx_architecture = 0;
  avx512.compute_units = 8;
  avx512.float_vector_width = 16;
  avx512.cache_bytes = 32 << 20;

  autogemm::DeviceTraits avx2 = avx512;
  avx2.name = "AVX2 CPU";
  avx2.architecture = "cpu-avx2";
  avx2.float_vector_width = 8;
  return {h100, avx512, avx2, small};
}

}  // namespace clgemm::test
