// The wide input is the one that is streamed, and the narrow one is packed.

#include "parts/cpu/weights.cl"

#define WIDE_IS_B STREAM_B
#include "parts/wide_and_narrow.cl"

#define WIDE_K_MAJOR PICK_WIDE(A_K_MAJOR, B_K_MAJOR)
#define NARROW_K_MAJOR PICK_NARROW(A_K_MAJOR, B_K_MAJOR)
#define JOIN_SIDES(sums) \
  JoinParts(sums, PICK_WIDE(A_CONJUGATE, B_CONJUGATE), PICK_NARROW(A_CONJUGATE, B_CONJUGATE))

// Where the inputs are mixed, the wide one holds the weights.
#if IS_MIXED
typedef weight_t wide_t;
#define ReadWide ReadWeights
#define ReadFirstWide ReadFirstWeights
#else
typedef stored_t wide_t;
#define ReadWide ReadVector
#define ReadFirstWide ReadFirstLanes
#endif

#define TILE_SUMS (TILE_WIDE * TILE_NARROW * PARTS)
#define SUMS_AT(i, j) (sums + ((j)*TILE_WIDE + (i)) * PARTS)

// One pass of one tile. Leading dimensions of `wide` count lanes, of `narrow` vectors, and of
// `totals` elements.
typedef struct {
  const __global wide_t* wide;
  long wide_ld;
  int wide_lines;  // That exist, from the tile's first on.
  const __local vector_t* narrow;
  long narrow_ld;
  __local acc_t* totals;
  long totals_ld;
  int depth;
  long ahead;  // Lanes from an address of `wide` to the one to prefetch.
} Tile;

// Each line becomes a run along k, filled with zeros to whole vectors. Lines from `lines` to the
// end of their tile are zeros.
ALWAYS_INLINE void PackNarrow(__local vector_t* packed, const long packed_ld,
                              const __global stored_t* source, const long ld, const int lines,
                              const int depth) {
  const int padded_lines = (lines + TILE_NARROW - 1) / TILE_NARROW * TILE_NARROW;
  NO_UNROLL
  for (long i = lines * packed_ld; i < padded_lines * packed_ld; ++i) packed[i] = ZERO_VECTOR;
  if (NARROW_K_MAJOR || ld == PARTS) {
    NO_UNROLL
    for (int line = 0; line < lines; ++line) {
      PackRun(packed + line * packed_ld, source + line * ld, depth * PARTS);
    }
    return;
  }
  NO_UNROLL
  for (int first = 0; first < depth; first += VECTOR_ELEMENTS) {
    NO_UNROLL
    for (int line = 0; line < lines; ++line) {
      __local vector_t* target = packed + line * packed_ld + first / VECTOR_ELEMENTS;
      const __global stored_t* element = source + first * ld + line * PARTS;
      __local lane_t* lanes = (__local lane_t*)target;
      if (first + VECTOR_ELEMENTS <= depth) {
        UNROLL
        for (int i = 0; i < LANES; ++i) lanes[i] = ToLane(element[i / PARTS * ld + i % PARTS]);
        continue;
      }
      NO_UNROLL
      for (int i = 0; i < LANES; ++i) {
        lanes[i] =
            first + i / PARTS < depth ? ToLane(element[i / PARTS * ld + i % PARTS]) : (lane_t)0;
      }
    }
  }
}
