// A work-group computes TILE_M x TILE_N of C on tensor cores, and each warp WARP_M x WARP_N of
// that. STAGES buffers of local memory are in flight through cp.async, and while one step of k is
// multiplied the next is read. K_LANES copies of the warps share each buffer's k.

#define WARPS_M (TILE_M / WARP_M)
#define WARPS_N (TILE_N / WARP_N)
#define THREADS (WARPS_M * WARPS_N * K_LANES * 32)
#define STEPS (TILE_K / K_LANES / STEP_K)
#define A_PER_WARP WARP_M
#define B_PER_WARP WARP_N
#define A_OCTET_FIRST 1
#define B_OCTET_FIRST 0
#define WIDEST_PERIODIC_LOAD 0  // These loads are conditional, so each would redo the arithmetic.

#include "isa/ptx/async_copy.cl"
#include "isa/ptx/warp.cl"
#include "parts/tile_loads.cl"

// A fragment is words[octet][half]. Of each octet of rows (or columns) lane l holds row l / 4, and
// of each half of a step's k it holds word l % 4.
//
// A complex product is a real one of twice the rows and depth: a's element becomes the block
// (re -im; im re) and b's the pair (re; im), in the order in which they are loaded.
#if IS_DOUBLE
#include "isa/ptx/fp64.cl"
typedef double word_t;
#define MMA_HALVES (MMA_K / 4)
#else
typedef uint word_t;
#define MMA_HALVES 2
#endif
#define HALVES (IS_COMPLEX ? 2 : MMA_HALVES)
#define STEP_K (IS_COMPLEX ? 4 : MMA_K)
#define PARTS (IS_COMPLEX ? 2 : 1)

// All banks of local memory side by side, and the least step between a lane's reads along them.
#define BANKS_BYTES 128
#define PHASE_BYTES 32
#define PHASES (BANKS_BYTES / PHASE_BYTES)

#if IS_FLOAT8
#define ROUNDS_SUMS 1
#endif

#include "generated"

#define SIDE(name) A_##name
#include "families/mma/mma.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "families/mma/mma.side.cl"
#undef SIDE

#define STAGE_BYTES (A_TILE_BYTES + B_TILE_BYTES)

// Sums are [octet of columns][octet of rows][real or imaginary part][pair of columns].
#define WARP_SUMS (A_OCTETS * B_OCTETS * 2)
#define ROW_OF_SUM(i) ((i) / 2 % A_OCTETS * 8 + (int)Lane() / 4)
#define COLUMN_OF_SUM(i) ((i) / 2 / A_OCTETS * 8 + (int)Lane() % 4 * 2 + (i) % 2)

#define STAGED_PITCH (TILE_M + 16 / ACC_SIZE)
#if !STAGED
#define STORE_BATCH (A_OCTETS * 2)
#endif
#include "parts/epilogue/staged_tile.cl"

// Fetches into the cache what a non-zero beta will read of the tile.
ALWAYS_INLINE void PrefetchTile(const Output* out, const int row, const int column) {
  const uint line = 128 / OUTPUT_SIZE;
  NO_UNROLL
  for (uint i = (uint)get_local_id(0); i < (TILE_M + line - 1) / line * TILE_N; i += THREADS) {
    const int own_row = row + (int)(i / TILE_N * line);
    const int own_column = column + (int)(i % TILE_N);
    if (own_row < out->m && own_column < out->n) {
      PREFETCH_INTO_L2(OldVector(out, own_row, own_column));
    }
  }
}

ALWAYS_INLINE word_t WordOfA(const word_t* words, const int octet, const int h) {
#if IS_COMPLEX
  const word_t word = words[octet / 2 * 2 + (octet + h) % 2];
  if (octet % 2 != 0 || h != 1) return word;
  // The shallow instruction was measured to lose by the extra moves.
  return MMA_K == 8 ? TimesSignOf(-1.0, word) : -word;
#else
  return words[octet * HALVES + h];
#endif
}

