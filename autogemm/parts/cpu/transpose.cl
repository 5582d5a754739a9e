// Turns runs of an input into rows of local memory. It works on pieces of 16 bytes, two to a
// register, because shuffles that stay within 16 bytes are the cheap ones, and because more than
// eight runs at a power-of-two distance would evict each other from the L1 cache.

#include "parts/cpu/vectors.cl"

#define PIECE_ELEMENTS (16 / ACC_SIZE)
#define STRIP_RUNS (2 * PIECE_ELEMENTS)

#if IS_DOUBLE
typedef double4 pieces_t;
ALWAYS_INLINE double2 ReadPiece(const __global stored_t* source) { RETURN_LANES(2, source); }
#else
typedef float8 pieces_t;
ALWAYS_INLINE float4 ReadPiece(const __global stored_t* source) { RETURN_LANES(4, source); }
#endif

#define LOW_QUARTERS(x, y) \
  (pieces_t)((x).s0, (y).s0, (x).s1, (y).s1, (x).s4, (y).s4, (x).s5, (y).s5)
#define HIGH_QUARTERS(x, y) \
  (pieces_t)((x).s2, (y).s2, (x).s3, (y).s3, (x).s6, (y).s6, (x).s7, (y).s7)
#define LOW_HALVES(x, y) (pieces_t)((x).lo.lo, (y).lo.lo, (x).hi.lo, (y).hi.lo)
#define HIGH_HALVES(x, y) (pieces_t)((x).lo.hi, (y).lo.hi, (x).hi.hi, (y).hi.hi)

ALWAYS_INLINE void TransposePieces(pieces_t* x) {
#if PIECE_ELEMENTS == 4
  const pieces_t low01 = LOW_QUARTERS(x[0], x[1]);
  const pieces_t high01 = HIGH_QUARTERS(x[0], x[1]);
  const pieces_t low23 = LOW_QUARTERS(x[2], x[3]);
  const pieces_t high23 = HIGH_QUARTERS(x[2], x[3]);
  x[0] = LOW_HALVES(low01, low23);
  x[1] = HIGH_HALVES(low01, low23);
  x[2] = LOW_HALVES(high01, high23);
  x[3] = HIGH_HALVES(high01, high23);
#elif PIECE_ELEMENTS == 2
  const pieces_t low = LOW_HALVES(x[0], x[1]);
  x[1] = HIGH_HALVES(x[0], x[1]);
  x[0] = low;
#endif
}

// Takes STRIP_RUNS runs of `length` elements from run `first` on; those from `runs` on repeat the
// last. `target` and its rows are aligned to 32 bytes. Leading dimensions count lanes.
ALWAYS_INLINE void TransposeStrip(__local lane_t* target, const long target_ld,
                                  const __global stored_t* source, const long source_ld,
                                  const int first, const int runs, const int length) {
  const __global stored_t* run[STRIP_RUNS];
  UNROLL
  for (int i = 0; i < STRIP_RUNS; ++i) run[i] = source + source_ld * LESSER(first + i, runs - 1);
  long at = 0;
  NO_UNROLL
  for (; at + PIECE_ELEMENTS <= length; at += PIECE_ELEMENTS) {
    pieces_t pieces[PIECE_ELEMENTS];
    UNROLL
    for (int i = 0; i < PIECE_ELEMENTS; ++i) {
      pieces[i] = (pieces_t)(ReadPiece(run[i] + at * PARTS),
                             ReadPiece(run[i + PIECE_ELEMENTS] + at * PARTS));
    }
    TransposePieces(pieces);
    UNROLL
    for (int i = 0; i < PIECE_ELEMENTS; ++i) {
      *(__local pieces_t*)(target + (at + i) * target_ld) = pieces[i];
    }
  }
  NO_UNROLL
  for (; at < length; ++at) {
    UNROLL
    for (int lane = 0; lane < STRIP_RUNS * PARTS; ++lane) {
      target[at * target_ld + lane] = ToLane(run[lane / PARTS][at * PARTS + lane % PARTS]);
    }
  }
}
