// One input's way from global memory to local memory, where it keeps its orientation, and on to
// the fragments that mma.sync takes. A "line" is a row of the buffer, and "along" counts its bytes.

enum {
  SIDE(LINE_BYTES) = (SIDE(K_MAJOR) ? TILE_K : SIDE(OUTER)) * INPUT_SIZE,
  SIDE(TILE_BYTES) = SIDE(OUTER) * TILE_K * INPUT_SIZE,
  // What a warp reads of each line at once, and the aligned span within which such pieces swap.
  SIDE(PIECE) = SIDE(K_MAJOR) ? GREATER(16, 4 * INPUT_SIZE) : (INPUT_SIZE <= 2 ? 16 : 32),
  SIDE(WINDOW) = LESSER(SIDE(LINE_BYTES) & -SIDE(LINE_BYTES), BANKS_BYTES),
  SIDE(OCTETS) = SIDE(PER_WARP) / 8,
  SIDE(WORDS) = SIDE(OCTETS) * HALVES
};

#define LINE(outer, depth) (uint)(SIDE(K_MAJOR) ? (outer) : (depth))
#define ALONG(outer, depth) ((uint)(SIDE(K_MAJOR) ? (depth) : (outer)) * INPUT_SIZE)

// Pieces are swapped so that those of neighbouring lines fall on different banks. Padding would do
// that too, but cp.async is up to half as fast when lines do not start on a multiple of 128 bytes.
ALWAYS_INLINE uint SIDE(Place)(const uint line, const uint along) {
  const uint swap = line / (BANKS_BYTES / SIDE(WINDOW)) * SIDE(PIECE) % SIDE(WINDOW);
  return line * SIDE(LINE_BYTES) + (along ^ swap);
}

ALWAYS_INLINE uint SIDE(PlaceOfLoad)(const int load) {
  const int outer = SIDE(OuterOf)(load);
  const int depth = SIDE(KOf)(load);
  return SIDE(Place)(LINE(outer, depth), ALONG(outer, depth));
}

// Starts a tile on its way to `buffer`, with zeros past the matrix: cp.async skips the L1 cache, so
// repeating the last line would make it a hot spot. Vectors too narrow for cp.async wait in `held`,
// and so do all where there is no cp.async.
ALWAYS_INLINE void SIDE(BeginCopy)(__local uchar* buffer, SIDE(Vector) * held,
                                   const __global input_t* restrict tile,
                                   const SIDE(Offsets) * offsets, const int outer_left,
                                   const int k_left) {
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!SIDE(Loads)(load)) continue;
    const int exists = SIDE(KOf)(load) < k_left && SIDE(OuterOf)(load) < outer_left;
#if SIDE(BYTES) >= 4 && HAS_ASYNC_COPIES
    const uint place = SHARED_ADDRESS(buffer) + SIDE(PlaceOfLoad)(load);
    JOIN(COPY_ASYNC_, SIDE(BYTES))(place, SIDE(SourceOf)(tile, offsets, load), exists);
#else
    held[load].bits = (BITS(SIDE(BYTES)))(0);
    if (exists) held[load].bits = *SIDE(SourceOf)(tile, offsets, load);
#endif
  }
}

ALWAYS_INLINE void SIDE(FinishCopy)(__local uchar* buffer, const SIDE(Vector) * held) {
#if SIDE(BYTES) < 4 || !HAS_ASYNC_COPIES
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    if (!SIDE(Loads)(load)) continue;
    *(__local BITS(SIDE(BYTES))*)(buffer + SIDE(PlaceOfLoad)(load)) = held[load].bits;
  }
#endif
}

// ldmatrix serves all but doubles and outer-major floats.
#define BY_MATRICES (!IS_DOUBLE && (SIDE(K_MAJOR) || IS_16_BIT))

// Where this lane reads when its warp reads at (outer, depth), and at each PHASE_BYTES further
// along. Every other read is a constant away from one of these.
ALWAYS_INLINE void SIDE(FindPhases)(uint* phases, int outer, int depth) {
  const int lane = (int)Lane();
#if BY_MATRICES
  // The four matrices of a load come in the order in which the instruction wants its registers.
  if (SIDE(OCTETS) > 1) outer += (SIDE(OCTET_FIRST) ? lane / 8 % 2 : lane / 16) * 8;
  depth += (SIDE(OCTET_FIRST) ? lane / 16 : lane / 8 % 2) * (MMA_K / 2);
  const uint line = LINE(outer, depth) + (uint)lane % 8;
#else
  outer += lane / 4;
  depth += lane % 4;
  const uint line = LINE(outer, depth);
#endif
  UNROLL
  for (int phase = 0; phase < PHASES; ++phase) {
    phases[phase] = SIDE(Place)(line, ALONG(outer, depth) + phase * PHASE_BYTES);
  }
}

ALWAYS_INLINE const __local uchar* SIDE(At)(const __local uchar* buffer, const uint* phases,
                                            const int outer, const int depth) {
  const uint along = ALONG(outer, depth);
  return buffer + phases[along % BANKS_BYTES / PHASE_BYTES] +
         (LINE(outer, depth) * SIDE(LINE_BYTES) + along / BANKS_BYTES * BANKS_BYTES);
}

#define AT(octet, h) SIDE(At)(buffer, phases, (octet)*8, step * STEP_K + (h)*4)
#define WORD(octet, h) words[(octet)*HALVES + (h)]
#if SIDE(K_MAJOR)
#define TURN ""
#else
#define TURN ".trans"
#endif

ALWAYS_INLINE void SIDE(ReadFragments)(word_t* words, const __local uchar* buffer,
                                       const uint* phases, const int step) {
#if BY_MATRICES
  UNROLL
  for (int octet = 0; octet + 1 < SIDE(OCTETS); octet += 2) {
    const int next = SIDE(OCTET_FIRST);
    LOAD_4_MATRICES(TURN, SHARED_ADDRESS(AT(octet, 0)), WORD(octet, 0),
                    WORD(octet + next, 1 - next), WORD(octet + 1 - next, next), WORD(octet + 1, 1));
  }
  if (SIDE(OCTETS) == 1) LOAD_2_MATRICES(TURN, SHARED_ADDRESS(AT(0, 0)), words[0], words[1]);
#elif IS_COMPLEX
  UNROLL
  for (int octet = 0; octet < SIDE(OCTETS); ++octet) {
    const input_t value = ConjugateIf(SIDE(CONJUGATE), *(const __local input_t*)AT(octet, 0));
    WORD(octet, 0) = value.x;
    WORD(octet, 1) = value.y;
  }
#else
  UNROLL
  for (int i = 0; i < SIDE(WORDS); ++i) {
    words[i] = *(const __local word_t*)AT(i / HALVES, i % HALVES);
  }
#endif
#if INPUT_TYPE == TYPE_FLOAT
  UNROLL
  for (int i = 0; i < SIDE(WORDS); ++i) ROUND_TO_TF32(words[i]);
#endif
}

#undef LINE
#undef ALONG
#undef BY_MATRICES
#undef AT
#undef WORD
#undef TURN
