// tile_loads.side.cl for A and for B.

#include "parts/schedule/work.cl"
#include "parts/vectors.cl"

#define A_OUTER TILE_M
#define B_OUTER TILE_N

// Offsets within a tile take one register each, unless a leading dimension is enormous.
#if WIDE_OFFSETS
typedef ulong offset_t;
#else
typedef uint offset_t;
#endif

#define SIDE(name) A_##name
#include "parts/tile_loads.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "parts/tile_loads.side.cl"
#undef SIDE

// Declares `work`, moves a and b to its first tiles, and declares the offsets of their loads.
#define START_TILE_LOADS                                      \
  START_WORK;                                                 \
  a += A_ROW_STEP * work.row + A_K_STEP * work.k_begin;       \
  b += B_COLUMN_STEP * work.column + B_K_STEP * work.k_begin; \
  A_Offsets a_offsets;                                        \
  B_Offsets b_offsets;                                        \
  A_FindOffsets(&a_offsets, lda, (int)m - work.row);          \
  B_FindOffsets(&b_offsets, ldb, (int)n - work.column)

// Fetches the next tiles into a_vectors and b_vectors. They must not reach past k.
#define FETCH_WHOLE_TILES()                    \
  do {                                         \
    A_Fetch(a_vectors, a, &a_offsets, TILE_K); \
    B_Fetch(b_vectors, b, &b_offsets, TILE_K); \
    a += A_K_STEP * TILE_K;                    \
    b += B_K_STEP * TILE_K;                    \
  } while (0)
