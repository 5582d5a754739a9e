#include "library/compat/cblas/host_gemm.hpp"

#include <complex>
#include <string>
#include <type_traits>

#include "library/compat/cblas/arguments.hpp"
#include "library/compat/cblas/settings.hpp"
#include "library/platform/system.hpp"

namespace clgemm::cblas {
namespace {

template <typename T>
constexpr bool kIsReal = std::is_floating_point_v<T>;

// One BLAS may define either interface in terms of the other, and so call back into this library.
// Each level of nesting therefore tries the next way to multiply.
thread_local int nesting = 0;

template <typename T>
struct HostBlas {
  using Scalar = std::conditional_t<kIsReal<T>, T, const void*>;
  using Fortran = void (*)(const char*, const char*, const int*, const int*, const int*, const T*,
                           const void*, const int*, const void*, const int*, const T*, void*,
                           const int*, std::size_t, std::size_t);
  using Cblas = void (*)(int, int, int, int, int, int, Scalar, const void*, int, const void*, int,
                         Scalar, void*, int);

  Fortran fortran = nullptr;
  Cblas cblas = nullptr;

  bool Exists() const { return fortran != nullptr || cblas != nullptr; }

  static Scalar Pass(const T& scalar) {
    if constexpr (kIsReal<T>) {
      return scalar;
    } else {
      return &scalar;
    }
  }
};

template <typename T>
HostBlas<T> FindHostBlas() {
  const std::string name = PrefixOf(Element<T>::kType) + std::string("gemm");
  const HostBlas<T> blas = {
      reinterpret_cast<typename HostBlas<T>::Fortran>(FindHostFunction(name + "_")),
      reinterpret_cast<typename HostBlas<T>::Cblas>(FindHostFunction("cblas_" + name))};
  if (const auto& library = GetSettings().host_blas; library && !blas.Exists()) {
    Print("CLGEMM_CBLAS_HOST_BLAS: \"" + *library + "\" cannot be loaded or has no " + name);
  }
  return blas;
}

template <typename T>
const HostBlas<T>& GetHostBlas() {
  static const HostBlas<T> blas = FindHostBlas<T>();
  return blas;
}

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

template <typename T>
void TypedHostGemm(const HostCall& call) {
  const HostBlas<T>& blas = GetHostBlas<T>();
  const T alpha = Narrow<T>(call.alpha);
  const T beta = Narrow<T>(call.beta);
  const auto m = static_cast<int>(call.m);
  const auto n = static_cast<int>(call.n);
  const auto k = static_cast<int>(call.k);
  const auto lda = static_cast<int>(call.a.ld);
  const auto ldb = static_cast<int>(call.b.ld);
  const auto ldc = static_cast<int>(call.ldc);
  const char letter_a = autogemm::LetterOf(call.a.transpose);
  const char letter_b = autogemm::LetterOf(call.b.transpose);
  // Not every BLAS leaves A and B unread when alpha is 0.
  const bool multiplies = !call.OnlyScales();
  ++nesting;
  if (multiplies && blas.fortran != nullptr && nesting == 1) {
    blas.fortran(&letter_a, &letter_b, &m, &n, &k, &alpha, call.a.data, &lda, call.b.data, &ldb,
                 &beta, call.c, &ldc, 1, 1);
  } else if (multiplies && blas.cblas != nullptr && nesting <= 2) {
    blas.cblas(kColumnMajor, TransposeFromLetter(letter_a), TransposeFromLetter(letter_b), m, n, k,
               blas.Pass(alpha), call.a.data, lda, call.b.data, ldb, blas.Pass(beta), call.c, ldc);
  } else {
    GemmByLoops(call, alpha, beta);
  }
  --nesting;
}

// Calls `action` with a value of the element type.
template <typename Action>
auto WithElement(DataType type, const Action& action) {
  switch (type) {
    case DataType::kFloat:
      return action(0.0F);
    case DataType::kDouble:
      return action(0.0);
    case DataType::kComplexFloat:
      return action(std::complex<float>());
    default:
      return action(std::complex<double>());
  }
}

}  // namespace

void* FindHostFunction(const std::string& name) {
  const std::optional<std::string>& library = GetSettings().host_blas;
  return library ? platform::LoadSymbol(*library, name.c_str())
                 : platform::FindNextSymbol(name.c_str());
}

bool HasHostBlas(DataType type) {
  return WithElement(type, []<typename T>(T /*element*/) { return GetHostBlas<T>().Exists(); });
}

void HostGemm(const HostCall& call) {
  WithElement(call.type, [&]<typename T>(T /*element*/) { TypedHostGemm<T>(call); });
}

}  // namespace clgemm::cblas
