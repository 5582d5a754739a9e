// What a GEMM call consists of: its matrices, its options, and the form without templates that
// every typed call becomes.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <complex>
#include <cstddef>
#include <string>
#include <vector>

#include "clgemm/types.hpp"

namespace clgemm {

/// A matrix inside a buffer. All counts are in elements.
template <typename T>
struct Matrix {
  cl_mem buffer = nullptr;
  std::size_t ld = 0;
  std::size_t offset = 0;
  std::size_t stride = 0;  ///< From one item of a strided batch to the next; 0 shares A or B.
};

/// C = activation(alpha * op(A) * op(B) + beta * C + bias), for real types. The bias has C's
/// type and serves every item of a batch. int8 takes a bias and ReLU only.
struct Epilogue {
  Bias bias = Bias::kNone;
  cl_mem bias_buffer = nullptr;
  std::size_t bias_offset = 0;
  Activation activation = Activation::kNone;
};

struct Options {
  std::vector<cl_event> wait_list{};
  cl_event* event = nullptr;  ///< Receives an event that covers the whole call; release it.
  MathMode math_mode = MathMode::kDefault;
  Epilogue epilogue{};
  /// Scratch that the caller owns, in place of the library's. The plan then depends on the
  /// buffer's size alone, never on what other calls are doing. See WorkspaceSize.
  cl_mem workspace = nullptr;
  /// Empty selects from the tuning database, and "default" as if there were none. A text as in
  /// Explanation::variant runs that variant or fails; parameters left out take their defaults.
  /// CLGEMM_VARIANT, if it is set, takes the place of an empty text.
  std::string variant{};
};

/// One item of a batch with its own scalars and offsets, which add to those of the matrices.
template <typename Scalar>
struct BatchItem {
  Scalar alpha{1};
  Scalar beta{0};
  std::size_t a_offset = 0;
  std::size_t b_offset = 0;
  std::size_t c_offset = 0;
};

/// Holds the alpha or beta of any type exactly.
using AnyScalar = std::complex<double>;

/// A call whose types are chosen at run time.
struct Call {
  DataType input = DataType::kFloat;
  DataType output = DataType::kFloat;
  Layout layout = Layout::kColumnMajor;
  Transpose transpose_a = Transpose::kNo;
  Transpose transpose_b = Transpose::kNo;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  AnyScalar alpha = 1.0;
  AnyScalar beta = 0.0;
  Matrix<void> a{};
  Matrix<void> b{};
  Matrix<void> c{};
  std::size_t batch_count = 1;
  /// If not null, batch_count items that take the place of alpha, beta and the strides. They are
  /// copied before the call returns.
  const BatchItem<AnyScalar>* items = nullptr;
};

/// Gemm's arguments as a Call, for Prepare, Explain and WorkspaceSize. Templates end here.
template <typename In, typename Out>
Call MakeCall(Layout layout, Transpose transpose_a, Transpose transpose_b, std::size_t m,
              std::size_t n, std::size_t k, ScalarOf<In> alpha, const Matrix<In>& a,
              const Matrix<In>& b, ScalarOf<In> beta, const Matrix<Out>& c) {
  static_assert(IsSupported(Element<In>::kType, Element<Out>::kType),
                "C must have the type of A and B, or float for Half and BFloat16, or "
                "std::int32_t for std::int8_t");
  Call call;
  call.input = Element<In>::kType;
  call.output = Element<Out>::kType;
  call.layout = layout;
  call.transpose_a = transpose_a;
  call.transpose_b = transpose_b;
  call.m = m;
  call.n = n;
  call.k = k;
  call.alpha = AnyScalar(alpha);
  call.beta = AnyScalar(beta);
  call.a = {a.buffer, a.ld, a.offset, a.stride};
  call.b = {b.buffer, b.ld, b.offset, b.stride};
  call.c = {c.buffer, c.ld, c.offset, c.stride};
  return call;
}

}  // namespace clgemm
