#include "library/opencl/devices.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string>
#include <tuple>

#include "autogemm/hardware/gpu_profile.hpp"
#include "clgemm/error.hpp"
#include "library/opencl/info.hpp"
#include "library/opencl/traits.hpp"

namespace clgemm::opencl {
namespace {

// Runs one of OpenCL's ask-for-the-count-then-the-list queries; empty if it fails.
template <typename Handle, typename Query>
std::vector<Handle> ListHandles(Query query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  if (query(count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

std::vector<cl_device_id> ListDeviceIds(cl_platform_id platform) {
  return ListHandles<cl_device_id>([&](cl_uint size, cl_device_id* ids, cl_uint* count) {
    return clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, size, ids, count);
  });
}

auto Merit(const Device& device) {
  const autogemm::DeviceTraits& traits = device.traits;
  cl_bool shares_host_memory = CL_TRUE;
  TryInfo(device.id, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_host_memory);
  const bool is_gpu = traits.kind == autogemm::DeviceKind::kGpu;
  const double lanes =
      is_gpu ? ProfileOf(traits).rates.float_multiply_adds : traits.float_vector_width;
  return std::tuple(is_gpu, shares_host_memory == CL_FALSE,
                    lanes * traits.compute_units * traits.clock_mhz);
}

bool ContainsIgnoringCase(std::string_view text, std::string_view part) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

bool Matches(const Device& device, std::string_view selector, std::size_t device_count) {
  std::size_t index = 0;
  const auto [stop, error] =
      std::from_chars(selector.data(), selector.data() + selector.size(), index);
  const bool is_number = error == std::errc() && stop == selector.data() + selector.size();
  if (IsDeviceIndex(selector) || (is_number && index < device_count)) {
    return index == static_cast<std::size_t>(device.index);
  }
  return selector.empty() || ContainsIgnoringCase(device.traits.name, selector) ||
         ContainsIgnoringCase(device.traits.platform, selector);
}

[[noreturn]] void ThrowNoMatch(const std::vector<Device>& devices, const std::string& selector) {
  if (devices.empty()) {
    throw Error(
        CL_DEVICE_NOT_FOUND,
        "no OpenCL device was found; install your GPU's OpenCL driver, or PoCL for the CPU");
  }
  std::string message = "no OpenCL device matches \"" + selector + "\"; there are:";
  for (const Device& device : devices) {
    message += "\n  " + std::to_string(device.index) + ": " + device.traits.name + " (" +
               device.traits.platform + ")";
  }
  throw Error(CL_DEVICE_NOT_FOUND, message);
}

}  // namespace

std::vector<Device> ListDevices() {
  std::vector<Device> devices;
  for (cl_platform_id platform : ListHandles<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id : ListDeviceIds(platform)) {
      try {
        devices.push_back({static_cast<int>(devices.size()), id, QueryTraits(id)});
      } catch (const Error&) {
        continue;  // One broken driver must not hide the others.
      }
    }
  }
  return devices;
}

int IndexInPlatform(cl_device_id device) {
  cl_platform_id platform = nullptr;
  std::array<cl_device_id, 256> devices{};
  if (TryInfo(device, CL_DEVICE_PLATFORM, platform) != CL_SUCCESS) return -1;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  const auto found = std::ranges::find(devices, device);
  return found == devices.end() ? -1 : static_cast<int>(found - devices.begin());
}

bool IsDeviceIndex(std::string_view selector) {
  return !selector.empty() && selector.size() < 3 &&
         selector.find_first_not_of("0123456789") == std::string_view::npos;
}

Device ChooseDevice(std::string_view selector) {
  const char* const variable = std::getenv("CLGEMM_DEVICE");
  const std::string wanted(selector.empty() && variable != nullptr ? variable : selector);
  const std::vector<Device> devices = ListDevices();
  std::vector<Device> matches;
  for (const Device& device : devices) {
    if (Matches(device, wanted, devices.size())) matches.push_back(device);
  }
  if (matches.empty()) ThrowNoMatch(devices, wanted);
  return BestDevice(matches);
}

const Device& BestDevice(const std::vector<Device>& devices) {
  return *std::ranges::max_element(devices, {}, Merit);
}

}  // namespace clgemm::opencl
