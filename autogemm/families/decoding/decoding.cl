// Mixed inputs on a GPU, where few columns leave memory as the limit. The weights pass through
// local memory as they are stored, and are decoded in registers just before they are multiplied.
//
// The weights are the wide input. A warp of 32 work-items takes WARP_WIDE lines of them over a span
// of 256 steps of k, times all narrow lines. Lane l decodes quarter l % 4 of that span, for line
// l / 4 of each eight. That is how a tensor core wants its rows, and it sums k in any order.
// Without one, each lane keeps sums of its own.

#define DECODES_RUNS
#define WEIGHT_SPACE __local
#include "families/decoding/stages.cl"
#include "formats/weights.cl"

#define OCTETS (WARP_WIDE / 8)
#define K_LANES (K_WARPS * (ON_TENSOR_CORES ? 1 : 4))
#define STAGED 1
#define STAGED_PITCH (TILE_M + 1)
#include "parts/epilogue/staged_tile.cl"
#define STAGED_AT(k_lane, wide, narrow) \
  STAGED_INDEX(k_lane, PICK_WIDE(wide, narrow), PICK_NARROW(wide, narrow))

#if !WEIGHTS_ARE_BLOCKS
#define RUN_OF_QUARTER(quarter, i) ((quarter) | 4 * (i))  // So that the lanes read other banks.

ALWAYS_INLINE void DecodeRun(float* weights, const __local uchar* line, const uint run) {
  UNROLL
  for (int first = 0; first < RUN_LENGTH; first += 16 / WEIGHT_SIZE) {
    const uint4 words = ReadSixteenBytes(line + (run * RUN_LENGTH + first) * WEIGHT_SIZE);
    UNROLL
    for (int at = 0; at < 16; at += WEIGHT_SIZE) {
      weights[first + at / WEIGHT_SIZE] =
          WeightToFloat((weight_t)(WORD_OF(words, at / 4) >> at % 4 * 8));
    }
  }
}
#endif

// Either way of multiplying defines SUMS, AddRun and StageSums. `narrow` points to the run's place
// in the first narrow line.
#if ON_TENSOR_CORES
typedef uint word_t;
#include "generated"

// Sums are [eight narrow lines][eight wide lines][pair of narrow lines]. Fewer than eight narrow
// lines repeat.
#define NARROW_OCTETS ((TILE_NARROW + 7) / 8)
#define SUMS (NARROW_OCTETS * OCTETS * 2)

ALWAYS_INLINE void AddRun(acc_t* sums, const float* weights, const __local uint4* narrow) {
  word_t pairs[OCTETS * 8];
  UNROLL
  for (int i = 0; i < OCTETS * 8; ++i) pairs[i] = PackInputs(weights[2 * i], weights[2 * i + 1]);
  UNROLL
  for (int j = 0; j < NARROW_OCTETS; ++j) {
    UNROLL
    for (int step = 0; step < 4; ++step) {
      const uint4 words = narrow[(j * 8 + LANE / 4 % TILE_NARROW) * NARROW_PITCH + step / 2];
      const word_t y[2] = {WORD_OF(words, step % 2 * 2), WORD_OF(words, step % 2 * 2 + 1)};
      UNROLL
      for (int octet = 0; octet < OCTETS; octet += 2) {
        const word_t* first = pairs + octet * 8 + 2 * step;
        const word_t x[4] = {first[0], first[8], first[1], first[9]};
        Mma(sums + (j * OCTETS + octet) * 2, x, y);
      }
    }
  }
}

ALWAYS_INLINE void StageSums(__local acc_t* staged, const acc_t* sums, const uint k_warp,
                             const uint line) {
  UNROLL
  for (int i = 0; i < SUMS; ++i) {
    const uint narrow = i / 2 / OCTETS * 8 + LANE % 4 * 2 + i % 2;
    if (narrow < TILE_NARROW)
      staged[STAGED_AT(k_warp, line + i / 2 % OCTETS * 8, narrow)] = sums[i];
  }
}
#else
#define SUMS (TILE_NARROW * OCTETS)

ALWAYS_INLINE void AddRun(acc_t* sums, const float* weights, const __local uint4* narrow) {
  UNROLL
  for (int j = 0; j < TILE_NARROW; ++j) {
    UNROLL
    for (int first = 0; first < RUN_LENGTH; first += PER_VECTOR) {
      const uint4 words = narrow[j * NARROW_PITCH + first / PER_VECTOR];
      UNROLL
      for (int i = 0; i < PER_VECTOR; ++i) {
        const float y = as_float(WORD_OF(words, i));
        UNROLL
        for (int octet = 0; octet < OCTETS; ++octet) {
          sums[j * OCTETS + octet] += weights[octet * RUN_LENGTH + first + i] * y;
        }
      }
    }
  }
}

