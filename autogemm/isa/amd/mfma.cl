// CDNA's MFMA for families/matrix: 16 x 16 results for 64 lanes. Lane l gives row (or column) l %
// 16, and the four sets of 16 lanes give different k. Which k does not matter as long as A and B
// agree, so a lane reads 16 neighbouring bytes and feeds them to several instructions.

typedef uint4 AFragment;
typedef uint4 BFragment;

ALWAYS_INLINE BFragment ReadB(const __local uchar* lines, const uint lane) {
  return READ_LINE(uint4, lines, lane % 16, lane / 16 * 16);
}

// The instruction for double gives a lane every fourth row, so its rows are fed in that order.
ALWAYS_INLINE AFragment ReadA(const __local uchar* lines, const uint lane) {
  return READ_LINE(uint4, lines, IS_DOUBLE ? lane % 4 * 4 + lane % 16 / 4 : lane % 16,
                   lane / 16 * 16);
}

#define ONE_MFMA(name, as_input, as_sums, a, b, sums) \
  sums.vector =                                       \
      JOIN(JOIN(as_, REAL), 4)(name(as_input(a), as_input(b), as_sums(sums.vector), 0, 0, 0))
#define TWO_MFMAS(name, as_input, as_sums, a, b, sums) \
  ONE_MFMA(name, as_input, as_sums, a.lo, b.lo, sums); \
  ONE_MFMA(name, as_input, as_sums, a.hi, b.hi, sums)
#define FOUR_MFMAS(name, as_input, as_sums, a, b, sums) \
  TWO_MFMAS(name, as_input, as_sums, a.lo, b.lo, sums); \
  TWO_MFMAS(name, as_input, as_sums, a.hi, b.hi, sums)

#if INPUT_TYPE == TYPE_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define MULTIPLY(a, b, sums) \
  TWO_MFMAS(__builtin_amdgcn_mfma_f32_16x16x16f16, as_half4, as_float4, a, b, sums)
#elif INPUT_TYPE == TYPE_BFLOAT16
#define MULTIPLY(a, b, sums) \
  TWO_MFMAS(__builtin_amdgcn_mfma_f32_16x16x16bf16_1k, as_short4, as_float4, a, b, sums)
#elif INPUT_TYPE == TYPE_FLOAT
#define MULTIPLY(a, b, sums) \
  FOUR_MFMAS(__builtin_amdgcn_mfma_f32_16x16x4f32, as_float, as_float4, a, b, sums)
#elif INPUT_TYPE == TYPE_DOUBLE
#define MULTIPLY(a, b, sums) \
  TWO_MFMAS(__builtin_amdgcn_mfma_f64_16x16x4f64, as_double, as_double4, a, b, sums)
#elif GENERATION >= 3
#define MULTIPLY(a, b, sums) \
  TWO_MFMAS(__builtin_amdgcn_mfma_i32_16x16x32_i8, as_long, as_int4, a, b, sums)
#else
#define MULTIPLY(a, b, sums) \
  FOUR_MFMAS(__builtin_amdgcn_mfma_i32_16x16x16i8, as_int, as_int4, a, b, sums)
#endif
