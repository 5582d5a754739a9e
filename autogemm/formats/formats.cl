// Element types and their arithmetic, in plain OpenCL C 1.1.
//
// Given INPUT_TYPE and OUTPUT_TYPE, defines input_t and output_t (as stored) and acc_t (as summed).
// If A and B differ, one has WEIGHT_TYPE instead: B if WEIGHTS_IN_B is set. See weights.cl.
// Helpers are neither `static` nor `inline`, because some compilers reject each.

// The values of clgemm::DataType.
#define TYPE_FLOAT 0
#define TYPE_DOUBLE 1
#define TYPE_COMPLEX_FLOAT 2
#define TYPE_COMPLEX_DOUBLE 3
#define TYPE_HALF 4
#define TYPE_BFLOAT16 5
#define TYPE_INT8 6
#define TYPE_INT32 7
#define TYPE_E4M3 8
#define TYPE_E5M2 9
#define TYPE_Q8_0 10
#define TYPE_Q4_0 11
#define TYPE_Q4_K 12
#define TYPE_Q6_K 13
#if INPUT_TYPE > TYPE_E5M2 || OUTPUT_TYPE > TYPE_INT32
#error "formats.cl has no decoder for this type"
#endif

#define IS_COMPLEX (INPUT_TYPE == TYPE_COMPLEX_FLOAT || INPUT_TYPE == TYPE_COMPLEX_DOUBLE)
#define IS_DOUBLE (INPUT_TYPE == TYPE_DOUBLE || INPUT_TYPE == TYPE_COMPLEX_DOUBLE)
#define IS_16_BIT (INPUT_TYPE == TYPE_HALF || INPUT_TYPE == TYPE_BFLOAT16)
#define IS_INTEGER (INPUT_TYPE == TYPE_INT8 || INPUT_TYPE == TYPE_INT32)
#define IS_FLOAT8 (INPUT_TYPE == TYPE_E4M3 || INPUT_TYPE == TYPE_E5M2)

#ifndef WEIGHT_TYPE
#define WEIGHT_TYPE INPUT_TYPE
#endif
#ifndef WEIGHTS_IN_B
#define WEIGHTS_IN_B 0
#endif
#define IS_MIXED (WEIGHT_TYPE != INPUT_TYPE)
#define A_HOLDS_WEIGHTS (IS_MIXED && !WEIGHTS_IN_B)
#define B_HOLDS_WEIGHTS (IS_MIXED && WEIGHTS_IN_B)
#define WEIGHTS_ARE_BLOCKS (WEIGHT_TYPE >= TYPE_Q8_0)

// Mesa translates to SPIR-V without optimising.
#if (defined(__SPIR64__) || defined(__SPIRV64__)) && !defined(__OPTIMIZE__)
#define IS_MESA 1
#else
#define IS_MESA 0
#endif

#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
// Mesa aborts on a loop that has this hint.
#if IS_MESA
#define NO_UNROLL
#else
#define NO_UNROLL _Pragma("unroll 1")
#endif
#define LESSER(x, y) ((x) < (y) ? (x) : (y))
#define GREATER(x, y) ((x) > (y) ? (x) : (y))
#define JOIN_EXPANDED(x, y) x##y
#define JOIN(x, y) JOIN_EXPANDED(x, y)

// A kernel's constant of -1 leaves its choice to a value `given` at run time. With any other the
// test is a constant expression, so that not even a compiler's front end emits the other cases.
#define IS_CHOSEN(constant, given, value) \
  ((constant) < 0 ? (given) == (value) : (constant) == (value))

// Conditions on a kernel's constants are meant, and some drivers print their warnings.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#endif

// For helpers that take private arrays, which stay in registers only if the call disappears.
// Mesa inlines by itself, and leaves arrays in memory if Clang has done so first.
#if (defined(__clang__) && !IS_MESA) || USE_PTX
#define ALWAYS_INLINE __attribute__((always_inline))
#else
#define ALWAYS_INLINE
#endif

