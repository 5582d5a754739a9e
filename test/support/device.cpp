#include "test/support/device.hpp"

#include "autogemm/formats/format.hpp"
#include "library/opencl/devices.hpp"

namespace clgemm::test {

TestDevice::TestDevice() {
  const opencl::Device device = opencl::ChooseDevice();
  id = device.id;
  traits = device.traits;
  context = opencl::CreateContext(id);
  queue = opencl::CreateQueue(context.get(), id);
}

bool TestDevice::Supports(DataType type) const {
  return traits.has_fp64 || !autogemm::NeedsFp64(type);
}

const TestDevice& SharedDevice() {
  // Never destroyed: the driver may shut down before static objects do.
  static const TestDevice* const device = new TestDevice;
  return *device;
}

}  // namespace clgemm::test
