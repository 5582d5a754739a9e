// Adds the slices of a split k and finishes C. The partial sums are accumulators, passed as A, with
// columns padded to whole vectors. LANES work-items share the slices of each vector.

#include "parts/epilogue/epilogue.cl"
#include "parts/vectors.cl"

#define WIDTH (16 / ACC_SIZE)
#define GROUP_VECTORS (THREADS / LANES)
#define IN_FLIGHT 8
typedef VECTOR_OF(acc_t, 16) SumVector;

ALWAYS_INLINE void AddVector(SumVector* sum, const uint4 bits) {
  SumVector term;
  term.bits = bits;
  UNROLL
  for (int i = 0; i < WIDTH; ++i) {
    const acc_t addend = ELEMENT_AT(term, i);
    APPEND_WIDE(*sum, i, ELEMENT_AT(*sum, i) + addend);
  }
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void reduce_partial_sums(
    PACKED_PARAMETERS) {
  UNPACK_CALL;
  const int slices = (int)numbers.sd;
  const int groups_per_item = (int)numbers.se;
  const int id = (int)get_local_id(0);
  const int lane = id / GROUP_VECTORS;
  const uint item = (uint)get_group_id(0) / (uint)groups_per_item;
  const uint group = (uint)get_group_id(0) % (uint)groups_per_item;
  const uint vector = group * GROUP_VECTORS + (uint)id % GROUP_VECTORS;
  const long slice_vectors = a_stride / WIDTH;
  const int exists = (long)vector < slice_vectors;
  const __global uint4* partial =
      (const __global uint4*)a + a_offset / WIDTH + slice_vectors * slices * item + vector;

  SumVector sum;
  sum.bits = (uint4)(0);
  for (int first = lane; exists && first < slices; first += IN_FLIGHT * LANES) {
    uint4 terms[IN_FLIGHT];
    UNROLL
    for (int i = 0; i < IN_FLIGHT; ++i) {
      const int slice = first + i * LANES;
      terms[i] = (uint4)(0);
      if (slice < slices) terms[i] = partial[slice_vectors * slice];
    }
    UNROLL
    for (int i = 0; i < IN_FLIGHT; ++i) AddVector(&sum, terms[i]);
  }

#if LANES > 1
  __local uint4 lane_sums[THREADS];
  lane_sums[id] = sum.bits;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) {
    UNROLL
    for (int other = 1; other < LANES; ++other) {
      AddVector(&sum, lane_sums[id + other * GROUP_VECTORS]);
    }
  }
#endif

  if (lane == 0 && exists) {
    const uint column_vectors = (uint)(lda / WIDTH);
    const long first_row = (long)(vector % column_vectors) * WIDTH;
    const long column = (long)(vector / column_vectors);
    SELECT_STRIDED_OUTPUT(item);
    UNROLL
    for (int i = 0; i < WIDTH; ++i) {
      if (first_row + i < m) STORE_RESULT(ELEMENT_AT(sum, i), first_row + i, column);
    }
  }
}
