// Puts one input's vectors into its lines of local memory. An outer-major input is turned on the
// way, one element at a time.

ALWAYS_INLINE void SIDE(Stash)(__local uchar* lines, const SIDE(Vector) * vectors) {
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!SIDE(Loads)(load)) continue;
    __local uchar* first = lines + SIDE(OuterOf)(load) * PITCH + SIDE(KOf)(load) * INPUT_SIZE;
#if SIDE(K_MAJOR)
    *(__local BITS(SIDE(BYTES))*)first = vectors[load].bits;
#else
    UNROLL
    for (int i = 0; i < SIDE(WIDTH); ++i) {
      *(__local input_t*)(first + i * PITCH) = INPUT_AT(vectors[load], i);
    }
#endif
  }
}
