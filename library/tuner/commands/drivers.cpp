#include "library/tuner/commands/drivers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/output/table.hpp"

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

struct Registration {
  std::string file;
  std::string library{};
};

// The loader takes a driver from each .icd file, which names its library.
std::vector<Registration> Registrations(const std::string& folder) {
  std::vector<Registration> registrations;
  for (const platform::FileInfo& file : platform::ListFiles(folder)) {
    if (!file.name.ends_with(".icd")) continue;
    Registration& registration =
        registrations.emplace_back(Registration{platform::JoinPath(folder, file.name)});
    try {
      const std::string text = platform::ReadFile(registration.file, kLongestIcdFile).value_or("");
      registration.library = Trim(text.substr(0, text.find('\n')));
    } catch (const std::system_error&) {
      continue;  // Reported as naming no library.
    }
  }
  return registrations;
}

std::optional<std::string> FindLibrary(const std::string& root, std::string_view name) {
  for (const std::string_view folder : kLibraryFolders) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (platform::Exists(root + path)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> AdviceOn(const KnownDriver& driver, const std::string& root,
                                    const std::vector<Registration>& registrations) {
  const std::optional<std::string> library = FindLibrary(root, driver.library);
  if (!library) return std::nullopt;
  const std::string_view stem = driver.library.substr(0, driver.library.find(".so"));
  const bool registered = std::ranges::any_of(registrations, [&](const Registration& other) {
    return other.library.find(stem) != std::string::npos;
  });
  if (registered) {
    return fmt::format(
        "{} is registered but gives no device. Check that the hardware is there, that "
        "its kernel module is loaded, and that you may use it (the groups video and "
        "render; in a container, its device files).",
        *library);
  }
  return fmt::format(
      "{0} is installed but not registered with the OpenCL loader. As root:\n"
      "  mkdir -p {1} && echo {0} > {1}/{2}.icd",
      *library, kVendorsFolder, driver.icd_name);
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
  const std::vector<Registration> registrations = Registrations(root + std::string(kVendorsFolder));
  for (const auto& [file, library] : registrations) {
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
    if (works) continue;
    if (auto text = AdviceOn(driver, root, registrations)) advice.push_back(*std::move(text));
  }
  return advice;
}

}  // namespace clgemm::tuner
