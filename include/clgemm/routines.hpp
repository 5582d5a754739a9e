// The BLAS routines beside GEMM, in C++17, for float, double and both complex types.
//
// As with Gemm, every function is thread-safe, throws clgemm::Error, and never waits on the
// caller's queue. Of the Options they take the wait list, the event, the math mode and the variant.
#pragma once

#include <cstddef>

#include "clgemm/clgemm.hpp"

namespace clgemm {

// The codes that only these routines give. They have the numbers of clBLAS and CLBlast.
inline constexpr Status kInvalidVectorX{-1019};
inline constexpr Status kInvalidVectorY{-1018};
inline constexpr Status kInvalidIncrementX{-1013};
inline constexpr Status kInvalidIncrementY{-1012};
inline constexpr Status kBufferTooSmallX{-1008};
inline constexpr Status kBufferTooSmallY{-1007};
inline constexpr Status kInvalidResult{-2043};
inline constexpr Status kBufferTooSmallResult{-2042};

/// The part of a square matrix that is read or written. The other part may hold anything.
enum class Triangle { kUpper, kLower };

/// Whether A stands to the left or to the right of B.
enum class Side { kLeft, kRight };

/// kUnit takes a triangular matrix's diagonal for ones, and does not read it.
enum class Diagonal { kNonUnit, kUnit };

/// A vector inside a buffer, counted in elements. As in BLAS, `offset` names the element with the
/// lowest address, which under a negative increment is the vector's last.
template <typename T>
struct Vector {
  cl_mem buffer = nullptr;
  std::ptrdiff_t increment = 1;
  std::size_t offset = 0;
};

/// Where a routine writes its one result. The offset counts values of the result's type.
template <typename T>
struct Destination {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
};

/// Each is described at the function of its name.
enum class Routine {
  kSwap,
  kScal,
  kCopy,
  kAxpy,
  kDot,
  kDotc,
  kNrm2,
  kAsum,
  kIamax,
  kIamin,
  kGemv,
  kSymv,
  kHemv,
  kTrsv,
  kGer,
  kGerc,
  kGemmt,
  kSymm,
  kHemm,
  kSyrk,
  kHerk,
  kSyr2k,
  kHer2k,
  kTrmm,
  kTrsm,
};

/// A call whose routine and type are chosen at run time. The fields are named as the arguments of
/// the functions below, and a routine ignores those that its function does not take.
struct RoutineCall {
  Routine routine = Routine::kGemv;
  DataType type = DataType::kFloat;
  Layout layout = Layout::kColumnMajor;
  Side side = Side::kLeft;
  Triangle triangle = Triangle::kUpper;
  Transpose transpose_a = Transpose::kNo;
  Transpose transpose_b = Transpose::kNo;
  Diagonal diagonal = Diagonal::kNonUnit;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  AnyScalar alpha = 1.0;
  AnyScalar beta = 0.0;
  Matrix<void> a{};  ///< The matrices' strides are ignored.
  Matrix<void> b{};
  Matrix<void> c{};
  Vector<void> x{};
  Vector<void> y{};
  Destination<void> result{};
  std::size_t first_index = 0;  ///< What kIamax and kIamin call the first element: 0 or 1.
};

/// Enqueues the call. Every function below ends here.
CLGEMM_API void Run(cl_command_queue queue, const RoutineCall& call, const Options& options = {});

/// float for float and std::complex<float>, and double for the other two.
template <typename T>
using RealOf = decltype(std::real(ScalarOf<T>{}));

namespace detail {

/// Collects typed arguments into a RoutineCall.
template <typename T>
class TypedCall {
 public:
  static_assert(Element<T>::kType <= DataType::kComplexDouble,
                "the routines take float, double and their std::complex types");

  /// `modes` are any of a Layout, a Side, a Triangle, a Diagonal and A's Transpose.
  template <typename... Modes>
  explicit TypedCall(Routine routine, Modes... modes) {
    call_.routine = routine;
    call_.type = Element<T>::kType;
    (Set(modes), ...);
  }