// REAL is a macro so that vector types can be spelled from it. Integers are summed unsigned, where
// overflow wraps instead of being undefined.
#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_SIZE 8
#elif IS_INTEGER
#define REAL uint
#define REAL_SIZE 4
#else
#define REAL float
#define REAL_SIZE 4
#endif
typedef REAL real_t;

#if IS_COMPLEX
typedef JOIN(REAL, 2) acc_t;
#define ACC_SIZE (2 * REAL_SIZE)
#else
typedef REAL acc_t;
#define ACC_SIZE REAL_SIZE
#endif
#define ZERO ((acc_t)((real_t)0))

// Alpha, beta and the epilogue have the type result_t. That is acc_t, unless integers give floats.
#define CONVERTS_SUMS (IS_INTEGER && OUTPUT_TYPE != TYPE_INT32)
#if CONVERTS_SUMS
#define RESULT float
typedef float result_t;
#else
#define RESULT REAL
typedef acc_t result_t;
#endif
#define ZERO_RESULT ((result_t)((RESULT)0))

#include "formats/narrow_floats.cl"

#if IS_16_BIT
typedef ushort input_t;
#define INPUT_SIZE 2
#elif INPUT_TYPE == TYPE_INT8
typedef char input_t;
#define INPUT_SIZE 1
#elif IS_FLOAT8
typedef uchar input_t;
#define INPUT_SIZE 1
#else
typedef acc_t input_t;
#define INPUT_SIZE ACC_SIZE
#endif

#if !IS_MIXED
typedef input_t weight_t;
#elif WEIGHT_TYPE == TYPE_HALF || WEIGHT_TYPE == TYPE_BFLOAT16
typedef ushort weight_t;
#else
typedef uchar weight_t;
#endif
#if WEIGHTS_IN_B
typedef input_t a_input_t;
typedef weight_t b_input_t;
#else
typedef weight_t a_input_t;
typedef input_t b_input_t;
#endif

acc_t InputToAcc(const input_t x) {
#if INPUT_TYPE == TYPE_HALF
  return HalfToFloat(x);
#elif INPUT_TYPE == TYPE_BFLOAT16
  return BFloat16ToFloat(x);
#elif INPUT_TYPE == TYPE_INT8
  return (uint)(int)x;
#elif IS_FLOAT8
  return FLOAT8_TO_FLOAT(INPUT_TYPE, x);
#else
  return x;
#endif
}

#if OUTPUT_TYPE == TYPE_HALF
typedef ushort output_t;
#define OUTPUT_SIZE 2
#define OutputToAcc HalfToFloat
#define AccToOutput FloatToHalf
#elif OUTPUT_TYPE == TYPE_BFLOAT16
typedef ushort output_t;
#define OUTPUT_SIZE 2
#define OutputToAcc BFloat16ToFloat
#define AccToOutput FloatToBFloat16
#else
typedef result_t output_t;
#define OUTPUT_SIZE ACC_SIZE
#define OutputToAcc(x) (x)
#define AccToOutput(x) (x)
#endif

// x * y + sum. Written with operators: compilers fuse them where the hardware can, whereas fma() is
// emulated slowly where it cannot and mad() may be inexact.
acc_t MultiplyAdd(const acc_t x, const acc_t y, acc_t sum) {
#if IS_COMPLEX
  sum.x = x.x * y.x + sum.x;
  sum.y = x.x * y.y + sum.y;
  sum.x = -x.y * y.y + sum.x;
  sum.y = x.y * y.x + sum.y;
  return sum;
#else
  return x * y + sum;
#endif
}

acc_t ConjugateIf(const int conjugate, acc_t x) {
#if IS_COMPLEX
  if (conjugate) x.y = -x.y;
#endif
  return x;
}

// x * factor. A real factor scales each part by itself, so that 1 leaves infinities as they are.
result_t Scale(const result_t factor, const result_t x) {
#if IS_COMPLEX
  return factor.y == (real_t)0 ? x * factor.x : MultiplyAdd(factor, x, ZERO);
#else
  return factor * x;
#endif
}

int IsZero(const result_t x) {
#if IS_COMPLEX
  return x.x == (real_t)0 && x.y == (real_t)0;
#else
  return x == (RESULT)0;
#endif
}
