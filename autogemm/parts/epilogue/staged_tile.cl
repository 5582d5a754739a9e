// Stores a tile of C by way of local memory: adds up, in a fixed order, the K_LANES copies of it
// that parts of the work-group summed over different k, and writes whole columns at a time.
// Expects THREADS, TILE_M, TILE_N, K_LANES (a power of two) and STAGED_PITCH (more than TILE_M).
// A kernel that stores from its registers instead sets STAGED to 0, and its own STORE_BATCH.

#include "parts/schedule/work.cl"

#define TILE_VECTORS (TILE_M * TILE_N / (C_BYTES / OUTPUT_SIZE))
#if STAGED
#define STORE_BATCH LESSER(4, (TILE_VECTORS + THREADS - 1) / THREADS)
#endif
#include "parts/epilogue/store_vectors.cl"

#define STAGED_LANE (STAGED_PITCH * TILE_N)
#define STAGED_BYTES (STAGED ? K_LANES * STAGED_LANE * ACC_SIZE : 0)
#define STAGED_INDEX(k_lane, row, column) ((k_lane)*STAGED_LANE + (column)*STAGED_PITCH + (row))

// Up to this many copies are added by the work-item that stores them; more are first halved.
#define SERIAL_LANES LESSER(K_LANES, 8)

#if STAGED
ALWAYS_INLINE acc_t SumOfLanes(const __local acc_t* staged, const int row, const int column,
                               const int lanes) {
  acc_t sum = staged[STAGED_INDEX(0, row, column)];
  UNROLL
  for (int lane = 1; lane < lanes; ++lane) sum += staged[STAGED_INDEX(lane, row, column)];
  return sum;
}

#if MERGES
#include "parts/schedule/merge_slices.cl"
#endif

// Every work-item calls this once it has written its sums to `staged`.
ALWAYS_INLINE void StoreStagedTile(const Output* out, __local acc_t* staged, const Work work,
                                   const Merge merge) {
  const int id = (int)get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
#if K_LANES > SERIAL_LANES
  UNROLL
  for (int lanes = K_LANES / 2; lanes >= SERIAL_LANES; lanes /= 2) {
    for (int i = id; i < lanes * STAGED_LANE; i += THREADS) {
      staged[i] += staged[i + lanes * STAGED_LANE];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
  const int merged = MERGES && (!SLICES_LAST_WAVE || work.tile >= 0);
#if MERGES
  if (merged && !MergeSlices(out, staged, work, merge)) return;
#endif

  NO_UNROLL
  for (int first = id; first < TILE_VECTORS; first += STORE_BATCH * THREADS) {
    acc_t sums[STORE_BATCH * C_WIDTH];
    int rows[STORE_BATCH];
    int columns[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      const uint index = (uint)(first + v * THREADS);
      const int row = (int)(index % (TILE_M / C_WIDTH)) * C_WIDTH;
      const int column = (int)(index / (TILE_M / C_WIDTH) % TILE_N);
      rows[v] = index < TILE_VECTORS ? work.row + row : out->m;
      columns[v] = work.column + column;
      UNROLL
      for (int i = 0; i < C_WIDTH; ++i) {
        sums[v * C_WIDTH + i] = merged ? SumOfLanes(staged, row + i, column, 1)
                                       : SumOfLanes(staged, row + i, column, SERIAL_LANES);
      }
    }
    StoreVectors(out, sums, rows, columns);
  }
}
#endif
