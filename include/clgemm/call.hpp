// What a GEMM call consists of: its matrices, its options, and the form without templates that
// every typed call becomes.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <complex>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "clgemm/types.hpp"

namespace clgemm {

/// One item of a batch with its own scalars and offsets, which add to those of the matrices.
template <typename Scalar>
struct BatchItem {
  Scalar alpha{1};
  Scalar beta{0};
  std::size_t a_offset = 0;
  std::size_t b_offset = 0;
  std::size_t c_offset = 0;  ///< In C, and in D if there is one.
};

/// Holds the alpha or beta of any type exactly.
using AnyScalar = std::complex<double>;

// Programs compile the structs' layout into themselves, so each layout has a namespace of its own.
inline namespace v2 {

/// Shared virtual memory, which takes the place of a null buffer. Offsets count from the pointer.
struct Svm {
  const void* pointer = nullptr;
  std::size_t bytes = 0;  ///< From the pointer on; checked as a buffer's size is, unless it is 0.
};

/// A matrix inside a buffer. All counts are in elements.
template <typename T>
struct Matrix {
  cl_mem buffer = nullptr;
  std::size_t ld = 0;
  std::size_t offset = 0;
  std::size_t stride = 0;  ///< From one item of a strided batch to the next; 0 shares an input.
  Svm svm{};
};

/// A factor for each row (m values) or each column (n values): floats, or doubles for kDouble.
struct Scales {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t stride = 0;  ///< From one item or group to the next; 0 shares them.
  Svm svm{};
};

/// For real types, element (i, j) of the result is
///
///   activation(alpha * row_scales[i] * column_scales[j] * (op(A) * op(B))[i, j]
///              + beta * C[i, j] + bias[i or j])
///
/// An int32 result takes a bias and ReLU only.
struct Epilogue {
  Bias bias = Bias::kNone;
  cl_mem bias_buffer = nullptr;
  std::size_t bias_offset = 0;
  Activation activation = Activation::kNone;
  std::optional<DataType> bias_type{};  ///< C's type, unless this gives float to a narrower C.
  std::size_t bias_stride = 0;          ///< From one item or group to the next; 0 shares the bias.
  Svm bias_svm{};
  std::optional<Scales> row_scales{};
  std::optional<Scales> column_scales{};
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

/// One product of a grouped call. Its offsets add to those of the matrices, and a leading dimension
/// of 0 stands for the matrix's. c_offset and ldc serve D too.
struct Group {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  std::size_t a_offset = 0;
  std::size_t b_offset = 0;
  std::size_t c_offset = 0;
  std::size_t lda = 0;
  std::size_t ldb = 0;
  std::size_t ldc = 0;
  AnyScalar alpha = 1.0;
  AnyScalar beta = 0.0;
};

/// For each group, a std::int32_t in device memory: how many rows of op(A) and C it takes.
struct RowCounts {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  Svm svm{};
};

/// A call whose types are chosen at run time.
struct Call {
  DataType input = DataType::kFloat;  ///< Of A, and of B unless b_type is set.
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
  /// If not null, batch_count items that take the place of alpha, beta and the matrices' strides.
  /// They are copied before the call returns.
  const BatchItem<AnyScalar>* items = nullptr;
  std::optional<DataType> b_type{};
  /// Receives the result in place of C, whose type it has. C is then only read, so a batch may
  /// share it, and with beta 0 it may be null.
  std::optional<Matrix<void>> d{};
  /// If not null, batch_count products that take the place of m, n, k, alpha, beta and the
  /// matrices' strides. They are copied before the call returns.
  const Group* groups = nullptr;
  /// For a mixture of experts: deals the m rows of op(A) and C, in order, to batch_count groups
  /// whose Bs lie b.stride apart. A negative count is 0, rows past m are dropped, and rows that no
  /// group takes are left as they are.
  std::optional<RowCounts> row_counts{};
};

}  // namespace v2

namespace detail {

// The element type of an argument that is a Matrix, or else that of the matrix it converts to.
template <typename Converted, typename T>
T ElementOfInput(const Matrix<T>*);
template <typename Converted>
Converted ElementOfInput(const void*);

}  // namespace detail

/// Gemm's arguments as a Call, for Prepare, Explain and WorkspaceSize. Templates end here.
/// B is a Matrix of any type that IsSupported beside A's, or converts to a Matrix<In>.
template <typename In = void, typename Out, typename MatrixB = Matrix<In>>
Call MakeCall(Layout layout, Transpose transpose_a, Transpose transpose_b, std::size_t m,
              std::size_t n, std::size_t k, ScalarOf<Out> alpha, const Matrix<In>& a,
              const MatrixB& given_b, ScalarOf<Out> beta, const Matrix<Out>& c) {
  using InB = decltype(detail::ElementOfInput<In>(std::add_pointer_t<const MatrixB>{}));
  const Matrix<InB>& b = given_b;
  // An input that is given as a braced list has the other's type.
  using InA = std::conditional_t<std::is_void_v<In>, InB, In>;
  static_assert(IsSupported(Element<InA>::kType, Element<InB>::kType, Element<Out>::kType),
                "A and B of these types cannot give C of that type; see IsSupported");
  Call call;
  call.input = Element<InA>::kType;
  if (Element<InB>::kType != Element<InA>::kType) call.b_type = Element<InB>::kType;
  call.output = Element<Out>::kType;
  call.layout = layout;
  call.transpose_a = transpose_a;
  call.transpose_b = transpose_b;
  call.m = m;
  call.n = n;
  call.k = k;
  call.alpha = AnyScalar(alpha);
  call.beta = AnyScalar(beta);
  call.a = {a.buffer, a.ld, a.offset, a.stride, a.svm};
  call.b = {b.buffer, b.ld, b.offset, b.stride, b.svm};
  call.c = {c.buffer, c.ld, c.offset, c.stride, c.svm};
  return call;
}

}  // namespace clgemm
