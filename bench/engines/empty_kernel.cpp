// A kernel that does nothing: the least that any call through OpenCL can cost.
#include "bench/engines/engine.hpp"
#include "library/opencl/handles.hpp"
#include "library/opencl/info.hpp"

namespace clgemm::bench {
namespace {

class EmptyKernel final : public OpenClEngine {
 public:
  explicit EmptyKernel(const OpenClSite& site)
      : OpenClEngine({std::string(kEmptyKernel), "one work-item, no arguments"}, site) {}

  bool Takes(const Workload& workload) const override { return workload.set == kLaunchSet; }

  Invoke Bind(const testbed::Product& /*product*/) const override {
    const char* source = "__kernel void empty(void) {}";
    cl_int status = CL_SUCCESS;
    const opencl::Program program(clCreateProgramWithSource(
        opencl::Info<cl_context>(queue(), CL_QUEUE_CONTEXT), 1, &source, nullptr, &status));
    opencl::Check(status, "clCreateProgramWithSource");
    opencl::Check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr),
                  "clBuildProgram");
    const std::shared_ptr kernel = opencl::Kernel(clCreateKernel(program.get(), "empty", &status));
    opencl::Check(status, "clCreateKernel");
    return [queue = queue(), kernel](const Offsets& /*offsets*/) {
      const std::size_t one = 1;
      opencl::Check(
          clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    };
  }
};

}  // namespace

std::unique_ptr<Engine> MakeEmptyKernel(const OpenClSite& site) {
  return std::make_unique<EmptyKernel>(site);
}

}  // namespace clgemm::bench
