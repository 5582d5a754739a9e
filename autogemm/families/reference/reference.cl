// One work-item for each element of C: no local memory, no barriers, no wide vectors.

#include "parts/dot_product.cl"
#include "parts/epilogue/epilogue.cl"

void ComputeElement(GEMM_PARAMETERS, const long index) {
  const long row = index % m;
  const long column = index / m % n;
  SELECT_ITEM(index / m / n);
  // With k of 0 the inputs may be null, and an alpha that is not finite must not reach C.
  if (k == 0) alpha = ZERO;
  const acc_t sum = k == 0 ? ZERO : DOT_PRODUCT(row, column);
  STORE_RESULT(sum, row, column);
}

__kernel void gemm_reference(GEMM_PARAMETERS, const long elements) {
  for (long index = (long)get_global_id(0); index < elements; index += (long)get_global_size(0)) {
    ComputeElement(m, n, k, alpha, beta, a, a_offset, lda, a_stride, b, b_offset, ldb, b_stride, c,
                   c_offset, ldc, c_stride, bias, bias_offset, items, index);
  }
}
