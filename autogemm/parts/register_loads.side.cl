// One input's share of a step: PER_THREAD rows (or columns) by THREAD_K steps of k, loaded straight
// into registers. Expects DEPTH_OF(step), the k of a work-item's step counted from its first.

#if SIDE(HOLDS_WEIGHTS)
typedef weight_t SIDE(Element);
#else
typedef input_t SIDE(Element);
#endif
typedef VECTOR_OF(SIDE(Element), SIDE(BYTES)) SIDE(Vector);

enum {
  SIDE(WIDTH) = SIDE(BYTES) / (int)sizeof(SIDE(Element)),
  // A vector covers RUN rows and DEPTH steps of k; one of the two is 1.
  SIDE(RUN) = SIDE(K_MAJOR) ? 1 : SIDE(WIDTH),
  SIDE(DEPTH) = SIDE(K_MAJOR) ? SIDE(WIDTH) : 1,
  SIDE(RUNS) = SIDE(PER_THREAD) / SIDE(RUN),
  SIDE(LOADS) = SIDE(RUNS) * THREAD_K / SIDE(DEPTH)
};

// Where in the tile element i of the work-item at `position` lies.
ALWAYS_INLINE int SIDE(Place)(const int position, const int i) {
  return (i / SIDE(RUN) * SIDE(THREADS) + position) * SIDE(RUN) + i % SIDE(RUN);
}

// Past the matrix's edge a run repeats the last one, whose results are dropped.
ALWAYS_INLINE void SIDE(FindOffsets)(long* offsets, const long ld, const int position,
                                     const int outer_left) {
  UNROLL
  for (int run = 0; run < SIDE(RUNS); ++run) {
    const int outer = min(SIDE(Place)(position, run * SIDE(RUN)), (outer_left - 1) & -SIDE(RUN));
    offsets[run] = (SIDE(K_MAJOR) ? ld : 1L) * outer;
  }
}

// `first` is at the work-item's first k of this step; zeros stand in from `k_left` beyond it.
ALWAYS_INLINE void SIDE(Fetch)(SIDE(Vector) * vectors,
                               const __global SIDE(Element) * restrict first, const long ld,
                               const long* offsets, const int k_left) {
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    const int depth = DEPTH_OF(load / SIDE(RUNS) * SIDE(DEPTH));
    vectors[load].bits = (BITS(SIDE(BYTES)))(0);
    if (depth < k_left) {
      const long offset = offsets[load % SIDE(RUNS)] + (SIDE(K_MAJOR) ? 1L : ld) * depth;
      vectors[load].bits = *(const __global BITS(SIDE(BYTES))*)(first + offset);
    }
  }
}

ALWAYS_INLINE acc_t SIDE(Value)(const SIDE(Vector) * vectors, const int i, const int step) {
  const int load = step / SIDE(DEPTH) * SIDE(RUNS) + i / SIDE(RUN);
  const int at = i % SIDE(RUN) + step % SIDE(DEPTH);
#if SIDE(HOLDS_WEIGHTS)
  return WeightToFloat(PACKED_AT(vectors[load], at, weight_t));
#else
  return ConjugateIf(SIDE(CONJUGATE), InputToAcc(INPUT_AT(vectors[load], at)));
#endif
}
