// How TILE_K steps of both inputs get into a stage of local memory, and how they lie there. Past
// the end of k a stage holds zeros, which are weights of 0 in every format. Lines that do not exist
// keep whatever they held, which reaches only sums outside C.

#include "isa/ptx/async_copy.cl"
#include "parts/schedule/work.cl"
#include "parts/vectors.cl"

#define WIDE_IS_B WEIGHTS_IN_B
#include "parts/wide_and_narrow.cl"

#define TILE_WIDE PICK_WIDE(TILE_M, TILE_N)
#define TILE_NARROW PICK_NARROW(TILE_M, TILE_N)
#define SPAN 256
#define TILE_K (K_WARPS * SPAN)
#define LANE ((uint)get_local_id(0) % 32)
#define WEIGHT_SIZE ((int)sizeof(weight_t))

// While memory is busy, starting a copy holds up its warp for nearly as long as the copy takes. So
// LOADERS further work-items may do nothing else. Without any, those that decode also copy.
#define DECODERS (TILE_WIDE / WARP_WIDE * K_WARPS * 32)
#define THREADS (DECODERS + LOADERS)
#define COPIERS (LOADERS > 0 ? LOADERS : DECODERS)
#define COPIER (((uint)get_local_id(0) - (THREADS - COPIERS)) % COPIERS)

// Weights are copied as the aligned vectors that cover them, wherever they start. A line so lies as
// many bytes into its first vector as it does in global memory.
#define STEP_BYTES (K_WARPS * SPAN_BYTES)
#define SHIFT_OF(address) (WIDE_IS_ALIGNED ? 0 : (uint)(size_t)(address) % 16)
#define LINE_VECTORS ((STEP_BYTES + (WIDE_IS_ALIGNED ? 0 : 30)) / 16)
// So many work-items share a line. Asynchronous copies are fastest in long runs, and the others
// need fewest registers if each work-item keeps to one line.
#define LINE_LANES (HAS_ASYNC_COPIES ? 16 : COPIERS / TILE_WIDE)
#define LINES_AT_ONCE (COPIERS / LINE_LANES)
#define WIDE_COPIES ((LINE_VECTORS + LINE_LANES - 1) / LINE_LANES)

// Without tensor cores the narrow input is staged as floats, so that it is converted only once.
#if ON_TENSOR_CORES
typedef input_t narrow_t;
#define NARROW_SIZE INPUT_SIZE
#define ToNarrow(x) (x)
#else
typedef float narrow_t;
#define NARROW_SIZE 4
#define ToNarrow InputToAcc
#endif

// Pitches count vectors. They are odd, and narrow lines have a gap after each quarter of a span, so
// that the lanes of a warp read different banks. The host counts on these sizes.
#define PER_VECTOR (16 / NARROW_SIZE)
#define WIDE_PITCH (LINE_VECTORS | 1)
#define WIDE_VECTORS (TILE_WIDE * WIDE_PITCH)
#define NARROW_PLACE(depth) ((depth) / PER_VECTOR + (depth) / 64 * 2)
#define NARROW_PITCH (NARROW_PLACE(TILE_K) | 1)
#define STAGE_VECTORS (WIDE_VECTORS + TILE_NARROW * NARROW_PITCH)

// Where the next stage comes from.
typedef struct {
  const __global uchar* wide;  // In FIRST_LINE.
  long wide_ld;                // In bytes.
  int wide_lines;              // That exist, from the tile's first on.
  const __global input_t* narrow;
  long narrow_ld;
  long narrow_k_step;
  int narrow_lines;
  int k_left;
} Sources;

#define FIRST_LINE (COPIER / LINE_LANES)
#define FIRST_VECTOR (COPIER % LINE_LANES)
#define FOR_OWN_VECTORS                                          \
  for (int i = 0; i < WIDE_COPIES * LINE_LANES; i += LINE_LANES) \
    if (i + LINE_LANES <= LINE_VECTORS || i + (int)FIRST_VECTOR < LINE_VECTORS)

// `target` is the work-item's first vector of the line. Unless the line `goes_on`, it has
// `bytes_left`, and the buffer may end with it.
ALWAYS_INLINE void CopyLine(__local uint4* target, const __global uchar* line, const int goes_on,
                            const int bytes_left) {
  const int at = (int)FIRST_VECTOR * 16 - (int)SHIFT_OF(line);
  const __global uint4* const source = (const __global uint4*)(line + at);
#define BYTES_OF_VECTOR(i) LESSER(GREATER(bytes_left - at - 16 * (i), 0), 16)
#if HAS_ASYNC_COPIES
  UNROLL
  FOR_OWN_VECTORS COPY_FIRST_BYTES_ASYNC(target + i, source + i, goes_on ? 16 : BYTES_OF_VECTOR(i));
#else
  // All loads are under way before the first store waits for one.
  uint4 held[WIDE_COPIES];
  UNROLL
  FOR_OWN_VECTORS held[i / LINE_LANES] = BYTES_OF_VECTOR(i) == 16 ? source[i] : (uint4)(0);
  UNROLL
  FOR_OWN_VECTORS target[i] = held[i / LINE_LANES];
  if (goes_on) return;
  NO_UNROLL
  FOR_OWN_VECTORS {
    NO_UNROLL
    for (int byte = 0; byte < BYTES_OF_VECTOR(i) % 16; ++byte) {
      ((__local uchar*)(target + i))[byte] = ((const __global uchar*)(source + i))[byte];
    }
  }
#endif
}

