// Checks a routine's arguments and turns them into views. Every function throws clgemm::Error,
// naming the caller's argument and the numbers.
#pragma once

#include "clgemm/routines.hpp"
#include "library/routines/view.hpp"
#include "library/runtime/validate/buffers.hpp"
#include "library/runtime/validate/checks.hpp"

namespace clgemm::routines {

/// The buffer of an operand that is empty, or neither read nor written, may be null.
using runtime::Access;
inline constexpr Access kRead{true, false};
inline constexpr Access kWritten{false, true};
inline constexpr Access kUpdated{true, true};
inline Access ReadIf(bool reads) { return {reads, false}; }
inline Access ScaledBy(const AnyScalar& factor) { return {factor != 0.0, true}; }

class Arguments {
 public:
  /// Checks what does not depend on the routine. `given` outlives this.
  Arguments(const RoutineCall& given, const Options& options, cl_context context);

  bool IsHermitian() const;

  /// As the kernels see them: a tiny double is zero as a float.
  AnyScalar Alpha(bool must_be_real = false) const;
  AnyScalar Beta(bool must_be_real = false) const;

  /// op(A), which has these sizes.
  View A(std::size_t rows, std::size_t columns, Access access, Transpose op = Transpose::kNo) const;
  View B(std::size_t rows, std::size_t columns, Access access, Transpose op = Transpose::kNo) const;
  View C(std::size_t rows, std::size_t columns, Access access) const;

  /// Symmetric or Hermitian, as the routine is.
  View SymmetricA(std::size_t order, Access access) const;
  /// With the call's transpose and diagonal.
  View TriangularA(std::size_t order, Access access) const;
  /// Of order n.
  View TriangleOfC(Access access) const;

  /// A vector that is only read may have an increment of 0, unless RequireIncrements is called.
  View X(std::size_t length, Access access) const;
  View Y(std::size_t length, Access access) const;
  void RequireIncrements() const;

  View Result(DataType type) const;

  const RoutineCall& call;

 private:
  View MatrixView(const runtime::MatrixRole& role, const Matrix<void>& matrix, std::size_t rows,
                  std::size_t columns, Access access, Transpose op) const;
  View VectorView(const runtime::MatrixRole& role, const Vector<void>& vector, std::size_t length,
                  Access access) const;
  void CheckExtent(const runtime::MatrixRole& role, cl_mem buffer, std::uint64_t offset,
                   std::uint64_t span, DataType type, Access access) const;
  int TriangleTraits() const;

  cl_context context_;
};

}  // namespace clgemm::routines