ALWAYS_INLINE void StageSums(__local acc_t* staged, const acc_t* sums, const uint k_warp,
                             const uint line) {
  UNROLL
  for (int i = 0; i < SUMS; ++i) {
    staged[STAGED_AT(4 * k_warp + LANE % 4, line + i % OCTETS * 8, i / OCTETS)] = sums[i];
  }
}
#endif

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_decoding(TILE_PARAMETERS) {
  UNPACK_CALL;
  __local uint4 memory[GREATER(STAGES * STAGE_VECTORS, (STAGED_BYTES + 15) / 16)];

  START_WORK;
  const int first_wide = PICK_WIDE(work.row, work.column);
  const int first_narrow = PICK_NARROW(work.row, work.column);
  const long wide_ld = PICK_WIDE(lda, ldb) * WEIGHT_SIZE;
  const __global uchar* const wide =
      (const __global uchar*)(PICK_WIDE(a, b) + WEIGHTS_TO_ELEMENTS(work.k_begin)) +
      wide_ld * first_wide;
  Sources sources;
  sources.wide = wide + wide_ld * FIRST_LINE;
  sources.wide_ld = wide_ld;
  sources.wide_lines = (int)PICK_WIDE(m, n) - first_wide;
  sources.narrow_ld = PICK_NARROW(A_ROW_STEP, B_COLUMN_STEP);
  sources.narrow_k_step = PICK_NARROW(A_K_STEP, B_K_STEP);
  sources.narrow =
      PICK_NARROW(a, b) + sources.narrow_ld * first_narrow + sources.narrow_k_step * work.k_begin;
  sources.narrow_lines = (int)PICK_NARROW(m, n) - first_narrow;
  sources.k_left = work.k_length;

  const uint warp = (uint)get_local_id(0) % THREADS / 32;
  const uint k_warp = warp % K_WARPS;
  const uint line = warp / K_WARPS * WARP_WIDE + LANE / 4;
  uint shift = SHIFT_OF(wide + wide_ld * line);
  // Lines that are eight apart start at the same place in a vector, unless those of FP8 are odd.
  const uint octet_shift = WEIGHTS_ARE_BLOCKS || WIDE_IS_ALIGNED ? 0 : (uint)wide_ld * 8;
  acc_t sums[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i] = ZERO;

  // The first rounds only start copies. Loaders have a loop of their own, which saves registers.
  const int decodes = LOADERS == 0 || warp < DECODERS / 32;
  uint oldest = 0;
  NO_UNROLL
  for (int depth = (1 - STAGES) * TILE_K; !decodes && depth < work.k_length; depth += TILE_K) {
    oldest = TurnStages(memory, oldest, &sources, 1);
  }
  NO_UNROLL
  for (int depth = (1 - STAGES) * TILE_K; decodes && depth < work.k_length; depth += TILE_K) {
    oldest = TurnStages(memory, oldest, &sources, LOADERS == 0);
    if (depth < 0) continue;

    const __local uint4* const stage = memory + oldest * STAGE_VECTORS;
    const __local uchar* const span =
        (const __local uchar*)(stage + line * WIDE_PITCH) + k_warp * SPAN_BYTES;
    UNROLL
    for (int i = 0; i < 4; ++i) {
      const uint run = RUN_OF_QUARTER(LANE % 4, (uint)i);
      float weights[OCTETS * RUN_LENGTH];
      UNROLL
      for (int octet = 0; octet < OCTETS; ++octet) {
        DecodeRun(weights + octet * RUN_LENGTH,
                  span + octet * 8 * WIDE_PITCH * 16 + (shift + (uint)octet * octet_shift) % 16,
                  run);
      }
      AddRun(sums, weights, stage + WIDE_VECTORS + NARROW_PLACE(k_warp * SPAN + run * RUN_LENGTH));
    }
    shift = WIDE_IS_ALIGNED ? 0 : shift + STEP_BYTES;
  }

  WAIT_FOR_COPIES(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (decodes) StageSums((__local acc_t*)memory, sums, k_warp, line);
  const Output out = OUTPUT_OF_CALL;
  const Merge merge = MERGE_OF_CALL;
  StoreStagedTile(&out, (__local acc_t*)memory, work, merge);
}
