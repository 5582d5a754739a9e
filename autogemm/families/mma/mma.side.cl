// One input's way from global memory to local memory, where it keeps its orientation, and on to
// the fragments that mma.sync takes.

enum {
  SIDE(PITCH) = (SIDE(K_MAJOR) ? TILE_K : SIDE(OUTER)) + SIDE(PADDING) / INPUT_SIZE,
  SIDE(ELEMENTS) = (SIDE(K_MAJOR) ? SIDE(OUTER) : TILE_K) * SIDE(PITCH),
  SIDE(OCTETS) = SIDE(PER_WARP) / 8,
  SIDE(WORDS) = SIDE(OCTETS) * HALVES
};

ALWAYS_INLINE int SIDE(Index)(const int outer, const int depth) {
  return SIDE(K_MAJOR) ? outer * SIDE(PITCH) + depth : depth * SIDE(PITCH) + outer;
}

// Starts a tile on its way to `buffer`, with zeros from `k_left` on. Vectors too narrow for
// cp.async wait in `held` for FinishCopy.
ALWAYS_INLINE void SIDE(BeginCopy)(__local input_t* buffer, SIDE(Vector) * held,
                                   const __global input_t* restrict tile, const offset_t* offsets,
                                   const int k_left) {
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!SIDE(Loads)(load)) continue;
    const int exists = SIDE(KOf)(load) < k_left;
#if SIDE(BYTES) >= 4
    const uint place = SHARED_ADDRESS(buffer + SIDE(Index)(SIDE(OuterOf)(load), SIDE(KOf)(load)));
    JOIN(COPY_ASYNC_, SIDE(BYTES))(place, tile + offsets[load], exists);
#else
    held[load].bits = 0;
    if (exists) held[load].bits = *(const __global BITS(SIDE(BYTES))*)(tile + offsets[load]);
#endif
  }
}

ALWAYS_INLINE void SIDE(FinishCopy)(__local input_t* buffer, const SIDE(Vector) * held) {
#if SIDE(BYTES) < 4
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!SIDE(Loads)(load)) continue;
    const int index = SIDE(Index)(SIDE(OuterOf)(load), SIDE(KOf)(load));
    *(__local BITS(SIDE(BYTES))*)(buffer + index) = held[load].bits;
  }
#endif
}

// ldmatrix serves all but doubles and outer-major floats.
#define BY_MATRICES (!IS_DOUBLE && (SIDE(K_MAJOR) || IS_16_BIT))

// Where this lane's reads start, from the warp's first element. The four matrices of a load are
// taken in the order in which the instruction wants its registers.
ALWAYS_INLINE int SIDE(LaneIndex)(void) {
  const int lane = (int)Lane();
#if BY_MATRICES
  const int outer = SIDE(OCTETS) == 1 ? 0 : (SIDE(OCTET_FIRST) ? lane / 8 % 2 : lane / 16) * 8;
  const int depth = (SIDE(OCTET_FIRST) ? lane / 16 : lane / 8 % 2) * (MMA_K / 2);
  return SIDE(K_MAJOR) ? SIDE(Index)(outer + lane % 8, depth)
                       : SIDE(Index)(outer, depth + lane % 8);
#else
  return SIDE(Index)(lane / 4, lane % 4);
#endif
}

#define WORD(octet, h) words[(octet)*HALVES + (h)]
#if SIDE(K_MAJOR)
#define TURN ""
#else
#define TURN ".trans"
#endif

ALWAYS_INLINE void SIDE(ReadFragments)(word_t* words, const __local input_t* first,
                                       const int step) {
  first += SIDE(Index)(0, step * STEP_K);
#if BY_MATRICES
  UNROLL
  for (int octet = 0; octet + 1 < SIDE(OCTETS); octet += 2) {
    const int next = SIDE(OCTET_FIRST);
    LOAD_4_MATRICES(TURN, SHARED_ADDRESS(first + SIDE(Index)(octet * 8, 0)), WORD(octet, 0),
                    WORD(octet + next, 1 - next), WORD(octet + 1 - next, next), WORD(octet + 1, 1));
  }
  if (SIDE(OCTETS) == 1) LOAD_2_MATRICES(TURN, SHARED_ADDRESS(first), words[0], words[1]);
#elif IS_COMPLEX
  UNROLL
  for (int octet = 0; octet < SIDE(OCTETS); ++octet) {
    const input_t value = ConjugateIf(SIDE(CONJUGATE), first[SIDE(Index)(octet * 8, 0)]);
    WORD(octet, 0) = value.x;
    WORD(octet, 1) = value.y;
  }
#else
  UNROLL
  for (int i = 0; i < SIDE(WORDS); ++i) {
    words[i] = ((const __local word_t*)first)[SIDE(Index)(i / HALVES * 8, i % HALVES * 4)];
  }
#endif
#if INPUT_TYPE == TYPE_FLOAT
  UNROLL
  for (int i = 0; i < SIDE(WORDS); ++i) ROUND_TO_TF32(words[i]);
#endif
}

#undef BY_MATRICES
#undef WORD
#undef TURN
