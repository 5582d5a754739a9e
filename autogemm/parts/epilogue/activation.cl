// The activations, for scalars and vectors alike. activation.hpp is the host's half.

#include "formats/formats.cl"

// The values of clgemm::Activation.
#define ACTIVATION_NONE 0
#define ACTIVATION_RELU 1
#define ACTIVATION_GELU 2
#define ACTIVATION_SILU 3
#define ACTIVATION_GELU_TANH 4
#if ACTIVATION > ACTIVATION_GELU_TANH
#error "activation.cl has no formula for this activation"
#endif

#if USE_PTX
#include "isa/ptx/exp2.cl"
#define EXP2 NormalExp2
#define DIVIDE(x, y) ((x)*NormalReciprocal(y))
#else
#define EXP2 exp2
#define DIVIDE(x, y) ((x) / (y))
#endif

// Unlike fmax, this keeps a NaN.
#define RELU(type, x) ((x) < ZERO_RESULT ? (type)ZERO_RESULT : (x))

#if IS_DOUBLE
#define RETURN_GELU(type) return 0.5 * x * (1.0 + erf(x * 0.70710678118654752440))
#else
// The normal distribution's tail beyond t is computed as 2 to the power of a polynomial, fitted on
// [0, 6]. It is within 6e-8 everywhere, as close as erf would be, at a third of the cost.
#define RETURN_GELU(type)                                                   \
  const type t = fmin(fabs(x), 14.0f);                                      \
  type p = -1.25644978e-6f * t + 2.11776299e-5f;                            \
  p = ((p * t - 1.05032293e-4f) * t - 3.15920867e-4f) * t + 7.27029589e-3f; \
  p = ((p * t - 5.26179058e-2f) * t - 0.459175951f) * t - 1.15110794f;      \
  return RELU(type, x) - t * EXP2(p * t - 1.0f)
#endif

// (1 + tanh(u)) / 2 is 1 / (1 + exp(-2 u)), which does not cancel where u is negative.
#if IS_DOUBLE
#define GELU_TANH(x) (x / (1.0 + exp(-1.5957691216057307118 * x * (1.0 + 0.044715 * x * x))))
#else
#define GELU_TANH(x) DIVIDE(x, 1.0f + EXP2(x * (-2.30220819f - 0.102943240f * x * x)))
#endif

// The body of a function that activates `x`. Its type is result_t if `lanes` is empty, and else a
// vector of that many real numbers.
#define ACTIVATES(kind, name) IS_CHOSEN(ACTIVATION, kind, ACTIVATION_##name)
#if IS_COMPLEX || ACTIVATION == ACTIVATION_NONE
#define RETURN_ACTIVATED(kind, lanes) return x
#elif IS_INTEGER && !CONVERTS_SUMS
#define RETURN_ACTIVATED(kind, lanes)   \
  if (!ACTIVATES(kind, RELU)) return x; \
  return JOIN(as_uint, lanes)(max(JOIN(as_int, lanes)(x), (JOIN(int, lanes))(0)))
#else
#define RETURN_ACTIVATED(kind, lanes)                              \
  if (ACTIVATES(kind, RELU)) return RELU(JOIN(RESULT, lanes), x);  \
  if (ACTIVATES(kind, GELU)) {                                     \
    RETURN_GELU(JOIN(RESULT, lanes));                              \
  }                                                                \
  if (ACTIVATES(kind, SILU)) return x / ((RESULT)1 + exp(-x));     \
  if (EXTENDED && ACTIVATES(kind, GELU_TANH)) return GELU_TANH(x); \
  return x
#endif

result_t Activate(const int kind, const result_t x) { RETURN_ACTIVATED(kind, ); }
