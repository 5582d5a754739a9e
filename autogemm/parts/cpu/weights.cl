// Weights as vectors of floats, for a CPU kernel whose inputs are mixed.

#include "formats/weights.cl"
#include "parts/cpu/vectors.cl"

#include "isa/x86/look_up.cl"

#if WEIGHTS_ARE_BLOCKS
#define RUN_VECTORS (RUN_LENGTH / LANES)

// Integers of six bits take several steps to put together, so that is done while they are bytes.
#define JOINS_QUANTS (QUANT_BITS == 6)

// What all runs of a block need.
typedef struct {
#ifdef PART_SCALES
  union {
    float16 all;
    float at[16];
  } parts;
#else
  vector_t scale;
#endif
#if JOINS_QUANTS
  union {
    uint8 of_two_runs[BLOCK_RUNS / 2];
    JOIN(char, LANES) vectors[BLOCK_LENGTH / LANES];
  } quants;
#endif
} OpenBlock;

ALWAYS_INLINE float4 ReadFourHalves(const __global ushort* source) { RETURN_HALVES(4, source); }

// Four are converted as fast as one, and the block holds that many on one side or the other.
#define HALF_AT(block, at)                                               \
  ((at) < 6 ? ReadFourHalves((const __global ushort*)((block) + (at))).x \
            : ReadFourHalves((const __global ushort*)((block) + (at)-6)).w)

ALWAYS_INLINE void Open(OpenBlock* open, const __global uchar* block) {
#ifdef PART_SCALES
  const uint4 packed = as_uint4(LOAD(uchar, 16, block + PART_SCALES_AT));
#ifdef PART_MIN_OF
  const float16 factors =
      ReadFourHalves((const __global ushort*)(block + SCALE_AT)).s0000000011111111;
#else
  const float factors = HALF_AT(block, SCALE_AT);
#endif
  open->parts.all = CONVERT(float, 16, as_char16(PART_SCALES(packed))) * factors;
#else
  open->scale = (vector_t)(HALF_AT(block, SCALE_AT));
#endif
#if JOINS_QUANTS
#define TWO_RUNS_OF_BLOCK(at) as_uint8(LOAD(ushort, 16, (const __global ushort*)(block + (at))))
  UNROLL
  for (int run = 0; run < BLOCK_RUNS; run += 2) {
    // Each byte less QUANT_ZERO, with a top bit that keeps it from borrowing.
    open->quants.of_two_runs[run / 2] =
        (QUANTS(TWO_RUNS_OF_BLOCK, IN_EACH_BYTE, run) + IN_EACH_BYTE(128 - QUANT_ZERO)) ^
        IN_EACH_BYTE(128);
  }
#endif
}

// Bytes are widened first, and shifted as pairs of lanes. LLVM would otherwise shift the bytes, and
// widen them anew for each run.
#if LANES == 16
#define PAIRS ulong8
#elif LANES == 8
#define PAIRS ulong4
#else
#define PAIRS ulong2
#endif
#define LANES_OF_BLOCK(at) \
  JOIN(as_, PAIRS)(CONVERT(uint, LANES, LOAD(uchar, LANES, block + (at) + vector * LANES)))
#define IN_EACH_LANE(mask) (0x100000001ul * (mask))
#define NO_MASK(mask) ~0ul

ALWAYS_INLINE vector_t DecodeVector(const __global uchar* block, const OpenBlock* open,
                                    const uint run, const int vector) {
#ifdef PART_SCALES
  const vector_t scale = (vector_t)(open->parts.at[PART_SCALE_OF(run)]);
#else
  const vector_t scale = open->scale;
#endif
#ifdef PART_MIN_OF
#define SCALED(quants) ((quants)*scale - open->parts.at[PART_MIN_OF(run)])
#else
#define SCALED(quants) ((quants)*scale)
#endif
#if HAS_LOOK_UP && QUANT_BITS == 4
  const vector_t nibbles = (vector_t)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return LOOK_UP(SCALED(nibbles - QUANT_ZERO), QUANTS(LANES_OF_BLOCK, NO_MASK, run));
#elif JOINS_QUANTS
  return SCALED(CONVERT(float, LANES, open->quants.vectors[run * RUN_VECTORS + vector]));
#elif WEIGHT_TYPE == TYPE_Q8_0
  return SCALED(CONVERT(
      float, LANES,
      LOAD(char, LANES, (const __global char*)block + 2 + run * RUN_LENGTH + vector * LANES)));
#else
  return SCALED(CONVERT(
      float, LANES, JOIN(as_int, LANES)(QUANTS(LANES_OF_BLOCK, IN_EACH_LANE, run)) - QUANT_ZERO));
#endif
}

#elif IS_MIXED
ALWAYS_INLINE vector_t ReadWeights(const __global weight_t* source) {
#if WEIGHT_TYPE == TYPE_HALF
  RETURN_HALVES(LANES, source);
#elif WEIGHT_TYPE == TYPE_BFLOAT16
  RETURN_BFLOAT16S(LANES, source);
#else
  RETURN_FLOAT8S(WEIGHT_TYPE, LANES, source);
#endif
}

// Reads `count`, fewer than a vector has, and sets the other lanes to zero.
ALWAYS_INLINE vector_t ReadFirstWeights(const __global weight_t* source, const int count) {
  Lanes lanes;
  lanes.vector = ZERO_VECTOR;
  NO_UNROLL
  for (int i = 0; i < count; ++i) lanes.at[i] = WeightToFloat(source[i]);
  return lanes.vector;
}
#endif
