// The ring of STAGES buffers between the producer and the consumers. Each buffer has two barriers:
// "full" opens when its bytes have landed, and "empty" when every consumer warp is done with it.

#include "isa/ptx/mbarrier.cl"
#include "isa/ptx/tma.cl"
#include "isa/ptx/wgmma.cl"
#include "parts/schedule/work.cl"

#define TILE_K (BOX_ROW_BYTES / INPUT_SIZE)
#define STEPS 4  // An instruction takes 32 bytes of k.
#define SQUARE 64
#define SQUARE_BYTES (SQUARE * BOX_ROW_BYTES)
#define SUMS (TILE_M / 2)
#define CONSUMER_WARPS (TILE_N / 16)
#define REDOES_SUMS (PLANES == 3)  // Those that split's planes cannot give.
#define A_OUTER TILE_M
#define B_OUTER TILE_N

#define SIDE(name) A_##name
#include "families/hopper/hopper.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "families/hopper/hopper.side.cl"
#undef SIDE

#define STAGE_BYTES (PLANES * (A_PLANE_BYTES + B_PLANE_BYTES))
#define RING_BARRIER_BYTES (2 * STAGES * MBARRIER_BYTES)

typedef struct {
  uint buffers;
  uint barriers;
  uint stage;
  uint parity;
} Ring;

ALWAYS_INLINE uint Full(const Ring* ring) { return ring->barriers + ring->stage * MBARRIER_BYTES; }
ALWAYS_INLINE uint Empty(const Ring* ring) { return Full(ring) + STAGES * MBARRIER_BYTES; }
ALWAYS_INLINE uint BufferOfA(const Ring* ring) { return ring->buffers + ring->stage * STAGE_BYTES; }
ALWAYS_INLINE uint BufferOfB(const Ring* ring) { return BufferOfA(ring) + PLANES * A_PLANE_BYTES; }

ALWAYS_INLINE void Advance(Ring* ring) {
  if (++ring->stage == STAGES) {
    ring->stage = 0;
    ring->parity ^= 1;
  }
}

// By one work-item.
ALWAYS_INLINE void InitRing(const Ring* ring) {
  UNROLL
  for (int i = 0; i < 2 * STAGES; ++i) {
    InitBarrier(ring->barriers + i * MBARRIER_BYTES, i < STAGES ? 1 : CONSUMER_WARPS);
  }
  PublishToTma();
}

ALWAYS_INLINE void LoadTile(Ring* ring, const Work work, const int rows, const int columns,
                            const ulong a_map, const int a_layer, const ulong b_map,
                            const int b_layer) {
  NO_UNROLL
  for (int depth = work.k_begin; depth < work.k_begin + work.k_length; depth += TILE_K) {
    WaitForPhase(Empty(ring), ring->parity ^ 1);
    ArriveExpecting(Full(ring), PLANES * (rows + columns) * BOX_ROW_BYTES);
    A_LoadPlanes(BufferOfA(ring), a_map, work.row, rows, depth, a_layer, Full(ring));
    B_LoadPlanes(BufferOfB(ring), b_map, work.column, columns, depth, b_layer, Full(ring));
    Advance(ring);
  }
}

// For a warp whose columns all lie outside C. It leaves the tensor cores, and their power, to
// others.
ALWAYS_INLINE void SkipTile(Ring* ring, const int k_length) {
  NO_UNROLL
  for (int depth = 0; depth < k_length; depth += TILE_K) {
    WaitForPhase(Full(ring), ring->parity);
    SyncWarp();
    if (Lane() == 0) Arrive(Empty(ring));
    Advance(ring);
  }
}

ALWAYS_INLINE void MultiplyPlanes(acc_t* sums, const Ring* ring, const uint warpgroup,
                                  const int is_strip, const int a_plane, const int b_plane,
                                  const int accumulate) {
  UNROLL
  for (int step = 0; step < STEPS; ++step) {
    const ulong a = A_Operand(BufferOfA(ring), a_plane, step);
    const ulong b = B_Operand(BufferOfB(ring) + warpgroup * SQUARE_BYTES, b_plane, step);
    if (is_strip) {
      StartStripProduct(sums, b, a, accumulate || step > 0);
    } else {
      UNROLL
      for (int row = 0; row < TILE_M; row += PRODUCT_ROWS) {
        StartTileProduct(sums + row / 2, b, a + row * BOX_ROW_BYTES / 16, accumulate || step > 0);
      }
    }
  }
}

