// A BLAS underneath for cblas_test, of the awkward kind: its Fortran function calls its CBLAS one
// through the dynamic linker, and so lands in libclgemm-cblas again. It signs C instead of
// multiplying.
#include "library/compat/drop_in.hpp"

extern "C" {

CLGEMM_DROP_IN void cblas_sgemm(int, int, int, int, int, int, float, const float*, int,
                                const float*, int, float, float* c, int) {
  c[0] = 42;
}

CLGEMM_DROP_IN void sgemm_(const char* transpose_a, const char* transpose_b, const int* m,
                           const int* n, const int* k, const float* alpha, const float* a,
                           const int* lda, const float* b, const int* ldb, const float* beta,
                           float* c, const int* ldc) {
  const auto number = [](char letter) { return letter == 'N' ? 111 : 112; };
  // volatile keeps the compiler from binding the call to the function above.
  const volatile auto function = &cblas_sgemm;
  function(102, number(*transpose_a), number(*transpose_b), *m, *n, *k, *alpha, a, *lda, b, *ldb,
           *beta, c, *ldc);
}
}
