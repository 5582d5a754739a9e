// From a sum of products to an element of C:
//
//   C = activation(alpha * sum + bias + beta * C)
//
// Each step is defined here alone. The ways of storing a tile differ only in how and when they load
// the bias and the old C.

#include "parts/call.cl"
#include "parts/epilogue/activation.cl"

// The values of clgemm::Bias.
#define BIAS_NONE 0
#define BIAS_PER_ROW 1
#define BIAS_PER_COLUMN 2
#define BIAS_IS(kind, name) IS_CHOSEN(BIAS, kind, BIAS_##name)

// The host drops the product when alpha is 0, but cannot do so for one item of a list.
acc_t ScaleSum(const acc_t alpha, const acc_t sum) {
  return LISTED && IsZero(alpha) ? ZERO : Scale(alpha, sum);
}

// `bias` is evaluated only if there is one.
#define PLUS_BIAS(kind, x, bias) (BIAS_IS(kind, NONE) ? (x) : (x) + (bias))
#define BIAS_INDEX(kind, row, column) (BIAS_IS(kind, PER_ROW) ? (row) : (column))

// `scale` is Scale or its counterpart for vectors. With beta 0, C must not be read at all.
#define READS_C(beta) (!IsZero(beta))
#define PLUS_OLD(scale, x, beta, old) ((x) + scale(beta, old))

// Writes the element of C at (row, column), which must exist. Expects GEMM_PARAMETERS in scope,
// after SELECT_ITEM.
#define STORE_ELEMENT(sum, row, column, bias_kind, activation)                               \
  do {                                                                                       \
    __global output_t* element = c + (row) + ldc * (long)(column);                           \
    acc_t result = ScaleSum(alpha, sum);                                                     \
    if (READS_C(beta)) result = PLUS_OLD(Scale, result, beta, OutputToAcc(*element));        \
    result = PLUS_BIAS(bias_kind, result,                                                    \
                       OutputToAcc(bias[bias_offset + BIAS_INDEX(bias_kind, row, column)])); \
    *element = AccToOutput(Activate(activation, result));                                    \
  } while (0)
#define STORE_RESULT(sum, row, column) STORE_ELEMENT(sum, row, column, BIAS, ACTIVATION)
