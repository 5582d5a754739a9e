// The tile for a wide input whose lines lie side by side: vectors run across lines, and each step
// of k adds an outer product.

#include "families/streamed/sides.cl"

#define TILE_LINES (TILE_WIDE * VECTOR_ELEMENTS)

// `vectors` and `is_partial` are constants at each call.
ALWAYS_INLINE void MultiplyVectors(const Tile* tile, const int first_line, const int vectors,
                                   const int is_partial) {
  vector_t sums[TILE_SUMS];
  UNROLL
  for (int i = 0; i < TILE_SUMS; ++i) sums[i] = ZERO_VECTOR;
  const __global wide_t* wide = tile->wide + first_line * PARTS;
  const __local lane_t* narrow = (const __local lane_t*)tile->narrow;
  NO_UNROLL
  for (int step = 0; step < tile->depth; ++step, wide += tile->wide_ld, narrow += PARTS) {
    vector_t x[TILE_WIDE];
    UNROLL
    for (int i = 0; i < TILE_WIDE; ++i) {
      if (i >= vectors) continue;
      x[i] = is_partial ? ReadFirstWide(wide, (tile->wide_lines - first_line) * PARTS)
                        : ReadWide(wide + i * LANES);
      if (PREFETCHES && i * LANES * sizeof(wide_t) % CACHE_LINE == 0) {
        PREFETCH(wide + i * LANES + tile->ahead);
      }
    }
    UNROLL
    for (int j = 0; j < TILE_NARROW * PARTS; ++j) {
      const lane_t y = narrow[j / PARTS * tile->narrow_ld * LANES + j % PARTS];
      UNROLL
      for (int i = 0; i < TILE_WIDE; ++i) {
        vector_t* sum = SUMS_AT(i, j / PARTS) + j % PARTS;
        if (i < vectors) *sum = x[i] * y + *sum;
      }
    }
  }
  UNROLL
  for (int j = 0; j < TILE_NARROW; ++j) {
    __local acc_vector_t* totals =
        (__local acc_vector_t*)(tile->totals + j * tile->totals_ld + first_line);
    UNROLL
    for (int i = 0; i < TILE_WIDE; ++i) {
      if (i < vectors) totals[i] += JOIN_SIDES(SUMS_AT(i, j));
    }
  }
}

ALWAYS_INLINE void MultiplyTile(const Tile* tile) {
  if (tile->wide_lines >= TILE_LINES) {
    MultiplyVectors(tile, 0, TILE_WIDE, 0);
    return;
  }
  int line = 0;
  NO_UNROLL
  for (; TILE_WIDE > 1 && line + VECTOR_ELEMENTS <= tile->wide_lines; line += VECTOR_ELEMENTS) {
    MultiplyVectors(tile, line, 1, 0);
  }
  if (line < tile->wide_lines) MultiplyVectors(tile, line, 1, 1);
}
