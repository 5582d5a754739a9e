// A work-group computes TILE_M x TILE_N of C, and each work-item THREAD_M x THREAD_N of that in
// registers. While one buffer of local memory is multiplied the next is fetched, and while one step
// of k is multiplied the next is read. K_LANES copies of the work-items share each buffer's k.

#define THREADS_M (TILE_M / THREAD_M)
#define THREADS_N (TILE_N / THREAD_N)
#define THREADS (THREADS_M * THREADS_N * K_LANES)
#define LANE_DEPTH (TILE_K / K_LANES)
#define A_PER_THREAD THREAD_M
#define B_PER_THREAD THREAD_N
#define WIDEST_PERIODIC_LOAD 4  // Scalar loads are so many that their offsets would spill.

#include "parts/tile_loads.cl"

#define SIDE(name) A_##name
#include "families/tiled/tiled.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "families/tiled/tiled.side.cl"
#undef SIDE

#define BUFFER_ELEMENTS (TILE_K * (A_PITCH + B_PITCH))

#define STAGED_PITCH (TILE_M + 16 / ACC_SIZE)
#if !STAGED
#define STORED_COLUMNS LESSER(THREAD_N, 2)
#define STORE_BATCH (THREAD_M * STORED_COLUMNS / C_WIDTH)
#endif
#include "parts/epilogue/staged_tile.cl"

// NVIDIA ignores a cap on registers for a kernel that states its work-group size.
#if CAPS_REGISTERS
#define GROUP_SIZE
#else
#define GROUP_SIZE __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#endif

// The work-item's position along m and n. Where they fit, 32 neighbours form an 8 x 4 block in
// which pairs read the same address, which halves the cycles that local memory needs for them.
ALWAYS_INLINE int2 FindPosition(const uint id) {
#if THREADS_M % 8 == 0 && THREADS_N % 4 == 0
  const uint block = id / 32;
  return (int2)((int)(block % (THREADS_M / 8) * 8 + id / 2 % 8),
                (int)(block / (THREADS_M / 8) * 4 + id / 16 % 2 * 2 + id % 2));
#else
  return (int2)((int)(id % THREADS_M), (int)(id / THREADS_M));
#endif
}

// Walks the rows back and forth, so that each product shares an operand with the one before and
// the register file keeps up. A complex column goes there with b's real part, and back with the
// imaginary one.
ALWAYS_INLINE void AddOuterProduct(acc_t* sums, const acc_t* a_values, const acc_t* b_values) {
  UNROLL
  for (int j = 0; j < THREAD_N; ++j) {
    acc_t* const column = sums + j * THREAD_M;
#if IS_COMPLEX
    UNROLL
    for (int i = 0; i < THREAD_M; ++i) column[i] = a_values[i] * b_values[j].x + column[i];
    UNROLL
    for (int i = THREAD_M - 1; i >= 0; --i) {
      column[i].x = -a_values[i].y * b_values[j].y + column[i].x;
      column[i].y = a_values[i].x * b_values[j].y + column[i].y;
    }
#else
    UNROLL
    for (int step = 0; step < THREAD_M; ++step) {
      const int i = j % 2 == 0 ? step : THREAD_M - 1 - step;
      column[i] = MultiplyAdd(a_values[i], b_values[j], column[i]);
    }
#endif
  }
}

__kernel GROUP_SIZE void gemm_tiled(TILE_PARAMETERS) {
  UNPACK_CALL;
  __local uint4 memory[GREATER(2 * BUFFER_ELEMENTS * ACC_SIZE, STAGED_BYTES) / 16];
  __local acc_t* const buffers = (__local acc_t*)memory;

  START_TILE_LOADS;

  // Only the last buffer can reach past k. It is multiplied first, so that the loop needs no test.
  const int whole_buffers = STEPS_BUT_LAST(work);
  const int last_k = whole_buffers * TILE_K;
  A_Vector a_vectors[A_LOADS];
  B_Vector b_vectors[B_LOADS];
  A_Fetch(a_vectors, a + A_K_STEP * last_k, &a_offsets, work.k_length - last_k);
  B_Fetch(b_vectors, b + B_K_STEP * last_k, &b_offsets, work.k_length - last_k);
  A_Stash(buffers, a_vectors);
  B_Stash(buffers + TILE_K * A_PITCH, b_vectors);
  if (whole_buffers > 0) FETCH_WHOLE_TILES();
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint id = (uint)get_local_id(0) % THREADS;
  const int k_lane = (int)(id / (THREADS_M * THREADS_N));
  const int2 position = FindPosition(id % (THREADS_M * THREADS_N));
  const __local acc_t* const a_first =
      buffers + k_lane * LANE_DEPTH * A_PITCH + A_Place(position.x, 0);
  const __local acc_t* const b_first =
      buffers + TILE_K * A_PITCH + k_lane * LANE_DEPTH * B_PITCH + B_Place(position.y, 0);

  acc_t sums[THREAD_M * THREAD_N];
  UNROLL
  for (int i = 0; i < THREAD_M * THREAD_N; ++i) sums[i] = ZERO;
  acc_t a_even[THREAD_M], a_odd[THREAD_M], b_even[THREAD_N], b_odd[THREAD_N];
  int buffer = 0;
  A_Read(a_even, a_first, 0);
  B_Read(b_even, b_first, 0);

  NO_UNROLL
  for (int left = whole_buffers; left >= 0; --left) {
    UNROLL_BY(UNROLLED_PAIRS)
    for (int depth = 0; depth < LANE_DEPTH - 2; depth += 2) {
      A_Read(a_odd, a_first + buffer, depth + 1);
      B_Read(b_odd, b_first + buffer, depth + 1);
      AddOuterProduct(sums, a_even, b_even);
      A_Read(a_even, a_first + buffer, depth + 2);
      B_Read(b_even, b_first + buffer, depth + 2);
      AddOuterProduct(sums, a_odd, b_odd);
    }
    A_Read(a_odd, a_first + buffer, LANE_DEPTH - 1);
    B_Read(b_odd, b_first + buffer, LANE_DEPTH - 1);
    AddOuterProduct(sums, a_even, b_even);

    // The buffers swap one step early, so that the last product hides the next buffer's first read.
    buffer = BUFFER_ELEMENTS - buffer;
    A_Stash(buffers + buffer, a_vectors);
    B_Stash(buffers + buffer + TILE_K * A_PITCH, b_vectors);
    // If this came first in the loop, compilers would move the loads down to just before their use.
    if (left > 1) FETCH_WHOLE_TILES();
    barrier(CLK_LOCAL_MEM_FENCE);
    A_Read(a_even, a_first + buffer, 0);
    B_Read(b_even, b_first + buffer, 0);
    AddOuterProduct(sums, a_odd, b_odd);
  }

  const Output out = OUTPUT_OF_CALL;
#if STAGED
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < THREAD_M * THREAD_N; ++i) {
    buffers[STAGED_INDEX(k_lane, A_Place(position.x, i % THREAD_M),
                         B_Place(position.y, i / THREAD_M))] = sums[i];
  }
  const Merge merge = MERGE_OF_CALL;
  StoreStagedTile(&out, buffers, work, merge);
#else
  UNROLL
  for (int j = 0; j < THREAD_N; j += STORED_COLUMNS) {
    int rows[STORE_BATCH];
    int columns[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      rows[v] = work.row + A_Place(position.x, v * C_WIDTH % THREAD_M);
      columns[v] = work.column + B_Place(position.y, j + v * C_WIDTH / THREAD_M);
    }
    StoreVectors(&out, sums + j * THREAD_M, rows, columns);
  }
#endif
}
