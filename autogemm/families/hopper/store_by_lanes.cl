// Stores C with ordinary instructions, where it is not aligned for the TMA or sums may need
// redoing.

#include "families/hopper/store.cl"

#if REDOES_SUMS
// The floats that the planes were made of, at the tile's item and first k.
typedef struct {
  const __global float* a;
  const __global float* b;
  long a_row_step, a_k_step, b_column_step, b_k_step;
  int length;
} Originals;

// A sum that is not finite met a value that planes cannot hold, or overflowed: FP32 decides it.
ALWAYS_INLINE void RedoUnlessFinite(const Output* out, const Originals* from, acc_t* sum,
                                    const int row, const int column) {
  if (fabs(*sum) <= FLT_MAX || row >= out->m || column >= out->n) return;
  const __global float* a = from->a + from->a_row_step * row;
  const __global float* b = from->b + from->b_column_step * column;
  *sum = ZERO;
  NO_UNROLL
  for (int i = 0; i < from->length; ++i, a += from->a_k_step, b += from->b_k_step) *sum += *a * *b;
}
#else
typedef int Originals;
#define RedoUnlessFinite(out, from, sum, row, column)
#endif

// The box turns the lanes' scattered sums into runs down the columns.
ALWAYS_INLINE void StoreByLanes(const Output* out, const Originals* originals, const acc_t* sums,
                                __local uchar* box, const int row, const int tile_rows,
                                const int column) {
  UNROLL
  for (int first = 0; first < SUMS; first += BOX_SUMS) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    SyncWarp();
    StageWords(box, 0, BOX_SUMS, sums + first);
    SyncWarp();
    NO_UNROLL
    for (int batch = 0; batch < LANE_VECTORS; batch += STORE_BATCH) {
      acc_t values[STORE_BATCH * C_WIDTH];
      int rows[STORE_BATCH];
      int columns[STORE_BATCH];
      UNROLL
      for (int v = 0; v < STORE_BATCH; ++v) {
        const uint index = ((uint)(batch + v) * WARP_SIZE + Lane()) * C_WIDTH;
        rows[v] = row + 2 * first + (int)(index % 32);
        columns[v] = column + (int)(index / 32);
        UNROLL
        for (int i = 0; i < C_WIDTH; ++i) {
          const __local uchar* piece = box + SWIZZLED(index / 32, index % 32 / 4 + i / 4);
          values[v * C_WIDTH + i] = ((const __local acc_t*)piece)[index % 4 + i % 4];
          RedoUnlessFinite(out, originals, &values[v * C_WIDTH + i], rows[v] + i, columns[v]);
        }
      }
      StoreVectors(out, values, rows, columns);
    }
  }
}
