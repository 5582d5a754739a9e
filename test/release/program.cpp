// Compiled against a release's headers and run on today's library. It passes every field of the C++
// API's structs across that boundary, so a changed layout or enumerator shows as a wrong value.
#define CL_TARGET_OPENCL_VERSION 120
#include <clgemm/clgemm.hpp>
#include <cstdio>
#include <cstdlib>

namespace {

using clgemm::Matrix;
using Floats = std::vector<float>;

void Require(bool holds, const char* what) {
  if (holds) return;
  std::printf("wrong: %s\n", what);
  std::exit(1);
}

cl_mem Upload(cl_context context, Floats values) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data(),
                        nullptr);
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  int messages = 0;
  clgemm::SetLogCallback([&](clgemm::LogLevel, const std::string&) { ++messages; });
  clgemm::SetStrict(true);
  clgemm::SetProveKernels(true);
  clgemm::SetScratchLimit(1 << 20);

  // Two listed items of ReLU(alpha A' B + beta C + bias), each 2 x 1 x 2 and row-major.
  const Matrix<float> a{Upload(context, {9, 1, 2, 3, 4}), 2, 1};
  const Matrix<float> b{Upload(context, {1, 1, 2, -1}), 1};
  const Matrix<float> c{Upload(context, {10, 20, 30, 40}), 1};
  const std::vector<clgemm::BatchItem<clgemm::AnyScalar>> items = {{2, 1}, {1, -1, 0, 2, 2}};
  clgemm::Call call = MakeCall(clgemm::Layout::kRowMajor, clgemm::Transpose::kYes,
                               clgemm::Transpose::kNo, 2, 1, 2, 1.0F, a, b, 0.0F, c);
  call.batch_count = items.size();
  call.items = items.data();

  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event done = nullptr;
  clgemm::Options options;
  options.wait_list = {gate};
  options.event = &done;
  options.math_mode = clgemm::MathMode::kFp32;
  options.epilogue = {clgemm::Bias::kPerRow, Upload(context, {9, 100, 1}), 1,
                      clgemm::Activation::kRelu};
  options.workspace = Upload(context, Floats(64));
  options.variant = "reference";

  const clgemm::Explanation plan = Explain(queue, call, options);
  Require(plan.variant == "reference" && !plan.reason.empty(), "the explanation's texts");
  Require(plan.ladder == std::vector<std::string>{"reference"}, "the explanation's ladder");
  Require(plan.launches == 1 && plan.workspace_bytes == 0, "the explanation's numbers");
  Require(WorkspaceSize(queue, call, options) == 0, "the workspace's size");
  Prepare(queue, call, options);
  Gemm(queue, call, options);
  clSetUserEventStatus(gate, CL_COMPLETE);
  Floats result(4);
  clEnqueueReadBuffer(queue, c.buffer, CL_TRUE, 0, 4 * sizeof(float), result.data(), 1, &done,
                      nullptr);
  Require(result == Floats{118, 33, 69, 0}, "the product");
  Require(messages > 0, "the log");

  call.a.ld = 1;
  int code = 0;
  try {
    Gemm(queue, call);
  } catch (const clgemm::Error& error) {
    Require(error.attempts().empty() && !error.output_modified(), "the error's details");
    code = error.code();
  }
  Require(code == clgemm::kInvalidLeadingDimensionA, "the error's code");

  clgemm::SetLogCallback({});
  clgemm::ReleaseContext(context);
  clgemm::ReleaseAll();
  for (cl_mem buffer :
       {a.buffer, b.buffer, c.buffer, options.epilogue.bias_buffer, options.workspace}) {
    clReleaseMemObject(buffer);
  }
  for (cl_event event : {gate, done}) clReleaseEvent(event);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}
