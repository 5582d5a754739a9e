// The tile for a wide input whose lines run along k: vectors run along k too, and are summed across
// at the end.

#include "families/streamed/sides.cl"

#define TILE_LINES TILE_WIDE

// The lane `part` of each element of y, in all of that element's lanes.
ALWAYS_INLINE vector_t SpreadPart(const vector_t y, const int part) {
  vector_t spread = y;
#if IS_COMPLEX
  if (part == 0) spread.odd = y.even;
  if (part == 1) spread.even = y.odd;
#endif
  return spread;
}

ALWAYS_INLINE acc_t SumAcross(const acc_vector_t x) {
#if LANES == 16
  const JOIN(REAL, 8) eight = x.lo + x.hi;
#elif LANES == 8
  const acc_vector_t eight = x;
#endif
#if LANES >= 8
  const JOIN(REAL, 4) four = eight.lo + eight.hi;
#elif LANES == 4
  const acc_vector_t four = x;
#endif
#if LANES >= 4
  const JOIN(REAL, 2) two = four.lo + four.hi;
#else
  const acc_vector_t two = x;
#endif
#if IS_COMPLEX
  return two;
#else
  return two.x + two.y;
#endif
}

ALWAYS_INLINE void AddProducts(vector_t* sums, const vector_t* x, const __local vector_t* narrow,
                               const long narrow_ld) {
  UNROLL
  for (int j = 0; j < TILE_NARROW; ++j) {
    UNROLL
    for (int part = 0; part < PARTS; ++part) {
      const vector_t y = SpreadPart(narrow[j * narrow_ld], part);
      UNROLL
      for (int i = 0; i < TILE_WIDE; ++i) SUMS_AT(i, j)[part] = x[i] * y + SUMS_AT(i, j)[part];
    }
  }
}

#if WEIGHTS_ARE_BLOCKS
#define QUARTER_RUNS LESSER(BLOCK_RUNS, 4)

ALWAYS_INLINE void AddPass(vector_t* sums, const Tile* tile, const __global wide_t** line) {
  const __local vector_t* narrow = tile->narrow;
  const long bytes = WEIGHTS_TO_ELEMENTS(tile->depth);
  NO_UNROLL
  for (long at = 0; at < bytes; at += BLOCK_BYTES, narrow += BLOCK_RUNS * RUN_VECTORS) {
    OpenBlock blocks[TILE_WIDE];
    UNROLL
    for (int i = 0; i < TILE_WIDE; ++i) {
      Open(blocks + i, line[i] + at);
      UNROLL
      for (int byte = 0; byte < BLOCK_BYTES; byte += CACHE_LINE) {
        if (PREFETCHES) PREFETCH(line[i] + (at + byte + tile->ahead));
      }
    }
    // Rolled, so that the parts' scales stay in memory, from where a load spreads them for free.
    NO_UNROLL
    for (uint quarter = 0; quarter < BLOCK_RUNS / QUARTER_RUNS; ++quarter) {
      UNROLL
      for (int v = 0; v < QUARTER_RUNS * RUN_VECTORS; ++v) {
        const uint run = RUN_OF_QUARTER(quarter, (uint)(v % QUARTER_RUNS));
        vector_t x[TILE_WIDE];
        UNROLL
        for (int i = 0; i < TILE_WIDE; ++i)
          x[i] = DecodeVector(line[i] + at, blocks + i, run, v / QUARTER_RUNS);
        AddProducts(sums, x, narrow + run * RUN_VECTORS + v / QUARTER_RUNS, tile->narrow_ld);
      }
    }
  }
}
#else
ALWAYS_INLINE void AddPass(vector_t* sums, const Tile* tile, const __global wide_t** line) {
  const long lanes = tile->depth * PARTS;
  const __local vector_t* narrow = tile->narrow;
  vector_t x[TILE_WIDE];
  long at = 0;
  NO_UNROLL
  for (; at + LANES <= lanes; at += LANES, ++narrow) {
    UNROLL
    for (int i = 0; i < TILE_WIDE; ++i) {
      x[i] = ReadWide(line[i] + at);
      if (PREFETCHES) PREFETCH(line[i] + (at + tile->ahead));
    }
    AddProducts(sums, x, narrow, tile->narrow_ld);
  }
  if (at < lanes) {
    UNROLL
    for (int i = 0; i < TILE_WIDE; ++i) x[i] = ReadFirstWide(line[i] + at, (int)(lanes - at));
    AddProducts(sums, x, narrow, tile->narrow_ld);
  }
}
#endif

ALWAYS_INLINE void MultiplyTile(const Tile* tile) {
  vector_t sums[TILE_SUMS];
  UNROLL
  for (int i = 0; i < TILE_SUMS; ++i) sums[i] = ZERO_VECTOR;
  // Lines past the last repeat it; their sums are never stored.
  const __global wide_t* line[TILE_WIDE];
  UNROLL
  for (int i = 0; i < TILE_WIDE; ++i) {
    line[i] = tile->wide + tile->wide_ld * LESSER(i, tile->wide_lines - 1);
  }
  AddPass(sums, tile, line);
  UNROLL
  for (int j = 0; j < TILE_NARROW; ++j) {
    UNROLL
    for (int i = 0; i < TILE_WIDE; ++i) {
      tile->totals[j * tile->totals_ld + i] += SumAcross(JOIN_SIDES(SUMS_AT(i, j)));
    }
  }
}
