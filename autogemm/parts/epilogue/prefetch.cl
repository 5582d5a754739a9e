// For NVIDIA's GPUs, where a tile that is nearly alone on its compute unit has little else to hide
// the reading of C behind.

#include "isa/ptx/warp.cl"
#include "parts/epilogue/store_vectors.cl"

// Fetches into the cache what a non-zero beta will read of TILE_M rows by `columns`. The caller is
// number `id` of `callers`.
ALWAYS_INLINE void PrefetchOutput(const Output* out, const int row, const int column,
                                  const uint columns, const uint id, const uint callers) {
  const uint line = 128 / OUTPUT_SIZE;
  NO_UNROLL
  for (uint i = id; i < (TILE_M + line - 1) / line * columns; i += callers) {
    const int own_row = row + (int)(i / columns * line);
    const int own_column = column + (int)(i % columns);
    if (own_row < out->m && own_column < out->n) {
      PREFETCH_INTO_L2(OldVector(out, own_row, own_column));
    }
  }
}
