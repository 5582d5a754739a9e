// One element of op(A) * op(B), the plain way.

#include "parts/call.cl"

acc_t DotProduct(const __global input_t* a, const long a_step, const __global input_t* b,
                 const long b_step, const long length) {
  acc_t sum = ZERO;
  for (long i = 0; i < length; ++i) {
    sum = MultiplyAdd(ConjugateIf(A_CONJUGATE, InputToAcc(a[i * a_step])),
                      ConjugateIf(B_CONJUGATE, InputToAcc(b[i * b_step])), sum);
  }
  return sum;
}

#define DOT_PRODUCT(row, column) \
  DotProduct(a + A_ROW_STEP * (row), A_K_STEP, b + B_COLUMN_STEP * (column), B_K_STEP, k)
