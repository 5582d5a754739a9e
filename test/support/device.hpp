// The OpenCL device that the tests run on: the one CLGEMM_DEVICE names, else the best present.
#pragma once

#include "autogemm/model/device_traits.hpp"
#include "clgemm/types.hpp"
#include "library/opencl/handles.hpp"

namespace clgemm::test {

/// A context of its own with an in-order queue. Having no device is a failure, never a skip.
struct TestDevice {
  TestDevice();

  bool IsGpu() const { return traits.kind == autogemm::DeviceKind::kGpu; }
  bool Supports(DataType type) const;

  cl_device_id id = nullptr;
  autogemm::DeviceTraits traits;
  opencl::Context context;
  opencl::Queue queue;
};

/// One for the whole program, so that its tests share their kernels.
const TestDevice& SharedDevice();

}  // namespace clgemm::test
