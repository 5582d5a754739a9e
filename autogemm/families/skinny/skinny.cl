// A work-group computes a small tile of C straight from global memory. Most of its work-items share
// k, and their sums meet in local memory at the end.

#include "formats/weights.cl"
#include "parts/schedule/work.cl"
#include "parts/vectors.cl"

#define A_PER_THREAD THREAD_M
#define B_PER_THREAD THREAD_N
#define A_THREADS (TILE_M / THREAD_M)
#define B_THREADS (TILE_N / THREAD_N)
#define K_LANES (THREADS / (A_THREADS * B_THREADS))
#define TILE_K (K_LANES * THREAD_K)

// A work-item's steps of k come in runs as long as the longest vector along k. DEPTH_OF is how far
// its step lies from its first.
#define K_RUN                                               \
  GREATER(A_K_MAJOR ? A_BYTES / (int)sizeof(a_input_t) : 1, \
          B_K_MAJOR ? B_BYTES / (int)sizeof(b_input_t) : 1)
#define DEPTH_OF(step) ((step) / K_RUN * (K_RUN * K_LANES) + (step) % K_RUN)

#define SIDE(name) A_##name
#include "parts/register_loads.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "parts/register_loads.side.cl"
#undef SIDE

#define STAGED 1
#define STAGED_PITCH (TILE_M + 1)
#include "parts/epilogue/staged_tile.cl"

// The work-item's position along m, n and k. Neighbours follow the larger input's memory.
ALWAYS_INLINE int4 FindPosition(const uint id) {
  const int along_k = TILE_M >= TILE_N ? A_K_MAJOR : B_K_MAJOR;
  const uint in_tile = along_k ? id / K_LANES : id % (A_THREADS * B_THREADS);
  const uint k_lane = along_k ? id % K_LANES : id / (A_THREADS * B_THREADS);
  const uint x = TILE_M >= TILE_N ? in_tile % A_THREADS : in_tile / B_THREADS;
  const uint y = TILE_M >= TILE_N ? in_tile / A_THREADS : in_tile % B_THREADS;
  return (int4)((int)x, (int)y, (int)k_lane, 0);
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_skinny(TILE_PARAMETERS) {
  UNPACK_CALL;
  __local acc_t staged[K_LANES * STAGED_LANE];

  START_WORK;
  const int4 position = FindPosition((uint)get_local_id(0));
  const int first_k = position.z * K_RUN;
  a += A_ROW_STEP * work.row + A_K_STEP * (work.k_begin + first_k);
  b += B_COLUMN_STEP * work.column + B_K_STEP * (work.k_begin + first_k);
  long a_offsets[A_RUNS];
  long b_offsets[B_RUNS];
  A_FindOffsets(a_offsets, lda, position.x, (int)m - work.row);
  B_FindOffsets(b_offsets, ldb, position.y, (int)n - work.column);

  acc_t sums[THREAD_M * THREAD_N];
  UNROLL
  for (int i = 0; i < THREAD_M * THREAD_N; ++i) sums[i] = ZERO;

  NO_UNROLL
  for (int k_left = work.k_length - first_k; k_left > 0; k_left -= TILE_K) {
    A_Vector a_vectors[A_LOADS];
    B_Vector b_vectors[B_LOADS];
    A_Fetch(a_vectors, a, lda, a_offsets, k_left);
    B_Fetch(b_vectors, b, ldb, b_offsets, k_left);
    a += A_K_STEP * TILE_K;
    b += B_K_STEP * TILE_K;
    UNROLL
    for (int step = 0; step < THREAD_K; ++step) {
      UNROLL
      for (int i = 0; i < THREAD_M * THREAD_N; ++i) {
        sums[i] = MultiplyAdd(A_Value(a_vectors, i % THREAD_M, step),
                              B_Value(b_vectors, i / THREAD_M, step), sums[i]);
      }
    }
  }

  UNROLL
  for (int i = 0; i < THREAD_M * THREAD_N; ++i) {
    staged[STAGED_INDEX(position.z, A_Place(position.x, i % THREAD_M),
                        B_Place(position.y, i / THREAD_M))] = sums[i];
  }
  const Output out = OUTPUT_OF_CALL;
  const Merge merge = MERGE_OF_CALL;
  StoreStagedTile(&out, staged, work, merge);
}
