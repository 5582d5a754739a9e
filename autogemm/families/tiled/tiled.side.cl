// One input's way from global memory, through registers, to local memory and back to registers.
// In local memory a tile is always outer-major and of the accumulator's type.

typedef VECTOR_OF(acc_t, SIDE(FRAGMENT_BYTES)) SIDE(Fragment);

enum {
  // A work-item's rows (or columns) come in runs that are one read each. Neighbouring work-items
  // take neighbouring runs, so that their reads fall on different banks.
  SIDE(RUN) = SIDE(FRAGMENT_BYTES) / ACC_SIZE,
  SIDE(RUN_STEP) = SIDE(OUTER) / SIDE(PER_THREAD) * SIDE(RUN),
  SIDE(PITCH) = SIDE(OUTER) + (SIDE(K_MAJOR) ? PADDING * 16 / ACC_SIZE : 0)
};

// Where in the tile element i of the work-item at `position` lies.
ALWAYS_INLINE int SIDE(Place)(const int position, const int i) {
  return i / SIDE(RUN) * SIDE(RUN_STEP) + position * SIDE(RUN) + i % SIDE(RUN);
}

ALWAYS_INLINE void SIDE(Stash)(__local acc_t* buffer, const SIDE(Vector) * vectors) {
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!SIDE(Loads)(load)) continue;
    __local acc_t* first = buffer + SIDE(KOf)(load) * SIDE(PITCH) + SIDE(OuterOf)(load);
#if !SIDE(K_MAJOR) && INPUT_SIZE == ACC_SIZE
    SIDE(Vector) vector = vectors[load];
    UNROLL
    for (int i = 0; i < SIDE(WIDTH); ++i) {
      APPEND_WIDE(vector, i, ConjugateIf(SIDE(CONJUGATE), ELEMENT_AT(vector, i)));
    }
    *(__local BITS(SIDE(BYTES))*)first = vector.bits;
#else
    UNROLL
    for (int i = 0; i < SIDE(WIDTH); ++i) {
      first[i * (SIDE(K_MAJOR) ? SIDE(PITCH) : 1)] =
          ConjugateIf(SIDE(CONJUGATE), InputToAcc(INPUT_AT(vectors[load], i)));
    }
#endif
  }
}

// `first` is the work-item's first element at depth 0.
ALWAYS_INLINE void SIDE(Read)(acc_t* values, const __local acc_t* first, const int depth) {
  UNROLL
  for (int run = 0; run < SIDE(PER_THREAD) / SIDE(RUN); ++run) {
    SIDE(Fragment) fragment;
    fragment.bits = *(const __local BITS(SIDE(FRAGMENT_BYTES))*)(first + depth * SIDE(PITCH) +
                                                                 run * SIDE(RUN_STEP));
    UNROLL
    for (int i = 0; i < SIDE(RUN); ++i) values[run * SIDE(RUN) + i] = ELEMENT_AT(fragment, i);
  }
}
