// Finds the devices present, and picks one for programs that are not handed a queue.
#pragma once

#include <CL/cl.h>

#include <string_view>
#include <vector>

#include "autogemm/model/device_traits.hpp"

namespace clgemm::opencl {

struct Device {
  int index = 0;  ///< In ListDevices.
  cl_device_id id = nullptr;
  autogemm::DeviceTraits traits;
};

/// Every device of every platform, in the loader's order; empty if there is no driver. A platform
/// or device that fails its queries is left out.
std::vector<Device> ListDevices();

/// `selector` is an index in ListDevices, or part of a device's or platform's name in any letter
/// case; of several matches the best is taken. Empty means CLGEMM_DEVICE, and without that the best
/// present. Throws clgemm::Error with CL_DEVICE_NOT_FOUND, naming the devices there are.
Device ChooseDevice(std::string_view selector = {});

/// GPUs before other devices, discrete before integrated, then by compute units and clock.
/// `devices` is not empty.
const Device& BestDevice(const std::vector<Device>& devices);

/// Tells identical cards apart across processes. -1 for a sub-device, or if the driver does not
/// say.
int IndexInPlatform(cl_device_id device);

/// Whether a selector can only be an index. A longer number may be part of a name, such as "4090".
bool IsDeviceIndex(std::string_view selector);

}  // namespace clgemm::opencl
