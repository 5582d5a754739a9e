// clblas-tune on a driver that misbehaves as CLGEMM_TEST_FAULT says. Its workers are this program
// too, so the faults are theirs as well.
#include <chrono>
#include <cstdlib>
#include <thread>

#include "library/platform/system.hpp"
#include "library/tuner/commands/commands.hpp"
#include "test/driver/driver.hpp"

namespace clgemm::test {
namespace {

Faults FaultsOf(const std::string& fault) {
  Faults faults;
  faults.refuse = [fault](const DriverCall& call) {
    if (fault == "compiler crashes" && call.IsSourceBuild()) std::abort();
    if (fault == "kernel crashes" && call.IsLaunch()) std::abort();
    if ((fault == "compiler hangs" && call.IsSourceBuild()) ||
        (fault == "kernel hangs" && call.IsLaunch())) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    if (fault == "no context" && call.function == "clCreateContext") return CL_DEVICE_NOT_AVAILABLE;
    // With any fault: nothing may depend on the device's timestamps.
    if (call.function == "clGetEventProfilingInfo") std::abort();
    return CL_SUCCESS;
  };
  faults.edit_source = [fault](std::string& source) {
    if (fault == "compiler refuses") MakeUnbuildable(source, "not today");
    if (fault == "compiler is wrong") Miscompile(source);
  };
  return faults;
}

}  // namespace
}  // namespace clgemm::test

int main(int argc, char** argv) {
  const std::string fault = clgemm::platform::GetEnv("CLGEMM_TEST_FAULT").value_or("");
  clgemm::test::TheDriver().SetFaults(clgemm::test::FaultsOf(fault));
  return clgemm::tuner::RunCommandLine(argc, argv);
}