  TypedCall& TransposeB(Transpose transpose_b) {
    call_.transpose_b = transpose_b;
    return *this;
  }
  TypedCall& Sizes(std::size_t m, std::size_t n, std::size_t k = 0) {
    call_.m = m;
    call_.n = n;
    call_.k = k;
    return *this;
  }
  TypedCall& Scalars(T alpha, T beta = {}) {
    call_.alpha = AnyScalar(alpha);
    call_.beta = AnyScalar(beta);
    return *this;
  }
  TypedCall& Matrices(const Matrix<T>& a, const Matrix<T>& b = {}, const Matrix<T>& c = {}) {
    call_.a = {a.buffer, a.ld, a.offset, 0, a.svm};
    call_.b = {b.buffer, b.ld, b.offset, 0, b.svm};
    call_.c = {c.buffer, c.ld, c.offset, 0, c.svm};
    return *this;
  }
  TypedCall& Vectors(std::size_t n, const Vector<T>& x, const Vector<T>& y = {}) {
    call_.n = n;
    call_.x = {x.buffer, x.increment, x.offset};
    call_.y = {y.buffer, y.increment, y.offset};
    return *this;
  }
  template <typename Value>
  TypedCall& Into(const Destination<Value>& result) {
    call_.result = {result.buffer, result.offset};
    return *this;
  }

  void Enqueue(cl_command_queue queue, const Options& options) const { Run(queue, call_, options); }

 private:
  void Set(Layout layout) { call_.layout = layout; }
  void Set(Side side) { call_.side = side; }
  void Set(Triangle triangle) { call_.triangle = triangle; }
  void Set(Transpose transpose_a) { call_.transpose_a = transpose_a; }
  void Set(Diagonal diagonal) { call_.diagonal = diagonal; }

  RoutineCall call_;
};

}  // namespace detail

// Vectors of n elements. Below, ' is a transpose and ^H a conjugate transpose.

/// Exchanges x and y.
template <typename T>
void Swap(cl_command_queue queue, std::size_t n, const Vector<T>& x, const Vector<T>& y,
          const Options& options = {}) {
  detail::TypedCall<T>(Routine::kSwap).Vectors(n, x, y).Enqueue(queue, options);
}

/// x = alpha * x
template <typename T>
void Scal(cl_command_queue queue, std::size_t n, ScalarOf<T> alpha, const Vector<T>& x,
          const Options& options = {}) {
  detail::TypedCall<T>(Routine::kScal).Scalars(alpha).Vectors(n, x).Enqueue(queue, options);
}

/// y = x
template <typename T>
void Copy(cl_command_queue queue, std::size_t n, const Vector<T>& x, const Vector<T>& y,
          const Options& options = {}) {
  detail::TypedCall<T>(Routine::kCopy).Vectors(n, x, y).Enqueue(queue, options);
}

/// y = alpha * x + y
template <typename T>
void Axpy(cl_command_queue queue, std::size_t n, ScalarOf<T> alpha, const Vector<T>& x,
          const Vector<T>& y, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kAxpy).Scalars(alpha).Vectors(n, x, y).Enqueue(queue, options);
}

/// result = x' * y, which for complex types is BLAS's DOTU.
template <typename T>
void Dot(cl_command_queue queue, std::size_t n, const Vector<T>& x, const Vector<T>& y,
         const Destination<T>& result, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kDot).Vectors(n, x, y).Into(result).Enqueue(queue, options);
}

/// result = x^H * y
template <typename T>
void Dotc(cl_command_queue queue, std::size_t n, const Vector<T>& x, const Vector<T>& y,
          const Destination<T>& result, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kDotc).Vectors(n, x, y).Into(result).Enqueue(queue, options);
}

/// The Euclidean norm, which overflows or underflows only if its value does.
template <typename T>
void Nrm2(cl_command_queue queue, std::size_t n, const Vector<T>& x,
          const Destination<RealOf<T>>& result, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kNrm2).Vectors(n, x).Into(result).Enqueue(queue, options);
}

/// The sum of |real| + |imag| over the elements.
template <typename T>
void Asum(cl_command_queue queue, std::size_t n, const Vector<T>& x,
          const Destination<RealOf<T>>& result, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kAsum).Vectors(n, x).Into(result).Enqueue(queue, options);
}

/// The index, from 0, of the first element whose |real| + |imag| is the largest.
template <typename T>
void Iamax(cl_command_queue queue, std::size_t n, const Vector<T>& x,
           const Destination<cl_uint>& result, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kIamax).Vectors(n, x).Into(result).Enqueue(queue, options);
}

