// Copies blocks of A and B into local memory, converted, in the order that tile.cl reads them.
// Pointers to A and B count lanes here, and so do leading dimensions.

#include "parts/cpu/vectors.cl"

#define TILE_LANES (TILE_VECTORS * LANES)
#define TILE_ROWS (TILE_VECTORS * VECTOR_ELEMENTS)

// Few enough runs of an input for the hardware to follow each, and enough to write whole lines.
#define RUNS_PER_PASS 8

// B keeps its orientation. PACKED_LDB is its leading dimension in local memory, and PACKED_B_PANEL
// the distance between panels of TILE_COLUMNS columns.
#if B_K_MAJOR
#define PACKED_LDB(steps) (((steps)*PARTS + LANES - 1) / LANES * LANES)
#define PACKED_B_PANEL(steps) (TILE_COLUMNS * PACKED_LDB(steps))
#else
// A panel's rows are copied as vectors of PANEL_LANES, which may run over into the next row. The
// line that is left for the last to run into also keeps panels from sharing cache sets.
#define PACKED_LDB(steps) (TILE_COLUMNS * PARTS)
#define PACKED_B_PANEL(steps) (TILE_COLUMNS * PARTS * (steps) + CACHE_LINE / REAL_SIZE)
#endif

#if A_K_MAJOR
#include "parts/cpu/transpose.cl"
#endif

#if BYTE_DOTS
#define STEPS(depth) (((depth) + 3) / 4)
#include "families/packed/pack_bytes.cl"
#else
#define STEPS(depth) (depth)

// A becomes panels of TILE_ROWS rows, each `depth` steps of TILE_VECTORS vectors.
#if A_K_MAJOR

ALWAYS_INLINE void PackA(__local vector_t* packed, const __global stored_t* a, const long lda,
                         const int rows, const int depth) {
  const int padded_rows = (rows + VECTOR_ELEMENTS - 1) / VECTOR_ELEMENTS * VECTOR_ELEMENTS;
  NO_UNROLL
  for (int row = 0; row < padded_rows; row += STRIP_RUNS) {
    __local lane_t* panel = (__local lane_t*)(packed + row / TILE_ROWS * TILE_VECTORS * depth);
    TransposeStrip(panel + row % TILE_ROWS * PARTS, TILE_LANES, a, lda, row, rows, depth);
  }
}

#else

ALWAYS_INLINE void PackA(__local vector_t* packed, const __global stored_t* a, const long lda,
                         const int rows, const int depth) {
  NO_UNROLL
  for (int first = 0; first < depth; first += RUNS_PER_PASS) {
    const int steps = LESSER(depth - first, RUNS_PER_PASS);
    NO_UNROLL
    for (int row = 0; row < rows; row += TILE_ROWS) {
      __local vector_t* target = packed + (row / TILE_ROWS * depth + first) * TILE_VECTORS;
      const __global stored_t* source = a + first * lda + row * PARTS;
      NO_UNROLL
      for (int step = 0; step < steps; ++step, target += TILE_VECTORS, source += lda) {
        if (row + TILE_ROWS <= rows) {
          UNROLL
          for (int v = 0; v < TILE_VECTORS; ++v) target[v] = ReadVector(source + v * LANES);
        } else {
          PackRun(target, source, (rows - row) * PARTS);
        }
      }
    }
  }
}

#endif

#if PACK_B && B_K_MAJOR

ALWAYS_INLINE void PackB(__local lane_t* packed, const __global stored_t* b, const long ldb,
                         const int columns, const int depth) {
  NO_UNROLL
  for (int column = 0; column < columns; ++column) {
    PackRun((__local vector_t*)(packed + column * PACKED_LDB(depth)), b + column * ldb,
            depth * PARTS);
  }
}

#elif PACK_B

typedef JOIN(LANE, PANEL_LANES) panel_row_t;

ALWAYS_INLINE panel_row_t ReadPanelRow(const __global stored_t* source) {
  RETURN_LANES(PANEL_LANES, source);
}

ALWAYS_INLINE void PackB(__local lane_t* packed, const __global stored_t* b, const long ldb,
                         const int columns, const int depth) {
  const int lanes = columns * PARTS;
  NO_UNROLL
  for (int first = 0; first < depth; first += RUNS_PER_PASS) {
    const int steps = LESSER(depth - first, RUNS_PER_PASS);
    __local lane_t* panel = packed + first * PACKED_LDB(depth);
    NO_UNROLL
    for (int at = 0; at < lanes; at += PACKED_LDB(depth), panel += PACKED_B_PANEL(depth)) {
      const __global stored_t* source = b + first * ldb + at;
      __local lane_t* target = panel;
      if (steps == RUNS_PER_PASS && at + PANEL_LANES <= lanes) {
        UNROLL
        for (int step = 0; step < RUNS_PER_PASS; ++step, source += ldb) {
          STORE(__local, LANE, PANEL_LANES, ReadPanelRow(source),
                target + step * PACKED_LDB(depth));
        }
        continue;
      }
      NO_UNROLL
      for (int step = 0; step < steps; ++step, source += ldb, target += PACKED_LDB(depth)) {
        UNROLL
        for (int lane = 0; lane < TILE_COLUMNS * PARTS; ++lane) {
          target[lane] = ToLane(source[LESSER(lane, lanes - at - 1)]);
        }
      }
    }
  }
}

#endif
#endif
