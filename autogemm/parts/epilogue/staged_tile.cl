// Stores a tile of C by way of local memory: adds up, in a fixed order, the K_LANES copies of it
// that parts of the work-group summed over different k, and writes whole columns at a time.
// Expects THREADS, TILE_M, TILE_N, K_LANES (a power of two) and STAGED_PITCH (more than TILE_M).
// A kernel that stores from its registers instead sets STAGED to 0, and its own STORE_BATCH.

#include "parts/schedule/work.cl"

#define COLUMN_VECTORS (TILE_M / (C_BYTES / OUTPUT_SIZE))
#define TILE_VECTORS (COLUMN_VECTORS * TILE_N)
// Narrow vectors are many, so where the tile allows it, each work-item walks along rows:
// ROW_THREADS of them store a run of a column, and the others the next columns.
#define ROW_THREADS (THREADS % COLUMN_VECTORS == 0 ? COLUMN_VECTORS : 32)
#define COLUMN_STEP (THREADS / ROW_THREADS)
#define WALKS_ROWS                                                                    \
  (C_BYTES < 16 && THREADS % ROW_THREADS == 0 && COLUMN_VECTORS % ROW_THREADS == 0 && \
   TILE_N * ROW_THREADS % (8 * THREADS) == 0)
#if STAGED
#define STORE_BATCH (WALKS_ROWS ? 8 : LESSER(4, (TILE_VECTORS + THREADS - 1) / THREADS))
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

// Merging leaves the sum of all lanes in the first.
ALWAYS_INLINE acc_t FinalSum(const __local acc_t* staged, const int row, const int column,
                             const int merged) {
  return merged ? SumOfLanes(staged, row, column, 1)
                : SumOfLanes(staged, row, column, SERIAL_LANES);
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
#if WALKS_ROWS
    const uint run = (uint)first / ROW_THREADS;
    const int row = (int)(run / TILE_N * ROW_THREADS + (uint)first % ROW_THREADS) * C_WIDTH;
    const int column = (int)(run % TILE_N);
    UNROLL
    for (int i = 0; i < STORE_BATCH * C_WIDTH; ++i) {
      sums[i] = FinalSum(staged, row + i % C_WIDTH, column + i / C_WIDTH * COLUMN_STEP, merged);
    }
    StoreAcross(out, sums, work.row + row, work.column + column, COLUMN_STEP);
#else
    int rows[STORE_BATCH];
    int columns[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      const uint index = (uint)(first + v * THREADS);
      const int row = (int)(index % COLUMN_VECTORS) * C_WIDTH;
      const int column = (int)(index / COLUMN_VECTORS % TILE_N);
      rows[v] = index < TILE_VECTORS ? work.row + row : out->m;
      columns[v] = work.column + column;
      UNROLL
      for (int i = 0; i < C_WIDTH; ++i) {
        sums[v * C_WIDTH + i] = FinalSum(staged, row + i, column, merged);
      }
    }
    StoreVectors(out, sums, rows, columns);
#endif
  }
}
#endif