/// As Iamax, for the smallest.
template <typename T>
void Iamin(cl_command_queue queue, std::size_t n, const Vector<T>& x,
           const Destination<cl_uint>& result, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kIamin).Vectors(n, x).Into(result).Enqueue(queue, options);
}

// A matrix and vectors.

/// y = alpha * op(A) * x + beta * y, where A is m x n.
template <typename T>
void Gemv(cl_command_queue queue, Layout layout, Transpose transpose_a, std::size_t m,
          std::size_t n, ScalarOf<T> alpha, const Matrix<T>& a, const Vector<T>& x,
          ScalarOf<T> beta, const Vector<T>& y, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kGemv, layout, transpose_a)
      .Sizes(m, n)
      .Scalars(alpha, beta)
      .Matrices(a)
      .Vectors(n, x, y)
      .Enqueue(queue, options);
}

/// y = alpha * A * x + beta * y, where A is symmetric.
template <typename T>
void Symv(cl_command_queue queue, Layout layout, Triangle triangle, std::size_t n,
          ScalarOf<T> alpha, const Matrix<T>& a, const Vector<T>& x, ScalarOf<T> beta,
          const Vector<T>& y, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kSymv, layout, triangle)
      .Scalars(alpha, beta)
      .Matrices(a)
      .Vectors(n, x, y)
      .Enqueue(queue, options);
}

/// As Symv, where A is Hermitian.
template <typename T>
void Hemv(cl_command_queue queue, Layout layout, Triangle triangle, std::size_t n,
          ScalarOf<T> alpha, const Matrix<T>& a, const Vector<T>& x, ScalarOf<T> beta,
          const Vector<T>& y, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kHemv, layout, triangle)
      .Scalars(alpha, beta)
      .Matrices(a)
      .Vectors(n, x, y)
      .Enqueue(queue, options);
}

/// x = inverse(op(A)) * x, where A is triangular.
template <typename T>
void Trsv(cl_command_queue queue, Layout layout, Triangle triangle, Transpose transpose_a,
          Diagonal diagonal, std::size_t n, const Matrix<T>& a, const Vector<T>& x,
          const Options& options = {}) {
  detail::TypedCall<T>(Routine::kTrsv, layout, triangle, transpose_a, diagonal)
      .Matrices(a)
      .Vectors(n, x)
      .Enqueue(queue, options);
}

/// A = alpha * x * y' + A, where A is m x n. For complex types it is BLAS's GERU.
template <typename T>
void Ger(cl_command_queue queue, Layout layout, std::size_t m, std::size_t n, ScalarOf<T> alpha,
         const Vector<T>& x, const Vector<T>& y, const Matrix<T>& a, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kGer, layout)
      .Sizes(m, n)
      .Scalars(alpha)
      .Matrices(a)
      .Vectors(n, x, y)
      .Enqueue(queue, options);
}

/// A = alpha * x * y^H + A
template <typename T>
void Gerc(cl_command_queue queue, Layout layout, std::size_t m, std::size_t n, ScalarOf<T> alpha,
          const Vector<T>& x, const Vector<T>& y, const Matrix<T>& a, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kGerc, layout)
      .Sizes(m, n)
      .Scalars(alpha)
      .Matrices(a)
      .Vectors(n, x, y)
      .Enqueue(queue, options);
}

// Matrices.

/// One triangle of C = alpha * op(A) * op(B) + beta * C, where op(A) is n x k.
template <typename T>
void Gemmt(cl_command_queue queue, Layout layout, Triangle triangle, Transpose transpose_a,
           Transpose transpose_b, std::size_t n, std::size_t k, ScalarOf<T> alpha,
           const Matrix<T>& a, const Matrix<T>& b, ScalarOf<T> beta, const Matrix<T>& c,
           const Options& options = {}) {
  detail::TypedCall<T>(Routine::kGemmt, layout, triangle, transpose_a)
      .TransposeB(transpose_b)
      .Sizes(0, n, k)
      .Scalars(alpha, beta)
      .Matrices(a, b, c)
      .Enqueue(queue, options);
}

/// C = alpha * A * B + beta * C, or with B * A, where A is symmetric and C is m x n.
template <typename T>
void Symm(cl_command_queue queue, Layout layout, Side side, Triangle triangle, std::size_t m,
          std::size_t n, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b,
          ScalarOf<T> beta, const Matrix<T>& c, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kSymm, layout, side, triangle)
      .Sizes(m, n)
      .Scalars(alpha, beta)
      .Matrices(a, b, c)
      .Enqueue(queue, options);
}