ALWAYS_INLINE void CopyWide(__local uint4* stage, const Sources* sources) {
  const int k_left = LESSER(sources->k_left, 2 * TILE_K);
  const int bytes_left = WEIGHTS_ARE_BLOCKS ? k_left / 32 * SPAN_BYTES / 8 : k_left * WEIGHT_SIZE;
  const int goes_on = bytes_left >= LINE_VECTORS * 16;
  const int lines = LESSER(sources->wide_lines, TILE_WIDE) - (int)FIRST_LINE;
  __local uint4* target = stage + FIRST_LINE * WIDE_PITCH + FIRST_VECTOR;
  const __global uchar* source = sources->wide;
#if HAS_ASYNC_COPIES
#define NEXT_LINE                                              \
  line += LINES_AT_ONCE, target += LINES_AT_ONCE * WIDE_PITCH, \
      source += sources->wide_ld * LINES_AT_ONCE
  if (goes_on && sources->wide_lines >= TILE_WIDE && TILE_WIDE % LINES_AT_ONCE == 0) {
    UNROLL_BY(8)
    for (int line = 0; line < TILE_WIDE; NEXT_LINE) CopyLine(target, source, 1, 0);
  } else {
    UNROLL_BY(2)
    for (int line = 0; line < lines; NEXT_LINE) CopyLine(target, source, 0, bytes_left);
  }
#else
  if (lines > 0) CopyLine(target, source, goes_on, bytes_left);
#endif
}

// `source` is the piece's place in global memory, and `target` its vector.
ALWAYS_INLINE void CopyNarrowPiece(__local uint4* target, const __global input_t* source,
                                   const uint depth, const int exists) {
#if !NARROW_IN_VECTORS
  ((__local narrow_t*)target)[depth % PER_VECTOR] = ToNarrow(exists ? *source : (input_t)0);
#elif NARROW_SIZE > INPUT_SIZE
  const uint4 pairs = exists ? *(const __global uint4*)source : (uint4)(0);
#define WIDENED(pair) \
  as_uint(InputToAcc((ushort)(pair))), as_uint(InputToAcc((ushort)((pair) >> 16)))
  target[0] = (uint4)(WIDENED(pairs.x), WIDENED(pairs.y));
  target[1] = (uint4)(WIDENED(pairs.z), WIDENED(pairs.w));
#elif HAS_ASYNC_COPIES
  COPY_ASYNC_16((uint)(size_t)target, source, exists);
#else
  *target = exists ? *(const __global uint4*)source : (uint4)(0);
#endif
}

#define NARROW_WIDTH (NARROW_IN_VECTORS ? 16 / INPUT_SIZE : 1)
#define NARROW_LANES LESSER(COPIERS, K_WARPS * 32)  // Work-items that share a line.

ALWAYS_INLINE void CopyNarrow(__local uint4* lines, const Sources* sources) {
  NO_UNROLL
  for (uint first = 0; first < TILE_K; first += NARROW_LANES * NARROW_WIDTH) {
    const uint depth = first + COPIER % NARROW_LANES * NARROW_WIDTH;
    const __global input_t* source = sources->narrow + sources->narrow_k_step * depth;
    UNROLL
    for (int i = 0; i < TILE_NARROW; i += COPIERS / NARROW_LANES) {
      const int line = i + (int)(COPIER / NARROW_LANES);
      if (line >= LESSER(sources->narrow_lines, TILE_NARROW)) continue;
      CopyNarrowPiece(lines + line * NARROW_PITCH + NARROW_PLACE(depth),
                      source + sources->narrow_ld * line, depth, (int)depth < sources->k_left);
    }
  }
}

// Waits for the oldest stage, and for all warps to be done with the one before it, which a copier
// then starts to fill. Returns the oldest. Copies are committed even when there is nothing left, so
// that waits can count on them.
ALWAYS_INLINE uint TurnStages(__local uint4* stages, const uint done, Sources* sources,
                              const int copies) {
  if (copies) WAIT_FOR_COPIES(GREATER(STAGES - 2, 0));
#if LOADERS > 0
  MEET_FROM_ANY_BRANCH();
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (copies) {
    if (sources->k_left > 0) {
      CopyWide(stages + done * STAGE_VECTORS, sources);
      CopyNarrow(stages + done * STAGE_VECTORS + WIDE_VECTORS, sources);
    }
    COMMIT_COPIES();
    sources->wide += STEP_BYTES;
    sources->narrow += sources->narrow_k_step * TILE_K;
    sources->k_left -= TILE_K;
  }
  if (STAGES == 1) {
    WAIT_FOR_COPIES(0);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return done == STAGES - 1 ? 0 : done + 1;
}

// As formats/weights.cl asks for.
ALWAYS_INLINE uint4 ReadSixteenBytes(const __local uchar* first) {
#if WIDE_IS_ALIGNED && (!WEIGHTS_ARE_BLOCKS || WEIGHT_TYPE == TYPE_Q4_K)
  return *(const __local uint4*)first;
#else
  const uint shift = (uint)(size_t)first % 4;
  const __local uint* words = (const __local uint*)(first - shift);
#define SHIFTED_WORD(i) (uint)(((ulong)words[i + 1] << 32 | words[i]) >> 8 * shift)
  return (uint4)(SHIFTED_WORD(0), SHIFTED_WORD(1), SHIFTED_WORD(2), SHIFTED_WORD(3));
#endif
}