#if IS_FLOAT8
// Tensor cores keep about 14 bits of a sum of FP8. So they sum only one buffer's 128 products, and
// ordinary additions sum the buffers. While one warpgroup adds, the others have the tensor cores.
ALWAYS_INLINE void MultiplyTile(acc_t* sums, Ring* ring, const uint warpgroup, const int is_strip,
                                const int k_length) {
  const int rows = is_strip ? SQUARE : TILE_M;
  acc_t terms[PRODUCT_ROWS / 2];
  UNROLL
  for (int i = 0; i < PRODUCT_ROWS / 2; ++i) terms[i] = ZERO;
  NO_UNROLL
  for (int depth = 0; depth < k_length; depth += TILE_K) {
    WaitForPhase(Full(ring), ring->parity);
    UNROLL
    for (int row = 0; row < TILE_M; row += PRODUCT_ROWS) {
      if (row >= rows) continue;
      HoldTerms(terms);
      BEGIN_PRODUCTS();
      UNROLL
      for (int step = 0; step < STEPS; ++step) {
        const ulong a = A_Operand(BufferOfA(ring), 0, step) + row * BOX_ROW_BYTES / 16;
        const ulong b = B_Operand(BufferOfB(ring) + warpgroup * SQUARE_BYTES, 0, step);
        if (is_strip) {
          StartStripProduct(terms, b, a, step > 0);
        } else {
          StartTileProduct(terms, b, a, step > 0);
        }
      }
      COMMIT_PRODUCTS();
      WAIT_FOR_PRODUCTS(0);
      HoldTerms(terms);
      if (row + PRODUCT_ROWS >= rows && Lane() == 0) Arrive(Empty(ring));
      UNROLL
      for (int i = 0; i < PRODUCT_ROWS / 2; ++i) {
        if (i < rows / 2) sums[row / 2 + i] += terms[i];
      }
    }
    Advance(ring);
  }
}
#elif PLANES == 1
// A buffer is given back once the next one's products are queued, so the tensor cores never idle.
ALWAYS_INLINE void MultiplyTile(acc_t* sums, Ring* ring, const uint warpgroup, const int is_strip,
                                const int k_length) {
  uint in_use = 0;
  NO_UNROLL
  for (int depth = 0; depth < k_length; depth += TILE_K) {
    WaitForPhase(Full(ring), ring->parity);
    BEGIN_PRODUCTS();
    MultiplyPlanes(sums, ring, warpgroup, is_strip, 0, 0, 1);
    COMMIT_PRODUCTS();
    WAIT_FOR_PRODUCTS(1);
    if (depth > 0 && Lane() == 0) Arrive(in_use);
    in_use = Empty(ring);
    Advance(ring);
  }
  WAIT_FOR_PRODUCTS(0);
  HoldSums(sums);
  if (Lane() == 0) Arrive(in_use);
}
#else
#if PLANES == 3
#include "formats/split.cl"
#else
// The three products of formats/half_planes.cl, listed as in split.cl.
#define FOR_PLANE_PRODUCTS(multiply) \
  multiply(1, 0, 0);                 \
  multiply(0, 1, 1);                 \
  multiply(0, 0, 1)
#endif
#define MULTIPLY_PLANES(a, b, add) MultiplyPlanes(terms, ring, warpgroup, is_strip, a, b, add)

// Tensor cores truncate their sums instead of rounding them. So they sum only one buffer's
// products, and ordinary additions sum the buffers.
ALWAYS_INLINE void MultiplyTile(acc_t* sums, Ring* ring, const uint warpgroup, const int is_strip,
                                const int k_length) {
  acc_t terms[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) terms[i] = ZERO;
  NO_UNROLL
  for (int depth = 0; depth < k_length; depth += TILE_K) {
    WaitForPhase(Full(ring), ring->parity);
    HoldSums(terms);
    BEGIN_PRODUCTS();
    FOR_PLANE_PRODUCTS(MULTIPLY_PLANES);
    COMMIT_PRODUCTS();
    WAIT_FOR_PRODUCTS(0);
    HoldSums(terms);
    if (Lane() == 0) Arrive(Empty(ring));
    Advance(ring);
    UNROLL
    for (int i = 0; i < SUMS; ++i) sums[i] += terms[i];
  }
}
#endif
