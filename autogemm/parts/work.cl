// Which tile of C, slice of k and item of the batch a work-group computes. TileFamily is the
// host's half. Expects TILE_M and TILE_N.

#include "parts/call.cl"

typedef struct {
  int row;  // Of the tile's first element.
  int column;
  int item;
  int part;  // Counts slices as well as items: the index of the output.
  int k_begin;
  int k_length;
} Work;

// Tiles are numbered down each column of a band of `band` tile rows, so that those in flight
// together share rows of A and columns of B in the cache.
ALWAYS_INLINE Work FindWork(const uint index, const int m, const int n, const int k,
                            const int slices, const int slice_k, const int band) {
  const uint tile_rows = ((uint)m + TILE_M - 1) / TILE_M;
  const uint tile_columns = ((uint)n + TILE_N - 1) / TILE_N;
  const uint part = index / (tile_rows * tile_columns);
  const uint tile = index - part * tile_rows * tile_columns;
  const uint band_start = tile / ((uint)band * tile_columns) * (uint)band;
  const uint in_band = tile - band_start * tile_columns;
  const uint band_rows = min((uint)band, tile_rows - band_start);

  Work work;
  work.row = (int)(band_start + in_band % band_rows) * TILE_M;
  work.column = (int)(in_band / band_rows) * TILE_N;
  work.part = (int)part;
  work.item = (int)(part / (uint)slices);
  work.k_begin = (work.part - work.item * slices) * slice_k;
  work.k_length = min(slice_k, k - work.k_begin);
  return work;
}

#define FIND_WORK(index) \
  FindWork((uint)(index), (int)m, (int)n, (int)k, (int)numbers.sd, (int)numbers.se, (int)numbers.sf)
