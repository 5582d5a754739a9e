// The exported functions: Level 3 of CBLAS and of Fortran's BLAS, in each spelling that is in use.

#include <atomic>
#include <functional>
#include <memory>

#include "library/compat/cblas/dispatch.hpp"
#include "library/compat/drop_in.hpp"

namespace clgemm::cblas {
namespace {

// CBLAS passes real scalars by value.
Word ToWord(const float& scalar) { return reinterpret_cast<Word>(&scalar); }
Word ToWord(const double& scalar) { return reinterpret_cast<Word>(&scalar); }
Word ToWord(Word word) { return word; }

struct Export {
  Function function;
  Spelling spelling;
  std::atomic<const HostBlas*> underneath = nullptr;

  /// Threads may search at once. A lock here could deadlock with the loader's.
  const HostBlas& Underneath() {
    const HostBlas* known = underneath;
    if (known != nullptr) return *known;
    auto found = std::make_unique<HostBlas>(FindHostBlas(spelling, function.name));
    return underneath.compare_exchange_strong(known, found.get()) ? *found.release() : *known;
  }

  template <typename... Arguments>
  void operator()(Arguments... arguments) {
    const HostBlas& blas = Underneath();
    void* const next = function.interface == Interface::kCblas ? blas.cblas : blas.fortran;
    // Fortran appends the lengths of up to four letters, which C callers leave out.
    const auto pass_on = [&] {
      reinterpret_cast<void (*)(Arguments..., Word, Word, Word, Word)>(next)(arguments..., 1, 1, 1,
                                                                             1);
    };
    const Word words[] = {ToWord(arguments)...};
    Serve(function, words, blas, next != nullptr ? PassOn(std::cref(pass_on)) : PassOn());
  }
};

// Each list is given as P(type, name), so that it serves as the parameters and as the arguments.
// clang-format off
#define CLGEMM_MATRIX(P, x) P(Word, x), P(Word, ld##x)
#define CLGEMM_GEMM(P, Alpha, Beta)                                                     \
  P(Word, transpose_a), P(Word, transpose_b), P(Word, m), P(Word, n), P(Word, k),       \
  P(Alpha, alpha), CLGEMM_MATRIX(P, a), CLGEMM_MATRIX(P, b), P(Beta, beta), CLGEMM_MATRIX(P, c)
#define CLGEMM_SYMM(P, Alpha, Beta)                                                     \
  P(Word, side), P(Word, triangle), P(Word, m), P(Word, n),                             \
  P(Alpha, alpha), CLGEMM_MATRIX(P, a), CLGEMM_MATRIX(P, b), P(Beta, beta), CLGEMM_MATRIX(P, c)
#define CLGEMM_SYRK(P, Alpha, Beta)                                                     \
  P(Word, triangle), P(Word, transpose), P(Word, n), P(Word, k),                        \
  P(Alpha, alpha), CLGEMM_MATRIX(P, a), P(Beta, beta), CLGEMM_MATRIX(P, c)
#define CLGEMM_SYR2K(P, Alpha, Beta)                                                    \
  P(Word, triangle), P(Word, transpose), P(Word, n), P(Word, k),                        \
  P(Alpha, alpha), CLGEMM_MATRIX(P, a), CLGEMM_MATRIX(P, b), P(Beta, beta), CLGEMM_MATRIX(P, c)
#define CLGEMM_TRMM(P, Alpha, Beta)                                                     \
  P(Word, side), P(Word, triangle), P(Word, transpose), P(Word, diagonal),              \
  P(Word, m), P(Word, n), P(Alpha, alpha), CLGEMM_MATRIX(P, a), CLGEMM_MATRIX(P, b)
#define CLGEMM_PARAMETER(Type, name) Type name
#define CLGEMM_ARGUMENT(Type, name) name

#define CLGEMM_EXPORT_CBLAS(prefix, suffix, fortran_suffix, name, type, routine, LIST, Alpha, Beta) \
  extern "C" CLGEMM_DROP_IN void prefix##cblas_##name##suffix(                          \
      Word layout, LIST(CLGEMM_PARAMETER, Alpha, Beta)) {                               \
    static constinit Export run{{Interface::kCblas, DataType::type, routine, #name},    \
                                {#prefix, #fortran_suffix, #suffix}};                   \
    run(layout, LIST(CLGEMM_ARGUMENT, Alpha, Beta));                                    \
  }
#define CLGEMM_EXPORT_BOTH(prefix, suffix, fortran_suffix, name, type, routine, LIST, Alpha, Beta) \
  CLGEMM_EXPORT_CBLAS(prefix, suffix, fortran_suffix, name, type, routine, LIST, Alpha, Beta)      \
  extern "C" CLGEMM_DROP_IN void prefix##name##fortran_suffix(                          \
      LIST(CLGEMM_PARAMETER, Word, Word)) {                                             \
    static constinit Export run{{Interface::kFortran, DataType::type, routine, #name},  \
                                {#prefix, #fortran_suffix, #suffix}};                   \
    run(LIST(CLGEMM_ARGUMENT, Word, Word));                                             \
  }

// The plain names; those of 64-bit integers in OpenBLAS, and in Netlib and MKL; and those of the
// two builds of OpenBLAS inside SciPy's and NumPy's wheels.
#define CLGEMM_EXPORT(...)                          \
  CLGEMM_EXPORT_BOTH(, , _, __VA_ARGS__)            \
  CLGEMM_EXPORT_BOTH(, 64_, _64_, __VA_ARGS__)      \
  CLGEMM_EXPORT_CBLAS(, _64, _64_, __VA_ARGS__)     \
  CLGEMM_EXPORT_BOTH(scipy_, , _, __VA_ARGS__)      \
  CLGEMM_EXPORT_BOTH(scipy_, 64_, _64_, __VA_ARGS__)

#define CLGEMM_EXPORT_LEVEL_3(x, type, Scalar)                                 \
  CLGEMM_EXPORT(x##gemm, type, std::nullopt, CLGEMM_GEMM, Scalar, Scalar)      \
  CLGEMM_EXPORT(x##symm, type, Routine::kSymm, CLGEMM_SYMM, Scalar, Scalar)    \
  CLGEMM_EXPORT(x##syrk, type, Routine::kSyrk, CLGEMM_SYRK, Scalar, Scalar)    \
  CLGEMM_EXPORT(x##syr2k, type, Routine::kSyr2k, CLGEMM_SYR2K, Scalar, Scalar) \
  CLGEMM_EXPORT(x##trmm, type, Routine::kTrmm, CLGEMM_TRMM, Scalar, Scalar)    \
  CLGEMM_EXPORT(x##trsm, type, Routine::kTrsm, CLGEMM_TRMM, Scalar, Scalar)
#define CLGEMM_EXPORT_HERMITIAN(x, type, Real)                                 \
  CLGEMM_EXPORT(x##hemm, type, Routine::kHemm, CLGEMM_SYMM, Word, Word)        \
  CLGEMM_EXPORT(x##herk, type, Routine::kHerk, CLGEMM_SYRK, Real, Real)        \
  CLGEMM_EXPORT(x##her2k, type, Routine::kHer2k, CLGEMM_SYR2K, Word, Real)
// clang-format on

}  // namespace

CLGEMM_EXPORT_LEVEL_3(s, kFloat, float)
CLGEMM_EXPORT_LEVEL_3(d, kDouble, double)
CLGEMM_EXPORT_LEVEL_3(c, kComplexFloat, Word)
CLGEMM_EXPORT_LEVEL_3(z, kComplexDouble, Word)
CLGEMM_EXPORT_HERMITIAN(c, kComplexFloat, float)
CLGEMM_EXPORT_HERMITIAN(z, kComplexDouble, double)

}  // namespace clgemm::cblas
