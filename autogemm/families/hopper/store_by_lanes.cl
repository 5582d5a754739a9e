// Stores C with ordinary instructions, where sums may need redoing, or C is read and not aligned
// for the TMA.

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

// The box turns the lanes' scattered sums into runs down the columns. Each lane keeps to its rows
// of the box, in every C_WIDTH-th column.
ALWAYS_INLINE void StoreByLanes(const Output* out, const Originals* originals, const acc_t* sums,
                                __local uchar* box, const int row, const int tile_rows,
                                const int column) {
  const uint box_row = Lane() * C_WIDTH % 32;
  const uint box_column = Lane() * C_WIDTH / 32;
  UNROLL
  for (int first = 0; first < SUMS; first += BOX_SUMS) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    SyncWarp();
    StageWords(box, 0, BOX_SUMS, sums + first);
    SyncWarp();
    const int own_row = row + 2 * first + (int)box_row;
    // The swizzle repeats after 8 columns, so every part reads the same places.
    NO_UNROLL
    for (int part = 0; part < 16; part += STORE_BATCH * C_WIDTH) {
      acc_t values[STORE_BATCH * C_WIDTH];
      UNROLL
      for (int i = 0; i < STORE_BATCH * C_WIDTH; ++i) {
        const int down = i % C_WIDTH;
        const uint across = box_column + (uint)(i - down);
        const __local uchar* piece =
            box + part * BOX_ROW_BYTES + SWIZZLED(across, box_row / 4 + (uint)down / 4);
        values[i] = ((const __local acc_t*)piece)[box_row % 4 + (uint)down % 4];
        RedoUnlessFinite(out, originals, &values[i], own_row + down, column + part + (int)across);
      }
      StoreAcross(out, values, own_row, column + part + (int)box_column, C_WIDTH);
    }
  }
}