ALWAYS_INLINE void MultiplyFragments(real_t* sums, const word_t* a_words, const word_t* b_words) {
  UNROLL
  for (int h = 0; h < HALVES; h += MMA_HALVES) {
    UNROLL
    for (int j = 0; j < B_OCTETS; ++j) {
      UNROLL
      for (int i = 0; i < PARTS * A_OCTETS; i += MMA_M / 8) {
        word_t a[MMA_M / 8 * MMA_HALVES];
        UNROLL
        for (int w = 0; w < MMA_M / 8 * MMA_HALVES; ++w) {
          a[w] = WordOfA(a_words, i + w % (MMA_M / 8), h + w / (MMA_M / 8));
        }
#ifdef ROUNDS_SUMS
        // Tensor cores truncate their sums, so ordinary additions sum the instructions.
        real_t terms[MMA_M / 4] = {0};
        Mma(terms, a, b_words + j * HALVES + h);
        UNROLL
        for (int t = 0; t < MMA_M / 4; ++t)
          ADD_IN_ORDER(sums[(j * A_OCTETS + i) * 2 + t], terms[t]);
#else
        Mma(sums + (j * PARTS * A_OCTETS + i) * 2, a, b_words + j * HALVES + h);
#endif
      }
    }
  }
}

ALWAYS_INLINE acc_t SumAt(const real_t* sums, const int i) {
#if IS_COMPLEX
  return (acc_t)(sums[i / 2 * 4 + i % 2], sums[i / 2 * 4 + i % 2 + 2]);
#else
  return sums[i];
#endif
}

// For beta 1, no epilogue and a warp's tile that lies inside C. C never enters the compute unit, so
// nothing waits for it.
#define ADDS_TO_C (INPUT_TYPE == TYPE_DOUBLE && !STAGED && !EXTENDED && !BIAS && !ACTIVATION)
#if ADDS_TO_C
ALWAYS_INLINE void AddToC(const Output* out, double* sums, const int row, const int column) {
  // Factorisations pass 1 or -1.
  if (fabs(out->alpha) != 1) {
    UNROLL
    for (int i = 0; i < WARP_SUMS; ++i) sums[i] = TimesAlpha(fabs(out->alpha), sums[i]);
  }
  __global double* const first =
      out->c + (row + ROW_OF_SUM(0)) + out->ldc * (column + COLUMN_OF_SUM(0));
  UNROLL
  for (int i = 0; i < WARP_SUMS; ++i) {
    AddInMemory(
        first + out->ldc * (COLUMN_OF_SUM(i) - COLUMN_OF_SUM(0)) + (ROW_OF_SUM(i) - ROW_OF_SUM(0)),
        TimesSignOf(out->alpha, sums[i]));
  }
}
#endif

// Copies are committed even when there is nothing left, so that waits can count on them.
#define BEGIN_COPIES(buffer)                                                                      \
  do {                                                                                            \
    if (k_to_copy > 0) {                                                                          \
      A_BeginCopy(buffers + (buffer), a_held, a, &a_offsets, (int)m - work.row, k_to_copy);       \
      B_BeginCopy(buffers + (buffer) + A_TILE_BYTES, b_held, b, &b_offsets, (int)n - work.column, \
                  k_to_copy);                                                                     \
    }                                                                                             \
    COMMIT_COPIES();                                                                              \
    a += A_K_STEP * TILE_K;                                                                       \
    b += B_K_STEP * TILE_K;                                                                       \
    k_to_copy -= TILE_K;                                                                          \
  } while (0)

