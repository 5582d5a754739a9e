// Split-K in one launch: each work-group leaves its staged tile in scratch, and the last one of a
// tile's slices adds them all, always in the same order. Part of staged_tile.cl.

#include "isa/ptx/ticket.cl"

#define SUM_WIDTH (16 / ACC_SIZE)
#define SUM_VECTORS ((TILE_M * TILE_N + SUM_WIDTH - 1) / SUM_WIDTH)
#define OWN_VECTORS ((SUM_VECTORS + THREADS - 1) / THREADS)

// A work-item adds up MERGED_VECTORS vectors at a time, MERGED_SLICES slices of each in flight.
#define MERGED_VECTORS LESSER(OWN_VECTORS, 4)
#define MERGED_SLICES (MERGED_VECTORS == 1 ? 8 : 4)
typedef VECTOR_OF(acc_t, 16) SumVector;

#define ROW_OF_ELEMENT(vector, i) (((vector)*SUM_WIDTH + (i)) % TILE_M)
#define COLUMN_OF_ELEMENT(vector, i) (((vector)*SUM_WIDTH + (i)) / TILE_M)
#define IN_TILE(vector, i) (TILE_M * TILE_N >= SUM_WIDTH || (i) < TILE_M * TILE_N)

ALWAYS_INLINE int IsNeeded(const Output* out, const Work work, const uint vector) {
  return vector < SUM_VECTORS && work.row + (int)ROW_OF_ELEMENT(vector, 0) < out->m &&
         work.column + (int)COLUMN_OF_ELEMENT(vector, 0) < out->n;
}

ALWAYS_INLINE void LeaveSlice(const Output* out, const __local acc_t* staged, const Work work,
                              __global uint4* slice) {
  for (uint vector = (uint)get_local_id(0); vector < SUM_VECTORS; vector += THREADS) {
    SumVector sum;
    UNROLL
    for (int i = 0; i < SUM_WIDTH; ++i) {
      sum.at[i] = IN_TILE(vector, i) ? SumOfLanes(staged, (int)ROW_OF_ELEMENT(vector, i),
                                                  (int)COLUMN_OF_ELEMENT(vector, i), SERIAL_LANES)
                                     : ZERO;
    }
    if (IsNeeded(out, work, vector)) slice[vector] = sum.bits;
  }
}

ALWAYS_INLINE void StageSumOfSlices(const Output* out, __local acc_t* staged, const Work work,
                                    const __global uint4* first_slice, const int slices) {
  NO_UNROLL
  for (uint first = (uint)get_local_id(0); first < SUM_VECTORS; first += MERGED_VECTORS * THREADS) {
    acc_t sums[MERGED_VECTORS * SUM_WIDTH];
    UNROLL
    for (int i = 0; i < MERGED_VECTORS * SUM_WIDTH; ++i) sums[i] = ZERO;
    NO_UNROLL
    for (int slice = 0; slice < slices; slice += MERGED_SLICES) {
      SumVector terms[MERGED_SLICES * MERGED_VECTORS];
      UNROLL
      for (int t = 0; t < MERGED_SLICES * MERGED_VECTORS; ++t) {
        const uint vector = first + t % MERGED_VECTORS * THREADS;
        terms[t].bits = (uint4)(0);
        if (slice + t / MERGED_VECTORS < slices && IsNeeded(out, work, vector)) {
          terms[t].bits =
              LoadFromL2(first_slice + (slice + t / MERGED_VECTORS) * SUM_VECTORS + vector);
        }
      }
      UNROLL
      for (int i = 0; i < MERGED_SLICES * MERGED_VECTORS * SUM_WIDTH; ++i) {
        sums[i % (MERGED_VECTORS * SUM_WIDTH)] += terms[i / SUM_WIDTH].at[i % SUM_WIDTH];
      }
    }
    UNROLL
    for (int i = 0; i < MERGED_VECTORS * SUM_WIDTH; ++i) {
      const uint vector = first + i / SUM_WIDTH * THREADS;
      if (vector >= SUM_VECTORS || !IN_TILE(vector, i % SUM_WIDTH)) continue;
      staged[STAGED_INDEX(0, ROW_OF_ELEMENT(vector, i % SUM_WIDTH),
                          COLUMN_OF_ELEMENT(vector, i % SUM_WIDTH))] = sums[i];
    }
  }
}

// True for the work-group that then has the sum of all slices in its first staged lane.
ALWAYS_INLINE int MergeSlices(const Output* out, __local acc_t* staged, const Work work,
                              const Merge merge) {
  __global ulong* const ticket = merge.tickets + work.tile;
  __global uint4* const first_slice = merge.sums + (long)work.tile * merge.slices * SUM_VECTORS;
  const int leads = get_local_id(0) == 0;
  const ulong seen = leads ? PeekAtTicket(ticket) : 0;
  LeaveSlice(out, staged, work, first_slice + work.slice * SUM_VECTORS);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // The other work-items learn the answer through the padding after the first column.
  __local acc_t* const is_last = staged + TILE_M;
  if (leads) *is_last = (acc_t)((real_t)ArrivesLast(ticket, seen, merge.slices));
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (IsZero(*is_last)) return 0;
  StageSumOfSlices(out, staged, work, first_slice, merge.slices);
  barrier(CLK_LOCAL_MEM_FENCE);
  return 1;
}
