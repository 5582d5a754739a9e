// RDNA's WMMA for families/matrix: 16 x 16 results for 32 lanes, of which lane l gives row (or
// column) l % 16. On RDNA 3 both halves of the warp hold all of k, and on RDNA 4 each holds half.

#if GENERATION == 3
typedef uint8 AFragment;
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w32
#define AS_HALVES as_half16
#define AS_SHORTS as_short16
#define AS_BYTES as_int4

ALWAYS_INLINE AFragment ReadLine(const __local uchar* lines, const uint line) {
  return (uint8)(READ_LINE(uint4, lines, line, 0), READ_LINE(uint4, lines, line, 16));
}
// The instruction gives a lane every second row, so its rows are fed in that order.
#define ReadA(lines, lane) ReadLine(lines, (lane) % 2 * 8 + (lane) % 16 / 2)
#define ReadB(lines, lane) ReadLine(lines, (lane) % 16)
#else
typedef uint4 AFragment;
#define WMMA(types) __builtin_amdgcn_wmma_##types##_w32_gfx12
#define AS_HALVES as_half8
#define AS_SHORTS as_short8
#define AS_BYTES as_int2

#define ReadA(lines, lane) READ_LINE(uint4, lines, (lane) % 16, (lane) / 16 * 16)
#define ReadB ReadA
#endif
typedef AFragment BFragment;

#if INPUT_TYPE == TYPE_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define MULTIPLY(a, b, sums) \
  sums.vector = WMMA(f32_16x16x16_f16)(AS_HALVES(a), AS_HALVES(b), sums.vector)
#elif INPUT_TYPE == TYPE_BFLOAT16
#define MULTIPLY(a, b, sums) \
  sums.vector = WMMA(f32_16x16x16_bf16)(AS_SHORTS(a), AS_SHORTS(b), sums.vector)
#else
// Both inputs are signed, and the sums wrap instead of saturating.
#define MULTIPLY_16_BYTES(a, b, sums) \
  sums.vector = as_uint8(             \
      WMMA(i32_16x16x16_iu8)(true, AS_BYTES(a), true, AS_BYTES(b), as_int8(sums.vector), false))
#define MULTIPLY(a, b, sums)           \
  MULTIPLY_16_BYTES(a.lo, b.lo, sums); \
  MULTIPLY_16_BYTES(a.hi, b.hi, sums)
#endif