#define FINISH_COPIES(buffer)                                \
  do {                                                       \
    A_FinishCopy(buffers + (buffer), a_held);                \
    B_FinishCopy(buffers + (buffer) + A_TILE_BYTES, b_held); \
  } while (0)

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_mma(TILE_PARAMETERS) {
  UNPACK_CALL;
  __local uint4 memory[GREATER(STAGES * STAGE_BYTES, STAGED_BYTES) / 16]
      __attribute__((aligned(BANKS_BYTES)));
  __local uchar* const buffers = (__local uchar*)memory;

  START_TILE_LOADS;

  A_Vector a_held[A_LOADS];
  B_Vector b_held[B_LOADS];
  int k_to_copy = work.k_length;
  UNROLL
  for (int stage = 0; stage < STAGES; ++stage) {
    if (stage > 0) FINISH_COPIES((stage - 1) * STAGE_BYTES);
    BEGIN_COPIES(stage * STAGE_BYTES);
  }

  const Output out = OUTPUT_OF_CALL;
  // Smaller tiles share a compute unit with enough others, and lose by it.
  if (TILE_M * TILE_N >= 128 * 64 && !IsZero(beta)) PrefetchTile(&out, work.row, work.column);

  const uint warp = (uint)get_local_id(0) % THREADS / WARP_SIZE;
  const int warp_row = (int)(warp % WARPS_M) * WARP_M;
  const int warp_column = (int)(warp / WARPS_M % WARPS_N) * WARP_N;
  const int k_lane = (int)(warp / (WARPS_M * WARPS_N));
  uint a_phases[PHASES], b_phases[PHASES];
  A_FindPhases(a_phases, warp_row, k_lane * STEPS * STEP_K);
  B_FindPhases(b_phases, warp_column, k_lane * STEPS * STEP_K);

  real_t sums[PARTS * WARP_SUMS];
  UNROLL
  for (int i = 0; i < PARTS * WARP_SUMS; ++i) sums[i] = (real_t)0;

  WAIT_FOR_COPIES(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  word_t a_next[A_WORDS], b_next[B_WORDS];
  A_ReadFragments(a_next, buffers, a_phases, 0);
  B_ReadFragments(b_next, buffers + A_TILE_BYTES, b_phases, 0);

  uint reading = 0;
  uint filling = (STAGES - 1) * STAGE_BYTES;
  NO_UNROLL
  for (int k_left = work.k_length; k_left > 0; k_left -= TILE_K) {
    UNROLL
    for (int step = 0; step < STEPS; ++step) {
      word_t a_words[A_WORDS], b_words[B_WORDS];
      UNROLL
      for (int i = 0; i < A_WORDS; ++i) a_words[i] = a_next[i];
      UNROLL
      for (int i = 0; i < B_WORDS; ++i) b_words[i] = b_next[i];
      // The buffer is handed over one step early: its last fragments are in registers by then.
      if (step == STEPS - 1) {
        FINISH_COPIES(filling);
        WAIT_FOR_COPIES(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        filling = reading;
        reading = reading == (STAGES - 1) * STAGE_BYTES ? 0 : reading + STAGE_BYTES;
      }
      A_ReadFragments(a_next, buffers + reading, a_phases, (step + 1) % STEPS);
      B_ReadFragments(b_next, buffers + reading + A_TILE_BYTES, b_phases, (step + 1) % STEPS);
      MultiplyFragments(sums, a_words, b_words);
    }
    BEGIN_COPIES(filling);
  }

#if STAGED
  __local acc_t* const staged = (__local acc_t*)memory;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < WARP_SUMS; ++i) {
    staged[STAGED_INDEX(k_lane, warp_row + ROW_OF_SUM(i), warp_column + COLUMN_OF_SUM(i))] =
        SumAt(sums, i);
  }
  const Merge merge = MERGE_OF_CALL;
  StoreStagedTile(&out, staged, work, merge);
#else
#if ADDS_TO_C
  if (beta == 1 && out.m - work.row >= warp_row + WARP_M &&
      out.n - work.column >= warp_column + WARP_N) {
    AddToC(&out, sums, work.row + warp_row, work.column + warp_column);
    return;
  }
#endif
  UNROLL
  for (int first = 0; first < WARP_SUMS; first += STORE_BATCH) {
    acc_t values[STORE_BATCH];
    int rows[STORE_BATCH];
    int columns[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      values[v] = SumAt(sums, first + v);
      rows[v] = work.row + warp_row + ROW_OF_SUM(first + v);
      columns[v] = work.column + warp_column + COLUMN_OF_SUM(first + v);
    }
    StoreVectors(&out, values, rows, columns);
  }
#endif
}
