// How the work-items of a group share the loading of one input's tile, in vectors along whichever
// dimension is contiguous. "Outer" is m for A and n for B.
//
// Expects THREADS, TILE_K, WIDEST_PERIODIC_LOAD (in bytes; wider ones each keep an offset) and, for
// the side, OUTER (the tile's extent), K_MAJOR, BYTES (of a vector) and SPAN (how many neighbouring
// work-items load along k, if it is k-major).

typedef VECTOR_OF(input_t, SIDE(BYTES)) SIDE(Vector);

enum {
  SIDE(WIDTH) = SIDE(BYTES) / INPUT_SIZE,
  SIDE(VECTORS) = SIDE(OUTER) * TILE_K / SIDE(WIDTH),
  SIDE(LOADS) = (SIDE(VECTORS) + THREADS - 1) / THREADS,
  // The vectors that pass over every row or column once.
  SIDE(SWEEP) = SIDE(K_MAJOR) ? SIDE(SPAN) * SIDE(OUTER) : SIDE(OUTER) / SIDE(WIDTH),
  // After so many loads, a work-item is back at its first row or column, further along k.
  SIDE(PERIOD) = SIDE(BYTES) > WIDEST_PERIODIC_LOAD ? SIDE(LOADS)
                 : THREADS % SIDE(SWEEP) == 0       ? 1
                 : SIDE(SWEEP) % THREADS == 0       ? SIDE(SWEEP) / THREADS
                                                    : SIDE(LOADS)
};

// Distances from the tile's first element. Later periods repeat the first, and take no registers.
typedef struct {
  offset_t of_load[SIDE(PERIOD)];
  offset_t of_period;
} SIDE(Offsets);

ALWAYS_INLINE uint SIDE(VectorIndex)(const int load) {
  return (uint)get_local_id(0) % THREADS + (uint)load * THREADS;
}

// Whether this work-item takes part in a load; only in the last may some not.
ALWAYS_INLINE int SIDE(Loads)(const int load) {
  return (load + 1) * THREADS <= SIDE(VECTORS) || SIDE(VectorIndex)(load) < SIDE(VECTORS);
}

// Where in the tile a load's first element lies.
ALWAYS_INLINE int SIDE(OuterOf)(const int load) {
  const uint index = SIDE(VectorIndex)(load);
#if SIDE(K_MAJOR)
  return (int)(index / SIDE(SPAN) % SIDE(OUTER));
#else
  return (int)(index % (SIDE(OUTER) / SIDE(WIDTH)) * SIDE(WIDTH));
#endif
}

ALWAYS_INLINE int SIDE(KOf)(const int load) {
  const uint index = SIDE(VectorIndex)(load);
#if SIDE(K_MAJOR)
  const uint sweep = index / (SIDE(SPAN) * SIDE(OUTER));
  return (int)((index % SIDE(SPAN) + sweep * SIDE(SPAN)) * SIDE(WIDTH));
#else
  return (int)(index / (SIDE(OUTER) / SIDE(WIDTH)));
#endif
}

// Past the matrix's edge a load repeats the last row or column, whose results are dropped, so the
// main loop needs no test for edges.
ALWAYS_INLINE void SIDE(FindOffsets)(SIDE(Offsets) * offsets, const long ld, const int outer_left) {
  const int last = SIDE(K_MAJOR) ? outer_left - 1 : (outer_left - 1) & -SIDE(WIDTH);
  UNROLL
  for (int load = 0; load < SIDE(PERIOD); ++load) {
    const offset_t outer = (offset_t)min(SIDE(OuterOf)(load), last);
    const offset_t depth = (offset_t)SIDE(KOf)(load);
    offsets->of_load[load] =
        SIDE(K_MAJOR) ? outer * (offset_t)ld + depth : depth * (offset_t)ld + outer;
  }
  const offset_t period_depth = SIDE(PERIOD) * THREADS * SIDE(WIDTH) / SIDE(OUTER);
  offsets->of_period = SIDE(K_MAJOR) ? period_depth : period_depth * (offset_t)ld;
}

ALWAYS_INLINE const __global BITS(SIDE(BYTES)) *
    SIDE(SourceOf)(const __global input_t* tile, const SIDE(Offsets) * offsets, const int load) {
  return (const __global BITS(SIDE(BYTES))*)(tile + offsets->of_load[load % SIDE(PERIOD)] +
                                             (long)offsets->of_period * (load / SIDE(PERIOD)));
}

// Zeros stand in from `k_left` on; with TILE_K for it the test folds away.
ALWAYS_INLINE void SIDE(Fetch)(SIDE(Vector) * vectors, const __global input_t* restrict tile,
                               const SIDE(Offsets) * offsets, const int k_left) {
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    vectors[load].bits = (BITS(SIDE(BYTES)))(0);
    if (SIDE(Loads)(load) && (k_left == TILE_K || SIDE(KOf)(load) < k_left)) {
      vectors[load].bits = *SIDE(SourceOf)(tile, offsets, load);
    }
  }
}
