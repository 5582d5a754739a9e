// In the place of pack.cl's functions, for a processor with a dot product of bytes. The layouts are
// the same, but a lane holds four neighbours along k, and so a step of k is four elements deep.
// Lanes are floats only in name: nothing but the instruction computes with them.
//
// DOT_BIAS is added to B's bytes for an instruction that wants them unsigned. What that adds to a
// row's sums is the same in every column, and is kept as a further step after each panel of A.

#if defined(__aarch64__)
#include "isa/arm/dot.cl"
#else
#include "isa/x86/dot.cl"
#endif

#define AS_WORDS(width, x) JOIN(as_uint, width)(x)
#define AS_LANES(width, x) JOIN(as_float, width)(x)

// The first `count` of four bytes, and zeros.
ALWAYS_INLINE uint ReadWord(const __global char* source, const long distance, const int count) {
  uint word = 0;
  UNROLL
  for (int i = 0; i < 4; ++i) word |= i < count ? (uint)(uchar)source[i * distance] << 8 * i : 0;
  return word;
}

// `width` words, from as many bytes of four runs.
#define WIDENED(width, source) CONVERT(uint, width, LOAD(uchar, width, source))
#define INTERLEAVED(width, source, ld)                             \
  (WIDENED(width, source) | WIDENED(width, (source) + (ld)) << 8 | \
   WIDENED(width, (source) + 2 * (ld)) << 16 | WIDENED(width, (source) + 3 * (ld)) << 24)

// A step of `lanes` rows or columns, at an edge.
ALWAYS_INLINE void PackEdge(__local lane_t* target, const __global char* source, const long ld,
                            const int lanes, const int count, const uint bias) {
  NO_UNROLL
  for (int i = 0; i < lanes; ++i) target[i] = as_float(ReadWord(source + i, ld, count) ^ bias);
}

#define A_PANEL(depth) ((STEPS(depth) + 1) * TILE_VECTORS)

ALWAYS_INLINE void PackRows(__local vector_t* packed, const __global char* a, const long lda,
                            const int rows, const int depth) {
#if A_K_MAJOR
  NO_UNROLL
  for (int row = 0; row < rows; row += STRIP_RUNS) {
    __local lane_t* target =
        (__local lane_t*)(packed + row / TILE_ROWS * A_PANEL(depth)) + row % TILE_ROWS;
    const __global char* run[STRIP_RUNS];
    UNROLL
    for (int i = 0; i < STRIP_RUNS; ++i) run[i] = a + lda * LESSER(row + i, rows - 1);
    int at = 0;
    NO_UNROLL
    for (; at + 16 <= depth; at += 16) {
      pieces_t pieces[4];
      UNROLL
      for (int i = 0; i < 4; ++i) {
        pieces[i] = (pieces_t)(LOAD(float, 4, run[i] + at), LOAD(float, 4, run[i + 4] + at));
      }
      TransposePieces(pieces);
      UNROLL
      for (int i = 0; i < 4; ++i, target += TILE_LANES) *(__local pieces_t*)target = pieces[i];
    }
    NO_UNROLL
    for (; at < depth; at += 4, target += TILE_LANES) {
      NO_UNROLL
      for (int i = 0; i < STRIP_RUNS; ++i) {
        target[i] = as_float(ReadWord(a + lda * LESSER(row + i, rows - 1) + at, 1, depth - at));
      }
    }
  }
#else
  NO_UNROLL
  for (int at = 0; at < depth; at += 4, a += 4 * lda, packed += TILE_VECTORS) {
    __local vector_t* target = packed;
    NO_UNROLL
    for (int row = 0; row < rows; row += TILE_ROWS, target += A_PANEL(depth)) {
      const int lanes = LESSER(rows - row, TILE_ROWS);
      int v = 0;
      NO_UNROLL
      for (; at + 4 <= depth && v < lanes / LANES; ++v) {
        target[v] = AS_LANES(LANES, INTERLEAVED(LANES, a + row + v * LANES, lda));
      }
      PackEdge((__local lane_t*)(target + v), a + row + v * LANES, lda, lanes - v * LANES,
               depth - at, 0);
    }
  }
#endif
}

ALWAYS_INLINE void PackA(__local vector_t* packed, const __global char* a, const long lda,
                         const int rows, const int depth) {
  PackRows(packed, a, lda, rows, depth);
  NO_UNROLL
  for (int row = 0; DOT_BIAS != 0 && row < rows; row += TILE_ROWS) {
    vector_t excess[TILE_VECTORS];
    UNROLL
    for (int v = 0; v < TILE_VECTORS; ++v) excess[v] = ZERO_VECTOR;
    NO_UNROLL
    for (int step = 0; step < STEPS(depth); ++step) {
      UNROLL
      for (int v = 0; v < TILE_VECTORS; ++v) {
        excess[v] = AddDotProducts(*packed++, (vector_t)(as_float(DOT_BIAS)), excess[v]);
      }
    }
    UNROLL
    for (int v = 0; v < TILE_VECTORS; ++v) *packed++ = excess[v];
  }
}

ALWAYS_INLINE void RemoveExcess(vector_t* sums, const __local vector_t* excess) {
  UNROLL
  for (int i = 0; i < TILE_COLUMNS * TILE_VECTORS; ++i) {
    if (DOT_BIAS == 0) continue;
    sums[i] = AS_LANES(LANES, AS_WORDS(LANES, sums[i]) - AS_WORDS(LANES, excess[i % TILE_VECTORS]));
  }
}

ALWAYS_INLINE void PackB(__local lane_t* packed, const __global char* b, const long ldb,
                         const int columns, const int depth) {
#if B_K_MAJOR
  NO_UNROLL
  for (int column = 0; column < columns; ++column, b += ldb) {
    __local lane_t* target = packed + column * PACKED_LDB(STEPS(depth));
    int at = 0;
    NO_UNROLL
    for (; at + 4 * LANES <= depth; at += 4 * LANES, target += LANES) {
      *(__local vector_t*)target = AS_LANES(LANES, LOAD(uint, LANES, b + at) ^ DOT_BIAS);
    }
    NO_UNROLL
    for (; at < depth; at += 4) *target++ = as_float(ReadWord(b + at, 1, depth - at) ^ DOT_BIAS);
  }
#else
  NO_UNROLL
  for (int at = 0; at < depth; at += 4, b += 4 * ldb, packed += TILE_COLUMNS) {
    __local lane_t* target = packed;
    int column = 0;
    NO_UNROLL
    for (; at + 4 <= depth && column + PANEL_LANES <= columns; column += TILE_COLUMNS) {
      STORE(__local, uint, PANEL_LANES, INTERLEAVED(PANEL_LANES, b + column, ldb) ^ DOT_BIAS,
            target);
      target += PACKED_B_PANEL(STEPS(depth));
    }
    NO_UNROLL
    for (; column < columns; column += TILE_COLUMNS, target += PACKED_B_PANEL(STEPS(depth))) {
      PackEdge(target, b + column, ldb, LESSER(columns - column, TILE_COLUMNS), depth - at,
               DOT_BIAS);
    }
  }
#endif
}
