// A BLAS underneath for cblas_test, of the awkward kind: its Fortran function calls its CBLAS one
// through the dynamic linker, and so lands in libclgemm-cblas again. It signs C instead of
// multiplying. It is built for each width of INTEGER.
#include <algorithm>
#include <cstdint>

#include "library/compat/drop_in.hpp"

extern "C" {

CLGEMM_DROP_IN void cblas_sgemm(int, int, int, INTEGER, INTEGER, INTEGER, float, const float*,
                                INTEGER, const float*, INTEGER, float, float* c, INTEGER) {
  c[0] = 42;
}

CLGEMM_DROP_IN void sgemm_(const char* transpose_a, const char* transpose_b, const INTEGER* m,
                           const INTEGER* n, const INTEGER* k, const float* alpha, const float* a,
                           const INTEGER* lda, const float* b, const INTEGER* ldb,
                           const float* beta, float* c, const INTEGER* ldc) {
  const auto number = [](char letter) { return letter == 'N' ? 111 : 112; };
  // volatile keeps the compiler from binding the call to the function above.
  const volatile auto function = &cblas_sgemm;
  function(102, number(*transpose_a), number(*transpose_b), *m, *n, *k, *alpha, a, *lda, b, *ldb,
           *beta, c, *ldc);
}

CLGEMM_DROP_IN void scopy_(const INTEGER* n, const float* x, const INTEGER*, float* y,
                           const INTEGER*) {
  std::copy_n(x, std::max<INTEGER>(*n, 0), y);
}
}
