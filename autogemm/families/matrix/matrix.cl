// A work-group computes TILE_M x TILE_N of C with its device's matrix instruction, and each warp
// WARP_M x WARP_N of that. In local memory both tiles are k-major, one padded line for each row of
// A and each column of B. While they are multiplied, the next ones are fetched into registers.
//
// An instruction's file multiplies MATRIX_M rows by MATRIX_N columns over MATRIX_K_BYTES of k. It
// defines
//   AFragment and BFragment, what a lane holds of the two inputs;
//   ReadA(lines, lane) and ReadB(lines, lane), which read them from the first of their lines;
//   MULTIPLY(a, b, sums), which adds to a Sums. Lane l must get column l % MATRIX_N, and LANE_SUMS
//   neighbouring rows from l / MATRIX_N * LANE_SUMS on.

#define WARPS_M (TILE_M / WARP_M)
#define THREADS (WARPS_M * (TILE_N / WARP_N) * LANES)
#define A_FRAGMENTS (WARP_M / MATRIX_M)
#define B_FRAGMENTS (WARP_N / MATRIX_N)
#define LINE_BYTES (TILE_K * INPUT_SIZE)
#define PITCH (LINE_BYTES + 16)  // So that neighbouring lines start on different banks.
#define WIDEST_PERIODIC_LOAD 4

#include "parts/tile_loads.cl"

#if IS_MESA  // See vectors_for_mesa.cl.
typedef struct {
  JOIN(REAL, LANE_SUMS) vector;
} Sums;
#define SUM_AT(sums, i) (sums).vector[i]
#else
typedef union {
  JOIN(REAL, LANE_SUMS) vector;
  acc_t at[LANE_SUMS];
} Sums;
#define SUM_AT(sums, i) (sums).at[i]
#endif

#define READ_LINE(type, lines, line, offset) \
  (*(const __local type*)((lines) + (line)*PITCH + (offset)))

#include "generated"

#ifndef WARP_ATTRIBUTE
#define WARP_ATTRIBUTE
#endif

#define SIDE(name) A_##name
#include "families/matrix/matrix.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "families/matrix/matrix.side.cl"
#undef SIDE

#define STORE_BATCH (LANE_SUMS / C_WIDTH)
#include "parts/epilogue/store_vectors.cl"

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) WARP_ATTRIBUTE void gemm_matrix(
    TILE_PARAMETERS) {
  UNPACK_CALL;
  __local uint4 memory[(TILE_M + TILE_N) * PITCH / 16];
  __local uchar* const a_lines = (__local uchar*)memory;
  __local uchar* const b_lines = a_lines + TILE_M * PITCH;

  START_TILE_LOADS;

  // Only the last step can reach past k. It is multiplied first, so that the loop needs no test.
  const int whole_steps = STEPS_BUT_LAST(work);
  const int last_k = whole_steps * TILE_K;
  A_Vector a_vectors[A_LOADS];
  B_Vector b_vectors[B_LOADS];
  A_Fetch(a_vectors, a + A_K_STEP * last_k, &a_offsets, work.k_length - last_k);
  B_Fetch(b_vectors, b + B_K_STEP * last_k, &b_offsets, work.k_length - last_k);

  const uint lane = (uint)get_local_id(0) % LANES;
  const uint warp = (uint)get_local_id(0) % THREADS / LANES;
  const int warp_row = (int)(warp % WARPS_M) * WARP_M;
  const int warp_column = (int)(warp / WARPS_M) * WARP_N;

  Sums sums[A_FRAGMENTS * B_FRAGMENTS];
  UNROLL
  for (int i = 0; i < A_FRAGMENTS * B_FRAGMENTS; ++i)
    sums[i].vector = (JOIN(REAL, LANE_SUMS))(ZERO);

  NO_UNROLL
  for (int left = whole_steps; left >= 0; --left) {
    A_Stash(a_lines, a_vectors);
    B_Stash(b_lines, b_vectors);
    if (left > 0) FETCH_WHOLE_TILES();
    barrier(CLK_LOCAL_MEM_FENCE);
    NO_UNROLL
    for (int depth = 0; depth < LINE_BYTES; depth += MATRIX_K_BYTES) {
      AFragment a_fragments[A_FRAGMENTS];
      UNROLL
      for (int i = 0; i < A_FRAGMENTS; ++i) {
        a_fragments[i] = ReadA(a_lines + (warp_row + i * MATRIX_M) * PITCH + depth, lane);
      }
      UNROLL
      for (int j = 0; j < B_FRAGMENTS; ++j) {
        const BFragment b_fragment =
            ReadB(b_lines + (warp_column + j * MATRIX_N) * PITCH + depth, lane);
        UNROLL
        for (int i = 0; i < A_FRAGMENTS; ++i) {
          MULTIPLY(a_fragments[i], b_fragment, sums[j * A_FRAGMENTS + i]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const Output out = OUTPUT_OF_CALL;
  const int first_row = work.row + warp_row + (int)(lane / MATRIX_N) * LANE_SUMS;
  const int first_column = work.column + warp_column + (int)(lane % MATRIX_N);
  UNROLL
  for (int i = 0; i < A_FRAGMENTS * B_FRAGMENTS; ++i) {
    int rows[STORE_BATCH];
    int columns[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      rows[v] = first_row + i % A_FRAGMENTS * MATRIX_M + v * C_WIDTH;
      columns[v] = first_column + i / A_FRAGMENTS * MATRIX_N;
    }
    acc_t own[LANE_SUMS];
    UNROLL
    for (int e = 0; e < LANE_SUMS; ++e) own[e] = SUM_AT(sums[i], e);
    StoreVectors(&out, own, rows, columns);
  }
}
