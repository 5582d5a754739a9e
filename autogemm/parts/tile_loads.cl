// tile_loads.side.cl for A and for B.

#include "parts/vectors.cl"
#include "parts/work.cl"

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
