// From a sum of products to an element of C: alpha, beta, bias and activation. The macros expect
// GEMM_PARAMETERS in scope, after SELECT_ITEM.

#include "parts/call.cl"

// The values of clgemm::Bias and clgemm::Activation.
#define BIAS_NONE 0
#define BIAS_PER_ROW 1
#define BIAS_PER_COLUMN 2
#define ACTIVATION_NONE 0
#define ACTIVATION_RELU 1
#define ACTIVATION_GELU 2
#define ACTIVATION_SILU 3

#if USE_PTX
#include "parts/ptx/exp2.cl"
#define EXP2 NormalExp2
#else
#define EXP2 exp2
#endif

// The body of a function that activates `x`, whose `type` is floating-point or a vector of such.
#if ACTIVATION == ACTIVATION_NONE
#define RETURN_ACTIVATED(type) return x
#elif ACTIVATION == ACTIVATION_RELU
#define RETURN_ACTIVATED(type) return x < ZERO ? (type)ZERO : x  // Unlike fmax, keeps a NaN.
#elif ACTIVATION == ACTIVATION_GELU && IS_DOUBLE
#define RETURN_ACTIVATED(type) return 0.5 * x * (1.0 + erf(x * 0.70710678118654752440))
#elif ACTIVATION == ACTIVATION_GELU
// The normal distribution's tail beyond t, as 2 to a polynomial fitted on [0, 6]. It is within
// 6e-8 everywhere, as close as erf would be, at a third of the cost.
#define RETURN_ACTIVATED(type)                                              \
  const type t = fmin(fabs(x), 14.0f);                                      \
  type p = -1.25644978e-6f * t + 2.11776299e-5f;                            \
  p = ((p * t - 1.05032293e-4f) * t - 3.15920867e-4f) * t + 7.27029589e-3f; \
  p = ((p * t - 5.26179058e-2f) * t - 0.459175951f) * t - 1.15110794f;      \
  return (x < ZERO ? (type)ZERO : x) - t * EXP2(p * t - 1.0f)
#else
#define RETURN_ACTIVATED(type) return x / ((real_t)1 + exp(-x))
#endif

acc_t Activate(const acc_t x) {
#if IS_INTEGER && ACTIVATION != ACTIVATION_NONE
  return (uint)max((int)x, 0);
#else
  RETURN_ACTIVATED(acc_t);
#endif
}

// alpha * sum. The host drops the product when alpha is 0, but cannot for one item of a list.
acc_t ScaleSum(const acc_t alpha, const acc_t sum) {
  return LISTED && IsZero(alpha) ? ZERO : Scale(alpha, sum);
}

#if BIAS == BIAS_NONE
#define ADD_BIAS(value, row, column) (value)
#else
#define ADD_BIAS(value, row, column) \
  ((value) + OutputToAcc(bias[bias_offset + (BIAS == BIAS_PER_ROW ? (row) : (column))]))
#endif

// The output at (row, column) for `value`, which is alpha * sum + beta * C.
#define FINISH(value, row, column) AccToOutput(Activate(ADD_BIAS(value, row, column)))

// Writes the element of C at (row, column), which must exist. With beta 0 it is not read.
#define STORE_RESULT(sum, row, column)                               \
  do {                                                               \
    __global output_t* element = c + (row) + ldc * (long)(column);   \
    acc_t result = ScaleSum(alpha, sum);                             \
    if (!IsZero(beta)) result += Scale(beta, OutputToAcc(*element)); \
    *element = FINISH(result, row, column);                          \
  } while (0)
