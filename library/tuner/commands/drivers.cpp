// What to do about an OpenCL driver that is missing, or installed but not found.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/commands/commands.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::string_view kVendorsFolder = "/etc/OpenCL/vendors";
constexpr std::int64_t kLongestIcdFile = 4096;

struct KnownDriver {
  std::string_view platform;  // Part of its name.
  std::string_view library;
  std::string_view icd_name;
};
constexpr std::array<KnownDriver, 4> kKnownDrivers = {{
    {"NVIDIA", "libnvidia-opencl.so.1", "nvidia"},
    {"AMD", "libamdocl64.so", "amdocl64"},
    {"Intel", "intel-opencl/libigdrcl.so", "intel"},
    {"Portable Computing Language", "libpocl.so.2", "pocl"},
}};
constexpr std::array<std::string_view, 6> kLibraryFolders = {"/usr/lib/x86_64-linux-gnu",
                                                             "/usr/lib/aarch64-linux-gnu",
                                                             "/usr/lib64",
                                                             "/usr/lib",
                                                             "/usr/local/nvidia/lib64",
                                                             "/opt/rocm/lib"};

// The loader takes a driver from each .icd file. Empty if the file names no library.
std::string LibraryNamedIn(const std::string& icd_file) {
  try {
    const std::string text = platform::ReadFile(icd_file, kLongestIcdFile).value_or("");
    return std::string(Trim(text.substr(0, text.find('\n'))));
  } catch (const std::system_error&) {
    return "";
  }
}

// For a driver that is installed as `library`, and yet gives no device.
std::string AdviceOn(const KnownDriver& driver, const std::string& library,
                     const std::string& registered) {
  if (registered.find(driver.library.substr(0, driver.library.find(".so"))) != std::string::npos) {
    return library +
           " is registered but gives no device. Check that the hardware is there, that "
           "its kernel module is loaded, and that you may use it (the groups video and "
           "render; in a container, its device files).";
  }
  return fmt::format(
      "{0} is installed but not registered with the OpenCL loader. As root:\n"
      "  mkdir -p {1} && echo {0} > {1}/{2}.icd",
      library, kVendorsFolder, driver.icd_name);
}

}  // namespace

std::vector<std::string> DriverAdvice(const std::vector<opencl::Device>& devices,
                                      const std::string& root) {
  std::vector<std::string> advice;
  if (devices.empty()) {
    advice.emplace_back(
        "No OpenCL device was found. Install your GPU vendor's driver, which on Windows includes "
        "OpenCL. On Debian and Ubuntu the packages are nvidia-opencl-icd, rocm-opencl-icd or "
        "intel-opencl-icd, and pocl-opencl-icd runs on any CPU.");
  }
  if (const auto vendors = platform::GetEnv("OCL_ICD_VENDORS")) {
    advice.push_back(
        fmt::format("OCL_ICD_VENDORS is set to {}, so the drivers in {} are not used. "
                    "Unset it if a device is missing.",
                    *vendors, kVendorsFolder));
    return advice;
  }
  const std::string folder = root + std::string(kVendorsFolder);
  std::string registered;  // A library on each line.
  for (const platform::FileInfo& info : platform::ListFiles(folder)) {
    if (!info.name.ends_with(".icd")) continue;
    const std::string file = platform::JoinPath(folder, info.name);
    const std::string library = LibraryNamedIn(file);
    registered += library + "\n";
    if (library.empty() ||
        platform::LoadSymbol(library, "clGetExtensionFunctionAddress") == nullptr) {
      advice.push_back(
          fmt::format("{} names \"{}\", which cannot be loaded. Install that driver "
                      "again, or remove the file.",
                      file, library));
    }
  }
  for (const KnownDriver& driver : kKnownDrivers) {
    const bool works = std::ranges::any_of(devices, [&](const opencl::Device& device) {
      return device.traits.platform.find(driver.platform) != std::string::npos;
    });
    const auto path_in = [&](auto place) { return fmt::format("{}/{}", place, driver.library); };
    const auto place = std::ranges::find_if(
        kLibraryFolders, [&](auto each) { return platform::Exists(root + path_in(each)); });
    if (!works && place != kLibraryFolders.end())
      advice.push_back(AdviceOn(driver, path_in(*place), registered));
  }
  return advice;
}

}  // namespace clgemm::tuner
