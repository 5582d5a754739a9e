// A work-group computes TILE_M x TILE_N of C, and each work-item THREAD_M x THREAD_N of that. Each
// loads its own rows and columns, and relies on the cache to share them with its neighbours.

#include "parts/schedule/work.cl"
#include "parts/vectors.cl"

#define A_PER_THREAD THREAD_M
#define B_PER_THREAD THREAD_N
#define A_THREADS (TILE_M / THREAD_M)
#define B_THREADS (TILE_N / THREAD_N)
#define THREADS (A_THREADS * B_THREADS)
#define DEPTH_OF(step) (step)

#define SIDE(name) A_##name
#include "parts/register_loads.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "parts/register_loads.side.cl"
#undef SIDE

#define STORE_BATCH (THREAD_M / C_WIDTH)
#include "parts/epilogue/store_vectors.cl"

// With THREAD_K for `k_left`, the tests for the end of k fold away.
ALWAYS_INLINE void AddProducts(acc_t* sums, const __global input_t* a, const long lda,
                               const long* a_offsets, const __global input_t* b, const long ldb,
                               const long* b_offsets, const int k_left) {
  A_Vector a_vectors[A_LOADS];
  B_Vector b_vectors[B_LOADS];
  A_Fetch(a_vectors, a, lda, a_offsets, k_left);
  B_Fetch(b_vectors, b, ldb, b_offsets, k_left);
  UNROLL
  for (int step = 0; step < THREAD_K; ++step) {
    // Each is decoded once, or the loop would be too long for Mesa to unroll.
    acc_t a_values[THREAD_M];
    acc_t b_values[THREAD_N];
    UNROLL
    for (int i = 0; i < THREAD_M; ++i) a_values[i] = A_Value(a_vectors, i, step);
    UNROLL
    for (int j = 0; j < THREAD_N; ++j) b_values[j] = B_Value(b_vectors, j, step);
    UNROLL
    for (int i = 0; i < THREAD_M * THREAD_N; ++i) {
      sums[i] = MultiplyAdd(a_values[i % THREAD_M], b_values[i / THREAD_M], sums[i]);
    }
  }
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_direct(TILE_PARAMETERS) {
  UNPACK_CALL;
  START_WORK;
  const int x = (int)((uint)get_local_id(0) % A_THREADS);
  const int y = (int)((uint)get_local_id(0) / A_THREADS);
  a += A_ROW_STEP * work.row + A_K_STEP * work.k_begin;
  b += B_COLUMN_STEP * work.column + B_K_STEP * work.k_begin;
  long a_offsets[A_RUNS];
  long b_offsets[B_RUNS];
  A_FindOffsets(a_offsets, lda, x, (int)m - work.row);
  B_FindOffsets(b_offsets, ldb, y, (int)n - work.column);

  acc_t sums[THREAD_M * THREAD_N];
  UNROLL
  for (int i = 0; i < THREAD_M * THREAD_N; ++i) sums[i] = ZERO;

  int k_left = work.k_length;
  NO_UNROLL
  for (; k_left >= THREAD_K; k_left -= THREAD_K) {
    AddProducts(sums, a, lda, a_offsets, b, ldb, b_offsets, THREAD_K);
    a += A_K_STEP * THREAD_K;
    b += B_K_STEP * THREAD_K;
  }
  if (THREAD_K > 1 && k_left > 0) AddProducts(sums, a, lda, a_offsets, b, ldb, b_offsets, k_left);

  const Output out = OUTPUT_OF_CALL;
  UNROLL
  for (int j = 0; j < THREAD_N; ++j) {
    int rows[STORE_BATCH];
    int columns[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      rows[v] = work.row + A_Place(x, v * C_WIDTH);
      columns[v] = work.column + B_Place(y, j);
    }
    StoreVectors(&out, sums, rows, columns);
    // Mesa may not unroll this loop, and an index by j would then put the sums in memory.
    UNROLL
    for (int i = 0; i < THREAD_M * (THREAD_N - 1); ++i) sums[i] = sums[i + THREAD_M];
  }
}
