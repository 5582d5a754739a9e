// relu(W x + bias) for a batch of two vectors x that share W: prepared ahead of time, with a
// workspace of the program's own, an event, and errors handled.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <clgemm/clgemm.hpp>
#include <cstdio>

int main() {
  using namespace clgemm;
  std::vector<float> w = {1, 3, 2, 7, 9, 5}, x = {3, -1, -3, 1}, bias(3, 0.5f), y(6);
  cl::Buffer dw(w.begin(), w.end(), true), dx(x.begin(), x.end(), true);
  cl::Buffer dbias(bias.begin(), bias.end(), true), dy(y.begin(), y.end(), false);
  const cl::CommandQueue queue = cl::CommandQueue::getDefault();

  // Each matrix is {buffer, ld, offset, stride}. A stride of 0 shares W.
  Call call = MakeCall(Layout::kRowMajor, Transpose::kNo, Transpose::kNo, 3, 1, 2, 1.0f,
                       Matrix<float>{dw(), 2, 0, 0}, Matrix<float>{dx(), 1, 0, 2}, 0.0f,
                       Matrix<float>{dy(), 1, 0, 3});
  call.batch_count = 2;
  Options options;
  options.epilogue = {Bias::kPerRow, dbias(), 0, Activation::kRelu};

  try {
    cl::Buffer workspace;
    if (const std::size_t bytes = WorkspaceSize(queue(), call, options); bytes > 0) {
      workspace = cl::Buffer(CL_MEM_READ_WRITE, bytes);
      options.workspace = workspace();
    }
    Prepare(queue(), call, options);

    cl::Event done;
    options.event = &done();
    Gemm(queue(), call, options);
    done.wait();
  } catch (const Error& error) {
    std::fprintf(stderr, "clgemm error %d: %s\n", error.code(), error.what());
    return 1;
  }

  cl::copy(dy, y.begin(), y.end());
  std::printf("%g %g %g\n", y[0], y[1], y[2]);  // 0.5 0 22.5
  std::printf("%g %g %g\n", y[3], y[4], y[5]);  // 0.5 1.5 0
}
