#include "library/routines/arguments.hpp"

#include <algorithm>

#include "library/runtime/validate/epilogue.hpp"

namespace clgemm::routines {
namespace {

using runtime::MatrixRole;
using runtime::Refuse;

// A vector's increment stands where a matrix has its leading dimension.
constexpr MatrixRole kRoleX{"x", "", kInvalidVectorX, kInvalidIncrementX, kBufferTooSmallX};
constexpr MatrixRole kRoleY{"y", "", kInvalidVectorY, kInvalidIncrementY, kBufferTooSmallY};
constexpr MatrixRole kRoleResult{"the result", "", kInvalidResult, kInvalidResult,
                                 kBufferTooSmallResult};

// Only the numbers of an operand that is not touched can be any larger.
std::int64_t Bounded(std::uint64_t count) {
  return static_cast<std::int64_t>(std::min(count, runtime::kOverflow));
}

AnyScalar ScalarOfCall(DataType type, const AnyScalar& value, const char* name, bool must_be_real) {
  if (must_be_real && value.imag() != 0) {
    Refuse(kInvalidArgument, "{} is ({}, {}), but a Hermitian update needs it real", name,
           value.real(), value.imag());
  }
  runtime::ScalarBytes bytes{};
  return runtime::TakeScalar(type, value, name, bytes);
}

void RequireIncrement(const MatrixRole& role, const Vector<void>& vector) {
  if (vector.increment != 0) return;
  Refuse(role.bad_ld, "the increment of {} is 0, which only an input of a vector routine may have",
         role.name);
}

}  // namespace

Arguments::Arguments(const RoutineCall& given, const Options& options, cl_context context)
    : call(given), context_(context) {
  using runtime::CheckEnumerator;
  CheckEnumerator(call.type, autogemm::kFormats, "type");
  CheckEnumerator(call.layout, Layout::kColumnMajor, "layout");
  CheckEnumerator(call.side, Side::kRight, "side");
  CheckEnumerator(call.triangle, Triangle::kLower, "triangle");
  CheckEnumerator(call.transpose_a, Transpose::kConjugate, "transpose_a");
  CheckEnumerator(call.transpose_b, Transpose::kConjugate, "transpose_b");
  CheckEnumerator(call.diagonal, Diagonal::kUnit, "diagonal");
  CheckEnumerator(options.math_mode, autogemm::kMathSchemes, "math_mode");
  if (call.type > DataType::kComplexDouble) {
    Refuse(kInvalidArgument, "the routines take float, double and their complex types, not {}",
           autogemm::NameOf(call.type));
  }
  if (runtime::IsGiven(options.epilogue)) Refuse(kInvalidEpilogue, "only GEMM takes an epilogue");
  if (options.workspace != nullptr) Refuse(kInvalidWorkspace, "only GEMM takes a workspace");
  runtime::CheckWaitList(context, options.wait_list);
}

bool Arguments::IsHermitian() const {
  return call.routine == Routine::kHemv || call.routine == Routine::kHemm ||
         call.routine == Routine::kHerk || call.routine == Routine::kHer2k;
}

AnyScalar Arguments::Alpha(bool must_be_real) const {
  return ScalarOfCall(call.type, call.alpha, "alpha", must_be_real);
}

AnyScalar Arguments::Beta(bool must_be_real) const {
  return ScalarOfCall(call.type, call.beta, "beta", must_be_real);
}

View Arguments::A(std::size_t rows, std::size_t columns, Access access, Transpose op) const {
  return MatrixView(runtime::kRoleA, call.a, rows, columns, access, op);
}

View Arguments::B(std::size_t rows, std::size_t columns, Access access, Transpose op) const {
  return MatrixView(runtime::kRoleB, call.b, rows, columns, access, op);
}

View Arguments::C(std::size_t rows, std::size_t columns, Access access) const {
  return MatrixView(runtime::kRoleC, call.c, rows, columns, access, Transpose::kNo);
}

View Arguments::SymmetricA(std::size_t order, Access access) const {
  return A(order, order, access).With(TriangleTraits() | View::kMirrored);
}

View Arguments::TriangularA(std::size_t order, Access access) const {
  const int diagonal = call.diagonal == Diagonal::kUnit ? View::kUnitDiagonal : 0;
  return A(order, order, access).With(TriangleTraits() | diagonal).Op(call.transpose_a);
}

View Arguments::TriangleOfC(Access access) const {
  return C(call.n, call.n, access).With(TriangleTraits());
}

View Arguments::X(std::size_t length, Access access) const {
  return VectorView(kRoleX, call.x, length, access);
}

View Arguments::Y(std::size_t length, Access access) const {
  return VectorView(kRoleY, call.y, length, access);
}

void Arguments::RequireIncrements() const {
  RequireIncrement(kRoleX, call.x);
  RequireIncrement(kRoleY, call.y);
}

View Arguments::Result(DataType type) const {
  CheckExtent(kRoleResult, call.result.buffer, call.result.offset, 1, type, kWritten);
  return {{.rows = 1, .columns = 1, .offset = Bounded(call.result.offset)}, call.result.buffer};
}

View Arguments::MatrixView(const MatrixRole& role, const Matrix<void>& matrix, std::size_t rows,
                           std::size_t columns, Access access, Transpose op) const {
  // As it is stored, it is `lines` runs of `length` neighbours.
  const bool by_rows = call.layout == Layout::kRowMajor;
  const bool turned = by_rows != (op != Transpose::kNo);
  const std::size_t length = turned ? columns : rows;
  const std::size_t lines = turned ? rows : columns;
  View view{{.rows = Bounded(length), .columns = Bounded(lines)}};
  if (!view.IsEmpty()) runtime::CheckLeadingDimension(role, call.layout, matrix.ld, length);
  if (!view.IsEmpty() && (access.reads || access.writes)) {
    if (matrix.svm.pointer != nullptr) {
      Refuse(role.invalid, "{} is in shared virtual memory, which only GEMM takes", role.name);
    }
    const std::uint64_t span = runtime::Add(runtime::Multiply(lines - 1, matrix.ld), length);
    CheckExtent(role, matrix.buffer, matrix.offset, span, call.type, access);
    view.buffer = matrix.buffer;
    view.offset = Bounded(matrix.offset);
    view.row_step = 1;
    view.column_step = Bounded(lines > 1 ? matrix.ld : length);
  }
  return (by_rows ? view.Transposed() : view).Op(op);
}

View Arguments::VectorView(const MatrixRole& role, const Vector<void>& vector, std::size_t length,
                           Access access) const {
  if (access.writes) RequireIncrement(role, vector);
  View view{{.rows = Bounded(length), .columns = 1}};
  if (length == 0 || !(access.reads || access.writes)) return view;
  const auto increment = static_cast<std::uint64_t>(vector.increment);
  const std::uint64_t reach =
      runtime::Multiply(length - 1, vector.increment < 0 ? 0 - increment : increment);
  // Even a vector that repeats one element must have a length that can be counted.
  const std::uint64_t span = length < runtime::kOverflow ? reach + 1 : length;
  CheckExtent(role, vector.buffer, vector.offset, span, call.type, access);
  view.buffer = vector.buffer;
  view.offset = Bounded(vector.offset + (vector.increment < 0 ? reach : 0));
  view.row_step = length > 1 ? vector.increment : 1;
  return view;
}

void Arguments::CheckExtent(const MatrixRole& role, cl_mem buffer, std::uint64_t offset,
                            std::uint64_t span, DataType type, Access access) const {
  const std::uint64_t elements = runtime::Add(offset, span);
  const auto element_size = static_cast<std::uint64_t>(autogemm::SizeOf(type));
  if (runtime::Multiply(elements, element_size) >= runtime::kOverflow) {
    Refuse(kInvalidDimension, "the byte count of {} overflows: m {}, n {}, k {}, offset {}",
           role.name, call.m, call.n, call.k, offset);
  }
  runtime::CheckBuffer(context_, {&role, buffer, Bounded(elements)}, type, access);
}

int Arguments::TriangleTraits() const {
  return (call.triangle == Triangle::kLower ? View::kLower : View::kUpper) |
         (IsHermitian() ? View::kHermitian : 0);
}

}  // namespace clgemm::routines
