// The micro-kernel: a tile of sums in registers, from a packed panel of A and a panel of B.

#include "families/packed/lookahead.cl"
#include "families/packed/pack.cl"

#if PACK_B
typedef const __local lane_t* panel_t;
#else
typedef const __global lane_t* panel_t;
#endif

// The sums of a tile: for each column and each vector, one for each part of B's elements.
#define TILE_SUMS (TILE_COLUMNS * TILE_VECTORS * PARTS)
#define SUMS_AT(column, v) (sums + ((column)*TILE_VECTORS + (v)) * PARTS)

#if BYTE_DOTS
#define ADD_PRODUCT(a, b, sum) AddDotProducts(a, (vector_t)(b), sum)
#else
#define ADD_PRODUCT(a, b, sum) ((a) * (b) + (sum))
#endif

// The operands of a tile, and what to prefetch meanwhile.
typedef struct {
  const __local vector_t* a;
  panel_t b;
  long ldb;
  int steps;
  int rows;
  int columns;
  Lookahead next_a;
  Lookahead next_b;
  int a_rate;  // Lines to prefetch for each STRETCH steps.
  int b_rate;
} Tile;

// One step of k.
ALWAYS_INLINE void AddOuterProduct(vector_t* sums, const __local vector_t* a, panel_t b,
                                   const long* b_offsets, const int vectors, const int width) {
  UNROLL
  for (int column = 0; column < TILE_COLUMNS; ++column) {
    UNROLL
    for (int part = 0; part < PARTS; ++part) {
      UNROLL
      for (int v = 0; v < TILE_VECTORS; ++v) {
        if (column >= width || v >= vectors) continue;
        SUMS_AT(column, v)
        [part] = ADD_PRODUCT(a[v], b[b_offsets[column] + part], SUMS_AT(column, v)[part]);
      }
    }
  }
}

// `vectors`, `width` and `unroll` are constants at each call. Columns from `columns` to `width`
// repeat the last one, so that nothing outside B is read.
ALWAYS_INLINE void AddProducts(vector_t* sums, Tile* tile, const int columns, const int vectors,
                               const int width, const int unroll) {
  long b_offsets[TILE_COLUMNS];
  UNROLL
  for (int column = 0; column < TILE_COLUMNS; ++column) {
    const int source = PACK_B && !B_K_MAJOR ? column : LESSER(column, columns - 1);
    b_offsets[column] = source * (B_K_MAJOR ? tile->ldb : (long)PARTS);
  }
  const long b_step = B_K_MAJOR ? (long)PARTS : tile->ldb;
  const __local vector_t* a = tile->a;
  panel_t b = tile->b;
  int left = tile->steps;
  NO_UNROLL
  while (left >= unroll) {
    Advance(&tile->next_a, tile->a_rate);
    Advance(&tile->next_b, tile->b_rate);
    const int steps = LESSER(left, STRETCH) / unroll * unroll;
    left -= steps;
    const __local vector_t* end = a + steps * TILE_VECTORS;
    NO_UNROLL
    do {
      UNROLL
      for (int step = 0; step < K_UNROLL; ++step) {
        if (step >= unroll) continue;
        AddOuterProduct(sums, a, b, b_offsets, vectors, width);
        a += TILE_VECTORS;
        b += b_step;
      }
    } while (a != end);
  }
  NO_UNROLL
  for (; unroll > 1 && left > 0; --left, a += TILE_VECTORS, b += b_step) {
    AddOuterProduct(sums, a, b, b_offsets, vectors, width);
  }
}

// Tiles at the edges get loops of their own, with fewer vectors or half the columns. Those are not
// unrolled, which keeps the program quick to compile.
#define HALF_COLUMNS ((TILE_COLUMNS + 1) / 2)

ALWAYS_INLINE void AddEdgeProducts(vector_t* sums, Tile* tile, const int vectors) {
  if (tile->columns > HALF_COLUMNS) {
    AddProducts(sums, tile, tile->columns, vectors, TILE_COLUMNS, 1);
  } else {
    AddProducts(sums, tile, tile->columns, vectors, HALF_COLUMNS, 1);
  }
}

ALWAYS_INLINE void MultiplyEdgeTile(vector_t* sums, Tile* tile) {
#if TILE_VECTORS > 3
  if (tile->rows > 3 * VECTOR_ELEMENTS) {
    AddEdgeProducts(sums, tile, 4);
    return;
  }
#endif
#if TILE_VECTORS > 2
  if (tile->rows > 2 * VECTOR_ELEMENTS) {
    AddEdgeProducts(sums, tile, 3);
    return;
  }
#endif
#if TILE_VECTORS > 1
  if (tile->rows > VECTOR_ELEMENTS) {
    AddEdgeProducts(sums, tile, 2);
    return;
  }
#endif
  AddEdgeProducts(sums, tile, 1);
}

ALWAYS_INLINE void MultiplyTile(vector_t* sums, Tile* tile) {
  if (tile->rows > TILE_ROWS - VECTOR_ELEMENTS && tile->columns == TILE_COLUMNS) {
    AddProducts(sums, tile, TILE_COLUMNS, TILE_VECTORS, TILE_COLUMNS, K_UNROLL);
  } else {
    MultiplyEdgeTile(sums, tile);
  }
}
