// How a consumer warp stores its 16 columns of a tile. Sums pass through the warp's own SLOTS boxes
// of local memory, so warps never wait for each other. Sum i of a lane lies at ROW_OF_SUM(i) and
// COLUMN_OF_SUM(i).

#include "families/hopper/pipeline.cl"

#define ROW_OF_SUM(i) ((i) / 4 * 8 + (int)Lane() % 4 * 2 + (i) % 2)
#define COLUMN_OF_SUM(i) ((i) / 2 % 2 * 8 + (int)Lane() / 4)
#define SLOT_BYTES (16 * BOX_ROW_BYTES)

// A box of 32-bit values holds 32 rows of C, which are 16 sums of each lane.
#define BOX_SUMS 16
#define LANE_VECTORS (BOX_SUMS * OUTPUT_SIZE / C_BYTES)
#define STORE_BATCH LESSER(LANE_VECTORS, C_BYTES < 16 ? 8 : 4)
#include "parts/epilogue/store_vectors.cl"

typedef VECTOR_OF(acc_t, 8) SumPair;

// Where sums i and i + 1 of this lane lie in a box of 32-bit values.
ALWAYS_INLINE __local uint2* PairInBox(__local uchar* box, const int i) {
  const uint row = (uint)ROW_OF_SUM(i);
  return (__local uint2*)(box + SWIZZLED((uint)COLUMN_OF_SUM(i), row / 4) + row % 4 * 4);
}

// `values` are the box's `count` sums from `first` on.
ALWAYS_INLINE void StageWords(__local uchar* box, const int first, const int count,
                              const acc_t* values) {
  UNROLL
  for (int i = 0; i < count; i += 2) {
    SumPair pair;
    pair.at[0] = values[i];
    pair.at[1] = values[i + 1];
    *PairInBox(box, first + i) = pair.bits;
  }
}

// Fetches what a non-zero beta will read while the tile is multiplied. With a loop like that of
// mma.cl, ptxas takes the main loop out of uniform registers, and FP8's grows by a third.
ALWAYS_INLINE void PrefetchOutput(const Output* out, const int row, const int column) {
  const int own_column = column + (int)Lane() % 16;
  const int line = 128 / OUTPUT_SIZE;
  for (int own_row = row + (int)Lane() / 16 * line;
       own_row < min(row + TILE_M, out->m) && own_column < out->n; own_row += 2 * line) {
    PREFETCH_INTO_L2(OldVector(out, own_row, own_column));
  }
}
