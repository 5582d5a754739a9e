// One element of op(A) * op(B), the plain way.

#include "formats/weights.cl"
#include "parts/call.cl"

#if IS_MIXED
acc_t DotProduct(const __global weight_t* weights, const long weight_step,
                 const __global input_t* x, const long x_step, const long length) {
  acc_t sum = ZERO;
#if WEIGHTS_ARE_BLOCKS
  for (long first = 0; first < length; first += RUN_LENGTH) {
    float run[RUN_LENGTH];
    DecodeRun(run, weights + WEIGHTS_TO_ELEMENTS(first), (uint)(first % BLOCK_LENGTH) / RUN_LENGTH);
    for (int i = 0; i < RUN_LENGTH; ++i) sum += run[i] * InputToAcc(x[(first + i) * x_step]);
  }
#else
  for (long i = 0; i < length; ++i) {
    sum += WeightToFloat(weights[i * weight_step]) * InputToAcc(x[i * x_step]);
  }
#endif
  return sum;
}
#else
acc_t DotProduct(const __global input_t* a, const long a_step, const __global input_t* b,
                 const long b_step, const long length) {
  acc_t sum = ZERO;
  for (long i = 0; i < length; ++i) {
    sum = MultiplyAdd(ConjugateIf(A_CONJUGATE, InputToAcc(a[i * a_step])),
                      ConjugateIf(B_CONJUGATE, InputToAcc(b[i * b_step])), sum);
  }
  return sum;
}
#endif

#if WEIGHTS_IN_B
#define DOT_PRODUCT(row, column) \
  DotProduct(b + B_COLUMN_STEP * (column), B_K_STEP, a + A_ROW_STEP * (row), A_K_STEP, k)
#else
#define DOT_PRODUCT(row, column) \
  DotProduct(a + A_ROW_STEP * (row), A_K_STEP, b + B_COLUMN_STEP * (column), B_K_STEP, k)
#endif