/// As Symm, where A is Hermitian.
template <typename T>
void Hemm(cl_command_queue queue, Layout layout, Side side, Triangle triangle, std::size_t m,
          std::size_t n, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b,
          ScalarOf<T> beta, const Matrix<T>& c, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kHemm, layout, side, triangle)
      .Sizes(m, n)
      .Scalars(alpha, beta)
      .Matrices(a, b, c)
      .Enqueue(queue, options);
}

/// One triangle of C = alpha * op(A) * op(A)' + beta * C, where op(A) is n x k.
template <typename T>
void Syrk(cl_command_queue queue, Layout layout, Triangle triangle, Transpose transpose_a,
          std::size_t n, std::size_t k, ScalarOf<T> alpha, const Matrix<T>& a, ScalarOf<T> beta,
          const Matrix<T>& c, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kSyrk, layout, triangle, transpose_a)
      .Sizes(0, n, k)
      .Scalars(alpha, beta)
      .Matrices(a, {}, c)
      .Enqueue(queue, options);
}

/// One triangle of C = alpha * op(A) * op(A)^H + beta * C, with a real diagonal.
template <typename T>
void Herk(cl_command_queue queue, Layout layout, Triangle triangle, Transpose transpose_a,
          std::size_t n, std::size_t k, RealOf<T> alpha, const Matrix<T>& a, RealOf<T> beta,
          const Matrix<T>& c, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kHerk, layout, triangle, transpose_a)
      .Sizes(0, n, k)
      .Scalars(alpha, beta)
      .Matrices(a, {}, c)
      .Enqueue(queue, options);
}

/// One triangle of C = alpha * op(A) * op(B)' + alpha * op(B) * op(A)' + beta * C, where
/// transpose_a is the op of both.
template <typename T>
void Syr2k(cl_command_queue queue, Layout layout, Triangle triangle, Transpose transpose_a,
           std::size_t n, std::size_t k, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b,
           ScalarOf<T> beta, const Matrix<T>& c, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kSyr2k, layout, triangle, transpose_a)
      .Sizes(0, n, k)
      .Scalars(alpha, beta)
      .Matrices(a, b, c)
      .Enqueue(queue, options);
}

/// One triangle of C = alpha * op(A) * op(B)^H + conj(alpha) * op(B) * op(A)^H + beta * C, with a
/// real diagonal.
template <typename T>
void Her2k(cl_command_queue queue, Layout layout, Triangle triangle, Transpose transpose_a,
           std::size_t n, std::size_t k, ScalarOf<T> alpha, const Matrix<T>& a, const Matrix<T>& b,
           RealOf<T> beta, const Matrix<T>& c, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kHer2k, layout, triangle, transpose_a)
      .Sizes(0, n, k)
      .Scalars(alpha, beta)
      .Matrices(a, b, c)
      .Enqueue(queue, options);
}

/// B = alpha * op(A) * B, or with B * op(A), where A is triangular and B is m x n.
template <typename T>
void Trmm(cl_command_queue queue, Layout layout, Side side, Triangle triangle,
          Transpose transpose_a, Diagonal diagonal, std::size_t m, std::size_t n, ScalarOf<T> alpha,
          const Matrix<T>& a, const Matrix<T>& b, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kTrmm, layout, side, triangle, transpose_a, diagonal)
      .Sizes(m, n)
      .Scalars(alpha)
      .Matrices(a, b)
      .Enqueue(queue, options);
}

/// As Trmm, with inverse(op(A)).
template <typename T>
void Trsm(cl_command_queue queue, Layout layout, Side side, Triangle triangle,
          Transpose transpose_a, Diagonal diagonal, std::size_t m, std::size_t n, ScalarOf<T> alpha,
          const Matrix<T>& a, const Matrix<T>& b, const Options& options = {}) {
  detail::TypedCall<T>(Routine::kTrsm, layout, side, triangle, transpose_a, diagonal)
      .Sizes(m, n)
      .Scalars(alpha)
      .Matrices(a, b)
      .Enqueue(queue, options);
}

}  // namespace clgemm
