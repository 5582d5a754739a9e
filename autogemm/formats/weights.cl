// Decodes the weights: the input that has WEIGHT_TYPE. A run is 16 neighbours along k, and in a
// block they share their scale. Each format of blocks defines:
//
//   BLOCK_LENGTH, BLOCK_BYTES   its weights, and their size
//   QUANTS(bytes, each, run)    a run's unsigned integers of QUANT_BITS, from bytes(at), which
//   reads
//                               from that byte of the block on, and each(mask), a mask for them all
//   SCALE_AT, QUANT_ZERO        a weight is the half there times its integer less this
//
// and if the runs of a block have their own scales:
//
//   PART_SCALES(words)          16 signed bytes, from the uint4 at PART_SCALES_AT
//   PART_SCALES_ARE_BYTES       if they lie there as they are, so that one can be read alone
//   PART_SCALE_OF(run)          the one of those that also multiplies a run
//   PART_MIN_OF(run)            the one that is subtracted, times the half after SCALE_AT
//
// RUN_OF_QUARTER(quarter, i) deals 16 runs into fours that share their bytes, unless neighbours do.

#include "formats/formats.cl"

#define RUN_LENGTH 16

#if WEIGHTS_ARE_BLOCKS
#if WEIGHT_TYPE == TYPE_Q8_0
#include "formats/blocks/q8_0.cl"
#elif WEIGHT_TYPE == TYPE_Q4_0
#include "formats/blocks/q4_0.cl"
#elif WEIGHT_TYPE == TYPE_Q4_K
#include "formats/blocks/q4_k.cl"
#elif WEIGHT_TYPE == TYPE_Q6_K
#include "formats/blocks/q6_k.cl"
#else
#error "weights.cl has no decoder for this type"
#endif
#ifndef RUN_OF_QUARTER
#define RUN_OF_QUARTER(quarter, i) (4 * (quarter) | (i))
#endif
#define BLOCK_RUNS (BLOCK_LENGTH / RUN_LENGTH)
#define WEIGHTS_TO_ELEMENTS(count) ((count) / BLOCK_LENGTH * BLOCK_BYTES)
#else
#define WEIGHTS_TO_ELEMENTS(count) (count)
#endif

#if IS_MIXED && !WEIGHTS_ARE_BLOCKS
float WeightToFloat(const weight_t x) {
#if WEIGHT_TYPE == TYPE_HALF
  return HalfToFloat(x);
#elif WEIGHT_TYPE == TYPE_BFLOAT16
  return BFloat16ToFloat(x);
#else
  return FLOAT8_TO_FLOAT(WEIGHT_TYPE, x);
#endif
}
#endif

// A kernel that decodes whole runs says so, and sets USE_PTX only from sm_80 on.
#if USE_PTX && defined(DECODES_RUNS)
#include "isa/ptx/decode.cl"
#endif

// A kernel that holds the weights elsewhere defines WEIGHT_SPACE, and its own ReadSixteenBytes.
#if WEIGHTS_ARE_BLOCKS && !defined(WEIGHT_SPACE)
#define WEIGHT_SPACE __global
ALWAYS_INLINE uint4 ReadSixteenBytes(const __global uchar* first) {
  const __global ushort* x = (const __global ushort*)first;
  return (uint4)(x[0] | (uint)x[1] << 16, x[2] | (uint)x[3] << 16, x[4] | (uint)x[5] << 16,
                 x[6] | (uint)x[7] << 16);
}
#endif

#define WORD_OF(words, i) \
  ((i) < 2 ? ((i) == 0 ? words.x : words.y) : ((i) == 2 ? words.z : words.w))

#if WEIGHTS_ARE_BLOCKS
#define SIGNED_BYTE_OF(words, i) (float)(char)(WORD_OF(words, (i) / 4) >> (i) % 4 * 8)
#define HALF_OF_BLOCK(at) HalfToFloat(*(const WEIGHT_SPACE ushort*)(block + (at)))
#define BYTES_OF_BLOCK(at) ReadSixteenBytes(block + (at))
#define IN_EACH_BYTE(mask) (0x01010101u * (mask))

// Every product here is exact, so the one rounding is that of subtracting a minimum.
ALWAYS_INLINE void DecodeRun(float* weights, const WEIGHT_SPACE uchar* line,
                             const uint run_of_line) {
  const WEIGHT_SPACE uchar* block = line + (size_t)(run_of_line / BLOCK_RUNS) * BLOCK_BYTES;
  const uint run = run_of_line % BLOCK_RUNS;
  float scale = HALF_OF_BLOCK(SCALE_AT);
#ifdef PART_SCALES_ARE_BYTES
  scale *= (float)(char)block[PART_SCALES_AT + PART_SCALE_OF(run)];
#elif defined(PART_SCALES)
  const uint4 packed = BYTES_OF_BLOCK(PART_SCALES_AT);
  const uint4 parts = PART_SCALES(packed);
  scale *= SIGNED_BYTE_OF(parts, PART_SCALE_OF(run));
#endif
#ifdef PART_MIN_OF
  const float offset = HALF_OF_BLOCK(SCALE_AT + 2) * SIGNED_BYTE_OF(parts, PART_MIN_OF(run));
#else
  const float offset = scale * QUANT_ZERO;
#endif
  const uint4 quants = QUANTS(BYTES_OF_BLOCK, IN_EACH_BYTE, run);
  UNROLL
  for (int i = 0; i < RUN_LENGTH; ++i) {
#if USE_PTX
    weights[i] = ScaleByte(WORD_OF(quants, i / 4), i % 4, scale, offset);
#else
    weights[i] = (float)(WORD_OF(quants, i / 4) >> i % 4 * 8 & 0xffu) * scale - offset;
#endif
  }
}
#endif
