// A user's program, for tests that need a process of their own. It runs the reported 3 x 1 x 2
// example on each device of a context, prints C and the sources built, and exits without tidying.
//
//   clgemm_test_caller LIBRARY [unload] [fork] [german] [all-devices] [at-exit]
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <locale>
#include <set>
#include <string>
#include <tuple>

#include "clgemm/clgemm.hpp"
#include "library/opencl/devices.hpp"
#include "library/opencl/handles.hpp"
#include "library/opencl/info.hpp"
#include "test/driver/driver.hpp"

namespace clgemm {
namespace {

using GemmFunction = void (*)(cl_command_queue, const Call&, const Options&);
constexpr const char* kGemmSymbol =
    "_ZN6clgemm4GemmEP17_cl_command_queueRKNS_2v24CallERKNS2_7OptionsE";

// Groups every digit, so that even small numbers would show it.
struct GermanNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\1"; }
};

std::vector<cl_device_id> Devices(bool all) {
  std::vector<cl_device_id> devices = {opencl::ChooseDevice().id};
  const auto platform_of = [](cl_device_id id) {
    return opencl::Info<cl_platform_id>(id, CL_DEVICE_PLATFORM);
  };
  for (const opencl::Device& device : opencl::ListDevices()) {
    if (all && device.id != devices[0] && platform_of(device.id) == platform_of(devices[0])) {
      devices.push_back(device.id);
    }
  }
  return devices;
}

void RunExample(GemmFunction gemm, cl_context context, cl_device_id device,
                const Options& options = {}) {
  const std::array<float, 6> a = {1, 3, 2, 7, 9, 5};
  const std::array<float, 2> b = {3, -1};
  std::array<float, 3> c = {};
  const opencl::Queue queue = opencl::CreateQueue(context, device);
  const std::array buffers = {opencl::CreateBuffer(context, sizeof(a), a.data()),
                              opencl::CreateBuffer(context, sizeof(b), b.data()),
                              opencl::CreateBuffer(context, sizeof(c), c.data())};
  gemm(queue.get(),
       MakeCall(Layout::kRowMajor, Transpose::kNo, Transpose::kNo, 3, 1, 2, 1.0F,
                Matrix<float>{buffers[0].get(), 2}, Matrix<float>{buffers[1].get(), 1}, 0.0F,
                Matrix<float>{buffers[2].get(), 1}),
       options);
  clEnqueueReadBuffer(queue.get(), buffers[2].get(), CL_TRUE, 0, sizeof(c), c.data(), 0, nullptr,
                      nullptr);
  std::printf("C = %g %g %g\n", c[0], c[1], c[2]);
}

// Its destructor runs after the library's, which must leave the driver alone: that may be the first
// to shut down.
struct Farewell {
  ~Farewell() {
    if (programs != test::TheDriver().HeldReferences()["program"]) std::puts("released at exit");
  }
  int programs = 0;
};

void Run(const char* path, const std::set<std::string>& steps) {
  test::TheDriver();
  static Farewell farewell;
  if (steps.contains("german")) {
    std::locale::global(std::locale(std::locale::classic(), new GermanNumbers));
    std::setlocale(LC_ALL, "de_DE.UTF-8");  // Where it is installed.
  }
  void* const library = dlopen(path, RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const std::vector<cl_device_id> devices = Devices(steps.contains("all-devices"));
  const opencl::Context context(clCreateContext(nullptr, static_cast<cl_uint>(devices.size()),
                                                devices.data(), nullptr, nullptr, nullptr));
  static std::tuple<GemmFunction, cl_context, cl_device_id> at_exit;
  if (steps.contains("at-exit")) {
    clRetainContext(context.get());
    // Another mode makes it a new problem, which has to be planned, but needs no new kernel.
    std::atexit([] {
      const auto [gemm, its_context, device] = at_exit;
      RunExample(gemm, its_context, device, {.math_mode = MathMode::kTf32});
    });
  }
  for (cl_device_id device : devices) {
    RunExample(reinterpret_cast<GemmFunction>(dlsym(library, kGemmSymbol)), context.get(), device);
  }
  at_exit = {reinterpret_cast<GemmFunction>(dlsym(library, kGemmSymbol)), context.get(),
             devices[0]};
  const bool built = test::TheDriver().Count("clCreateProgramWithSource") > 0;
  std::puts(built ? "built from source" : "built nothing");

  farewell.programs = test::TheDriver().HeldReferences()["program"];
  if (steps.contains("fork")) {
    std::fflush(stdout);
    if (fork() == 0) {
      close(STDOUT_FILENO);
      std::exit(0);
    }
    wait(nullptr);
  }
  if (steps.contains("unload")) {
    dlclose(library);
    std::puts(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == nullptr ? "unloaded" : "still loaded");
  }
}

}  // namespace
}  // namespace clgemm

int main(int argc, char** argv) {
  try {
    clgemm::Run(argv[1], {argv + 2, argv + argc});
    return 0;
  } catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
  }
}
