// From a tile of sums to C.

#include "families/packed/tile.cl"
#include "parts/cpu/update.cl"

#if CONVERTS_SUMS
#define TILE_VECTOR(column, v) JOIN(as_uint, LANES)(*SUMS_AT(column, v))
#else
#define TILE_VECTOR(column, v) JoinParts(SUMS_AT(column, v), A_CONJUGATE, B_CONJUGATE)
#endif

ALWAYS_INLINE void PrefetchTile(const __global output_t* matrix, const long ld, const int row,
                                const int column, const int columns) {
  const __global output_t* start = matrix + row + ld * column;
  NO_UNROLL
  for (int j = 0; j < columns; ++j, start += ld) {
    UNROLL
    for (int i = 0; i < TILE_ROWS; i += CACHE_LINE / OUTPUT_SIZE) PREFETCH(start + i);
    PREFETCH(start + TILE_ROWS - 1);
  }
}

#if OUTPUT_IS_ACC
// The common case, straight from registers: a whole tile, real scalars and no epilogue.
ALWAYS_INLINE void StorePlainTile(const vector_t* sums, const Update* update, const int row,
                                  const int first_column, const real_t alpha, const real_t beta,
                                  const int reads_c) {
  __global output_t* target = update->c + row + update->ldc * first_column;
  UNROLL
  for (int column = 0; column < TILE_COLUMNS; ++column, target += update->ldc) {
    const __global output_t* old = OLD_AT(&update->epilogue, target, row, first_column + column);
    UNROLL
    for (int v = 0; v < TILE_VECTORS; ++v) {
      acc_vector_t x = TILE_VECTOR(column, v) * alpha;
      if (reads_c) x = ReadOutput(old + v * VECTOR_ELEMENTS, VECTOR_ELEMENTS) * beta + x;
      WriteOutput(x, target + v * VECTOR_ELEMENTS, VECTOR_ELEMENTS);
    }
  }
}

ALWAYS_INLINE real_t RealPart(const acc_t x) {
#if IS_COMPLEX
  return x.x;
#else
  return x;
#endif
}

ALWAYS_INLINE int IsPlain(const Update* update) {
#if IS_COMPLEX
  return update->alpha.y == (real_t)0 && update->beta.y == (real_t)0;
#else
  return !ROW_SCALES && !COLUMN_SCALES && !(HAS_EPILOGUE && update->is_last);
#endif
}
#endif

ALWAYS_INLINE void StoreTile(const Update* update, const vector_t* sums, const int row,
                             const int column, const int rows, const int columns) {
#if OUTPUT_IS_ACC
  if (rows == TILE_ROWS && columns == TILE_COLUMNS && IsPlain(update)) {
    const real_t alpha = RealPart(update->alpha);
    if (IsZero(update->beta)) {
      StorePlainTile(sums, update, row, column, alpha, (real_t)0, 0);
    } else {
      StorePlainTile(sums, update, row, column, alpha, RealPart(update->beta), 1);
    }
    return;
  }
#endif
  // Through memory, so that one copy of the general code serves every vector.
  acc_vector_t tile[TILE_COLUMNS * TILE_VECTORS];
  UNROLL
  for (int i = 0; i < TILE_COLUMNS * TILE_VECTORS; ++i) {
    tile[i] = TILE_VECTOR(i / TILE_VECTORS, i % TILE_VECTORS);
  }
  NO_UNROLL
  for (int j = 0; j < columns; ++j) {
    const acc_vector_t* sum = tile + j * TILE_VECTORS;
    NO_UNROLL
    for (int i = 0; i < rows; i += VECTOR_ELEMENTS) {
      UpdateVector(update, *sum++, row + i, column + j, rows - i);
    }
  }
}
