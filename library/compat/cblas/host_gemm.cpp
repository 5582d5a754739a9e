#include "library/compat/cblas/host_gemm.hpp"

#include <complex>
#include <cstdint>
#include <type_traits>

#include "library/compat/cblas/arguments.hpp"

namespace clgemm::cblas {
namespace {

template <typename T>
constexpr bool kIsReal = std::is_floating_point_v<T>;

template <typename T>
T Narrow(AnyScalar scalar) {
  if constexpr (kIsReal<T>) {
    return static_cast<T>(scalar.real());
  } else {
    return T(scalar);
  }
}

template <typename T>
T Load(const HostInput& input, std::size_t row, std::size_t column) {
  const T value = reinterpret_cast<const T*>(input.data)[input.At(row, column)];
  if constexpr (!kIsReal<T>) {
    if (input.transpose == Transpose::kConjugate) return std::conj(value);
  }
  return value;
}

template <typename T>
void GemmByLoops(const HostCall& call, T alpha, T beta) {
  const std::size_t depth = call.OnlyScales() ? 0 : call.k;
  for (std::size_t j = 0; j < call.n; ++j) {
    T* const column = reinterpret_cast<T*>(call.c) + j * call.ldc;
    for (std::size_t i = 0; i < call.m && beta != T{1}; ++i) {
      column[i] = beta == T{0} ? T{0} : beta * column[i];
    }
    for (std::size_t l = 0; l < depth; ++l) {
      const T factor = alpha * Load<T>(call.b, l, j);
      for (std::size_t i = 0; i < call.m; ++i) column[i] += factor * Load<T>(call.a, i, l);
    }
  }
}

template <typename Integer>
void CallFortran(void* function, const HostCall& call, const void* alpha, const void* beta) {
  const auto at = [](const auto& value) -> const void* { return &value; };
  const auto call_with = [&](auto... arguments) {
    reinterpret_cast<void (*)(decltype(arguments)...)>(function)(arguments...);
  };
  const auto integer = [](std::size_t size) { return static_cast<Integer>(size); };
  call_with(at(autogemm::LetterOf(call.a.transpose)), at(autogemm::LetterOf(call.b.transpose)),
            at(integer(call.m)), at(integer(call.n)), at(integer(call.k)), alpha, call.a.data,
            at(integer(call.a.ld)), call.b.data, at(integer(call.b.ld)), beta, call.c,
            at(integer(call.ldc)), Word{1}, Word{1});
}

/// Integers of either width are passed in a whole word.
template <typename Scalar>
void CallCblas(void* function, const HostCall& call, Scalar alpha, Scalar beta) {
  using Size = std::size_t;
  const auto number = [](Transpose transpose) {
    return kNoTranspose + static_cast<int>(transpose);
  };
  reinterpret_cast<void (*)(int, int, int, Size, Size, Size, Scalar, const void*, Size, const void*,
                            Size, Scalar, void*, Size)>(function)(
      kColumnMajor, number(call.a.transpose), number(call.b.transpose), call.m, call.n, call.k,
      alpha, call.a.data, call.a.ld, call.b.data, call.b.ld, beta, call.c, call.ldc);
}

template <typename T>
void TypedHostGemm(const HostCall& call, const HostBlas& blas) {
  const T alpha = Narrow<T>(call.alpha);
  const T beta = Narrow<T>(call.beta);
  if (call.OnlyScales() || (blas.fortran == nullptr && blas.cblas == nullptr)) {
    GemmByLoops(call, alpha, beta);
  } else if (blas.fortran != nullptr) {
    (blas.has_64_bit_integers ? CallFortran<std::int64_t>
                              : CallFortran<std::int32_t>)(blas.fortran, call, &alpha, &beta);
  } else if constexpr (kIsReal<T>) {
    CallCblas(blas.cblas, call, alpha, beta);
  } else {
    CallCblas(blas.cblas, call, &alpha, &beta);
  }
}

}  // namespace

void HostGemm(const HostCall& call, const HostBlas& blas) {
  switch (call.type) {
    case DataType::kFloat:
      return TypedHostGemm<float>(call, blas);
    case DataType::kDouble:
      return TypedHostGemm<double>(call, blas);
    case DataType::kComplexFloat:
      return TypedHostGemm<std::complex<float>>(call, blas);
    default:
      return TypedHostGemm<std::complex<double>>(call, blas);
  }
}

}  // namespace clgemm::cblas
