// The exported functions: cblas_?gemm and Fortran's ?gemm_, with 32-bit integers.

#include "library/compat/cblas/arguments.hpp"
#include "library/compat/cblas/dispatch.hpp"
#include "library/compat/cblas/host_gemm.hpp"
#include "library/compat/drop_in.hpp"

using clgemm::DataType;
namespace cblas = clgemm::cblas;

namespace {

void CheckAndRun(const cblas::BlasArguments& arguments, void (*report)(DataType, int)) {
  if (const std::optional<int> position = cblas::FindBadArgument(arguments)) {
    report(arguments.type, *position);
  } else {
    cblas::Dispatch(cblas::ToHostCall(arguments));
  }
}

// OpenBLAS can also conjugate without transposing. Such calls stay with the BLAS underneath.
bool IsExtension(int transpose) { return transpose == cblas::kNoTranspose + 3; }
bool IsExtension(const char* transpose) { return *transpose == 'R' || *transpose == 'r'; }

template <typename... Arguments>
bool PassOn(const char* name, Arguments... arguments) {
  void* const next = cblas::FindHostFunction(name);
  if (next != nullptr) reinterpret_cast<void (*)(Arguments...)>(next)(arguments...);
  return next != nullptr;
}

// CBLAS passes real scalars by value and complex ones by address.
const void* AddressOf(const float& scalar) { return &scalar; }
const void* AddressOf(const double& scalar) { return &scalar; }
const void* AddressOf(const void* scalar) { return scalar; }

}  // namespace

// Fortran appends the lengths of the two letters, which C callers leave out and nothing needs.
#define CLGEMM_DEFINE_BLAS_GEMM(x, type, Scalar)                                                   \
  extern "C" CLGEMM_DROP_IN void cblas_##x##gemm(                                                  \
      int layout, int transpose_a, int transpose_b, int m, int n, int k, Scalar alpha,             \
      const void* a, int lda, const void* b, int ldb, Scalar beta, void* c, int ldc) {             \
    if ((IsExtension(transpose_a) || IsExtension(transpose_b)) &&                                  \
        PassOn("cblas_" #x "gemm", layout, transpose_a, transpose_b, m, n, k, alpha, a, lda, b,    \
               ldb, beta, c, ldc)) {                                                               \
      return;                                                                                      \
    }                                                                                              \
    CheckAndRun({type, layout, transpose_a, transpose_b, m, n, k, AddressOf(alpha), a, lda, b,     \
                 ldb, AddressOf(beta), c, ldc},                                                    \
                cblas::ReportToCblas);                                                             \
  }                                                                                                \
  extern "C" CLGEMM_DROP_IN void x##gemm_(                                                         \
      const char* transpose_a, const char* transpose_b, const int* m, const int* n, const int* k,  \
      const void* alpha, const void* a, const int* lda, const void* b, const int* ldb,             \
      const void* beta, void* c, const int* ldc) {                                                 \
    if ((IsExtension(transpose_a) || IsExtension(transpose_b)) &&                                  \
        PassOn(#x "gemm_", transpose_a, transpose_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, \
               std::size_t{1}, std::size_t{1})) {                                                  \
      return;                                                                                      \
    }                                                                                              \
    CheckAndRun({type, cblas::kColumnMajor, cblas::TransposeFromLetter(*transpose_a),              \
                 cblas::TransposeFromLetter(*transpose_b), *m, *n, *k, alpha, a, *lda, b, *ldb,    \
                 beta, c, *ldc},                                                                   \
                cblas::ReportToFortran);                                                           \
  }

CLGEMM_DEFINE_BLAS_GEMM(s, DataType::kFloat, float)
CLGEMM_DEFINE_BLAS_GEMM(d, DataType::kDouble, double)
CLGEMM_DEFINE_BLAS_GEMM(c, DataType::kComplexFloat, const void*)
CLGEMM_DEFINE_BLAS_GEMM(z, DataType::kComplexDouble, const void*)
