/* A program written for CBLAS, with an error handler of its own. */
#include <stdio.h>

void cblas_sgemm(int layout, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                 const float* a, int lda, const float* b, int ldb, float beta, float* c, int ldc);

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  printf("%s refused argument %d%s; ", routine, position, format);
}

int main(void) {
  const float a[] = {1, 3, 2, 7, 9, 5}, b[] = {3, -1};
  float c[3];
  cblas_sgemm(101, 111, 111, 3, 1, 2, 1, a, 1, b, 1, 0, c, 1);
  cblas_sgemm(101, 111, 111, 3, 1, 2, 1, a, 2, b, 1, 0, c, 1);
  printf("%g %g %g\n", c[0], c[1], c[2]);
  return 0;
}
