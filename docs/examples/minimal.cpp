// The smallest program: a 3x2 matrix times a 2x1 matrix, on OpenCL's default device.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <clgemm/clgemm.hpp>
#include <cstdio>

int main() {
  using namespace clgemm;
  std::vector<float> a = {1, 3, 2, 7, 9, 5}, b = {3, -1}, c(3);
  cl::Buffer da(a.begin(), a.end(), true), db(b.begin(), b.end(), true);
  cl::Buffer dc(c.begin(), c.end(), false);
  Gemm(cl::CommandQueue::getDefault()(), Layout::kRowMajor, Transpose::kNo, Transpose::kNo, 3, 1, 2,
       1.0f, Matrix<float>{da(), 2}, Matrix<float>{db(), 1}, 0.0f, Matrix<float>{dc(), 1});
  cl::copy(dc, c.begin(), c.end());
  std::printf("%g %g %g\n", c[0], c[1], c[2]);  // 0 -1 22
}
