#include "test/driver/driver.hpp"

#include <stdexcept>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::test {
namespace {

std::string LayerPath() {
  return platform::JoinPath(platform::ParentFolder(platform::ExecutablePath()), CLGEMM_LAYER_FILE);
}

// The loader reads the variable at the program's first OpenCL call.
[[maybe_unused]] const bool kLayerRequested = (platform::SetEnv("OPENCL_LAYERS", LayerPath()), true);

Driver& Connect() {
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  void* const symbol = platform::LoadSymbol(LayerPath(), "ClgemmTestDriver");
  if (symbol == nullptr) throw std::runtime_error(LayerPath() + " cannot be loaded");
  Driver* const driver = reinterpret_cast<Driver* (*)()>(symbol)();
  if (driver == nullptr) {
    throw std::runtime_error(
        "this OpenCL loader ignores OPENCL_LAYERS, or found no driver; put the libOpenCL of "
        "ocl-icd 2.3 or later first in LD_LIBRARY_PATH");
  }
  return *driver;
}

}  // namespace

Driver& TheDriver() {
  static Driver& driver = Connect();
  return driver;
}

void MakeUnbuildable(std::string& source, const std::string& message) {
  source += "\n#error " + message + "\n";
}

void Miscompile(std::string& source) {
  const std::size_t body = source.find('{', source.rfind("__kernel"));
  if (source.find("acc_t alpha") == std::string::npos || body == std::string::npos) return;
  source.insert(body + 1, " alpha += alpha;");
}

}  // namespace clgemm::test
