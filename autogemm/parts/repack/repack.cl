// Copies A, B or both into aligned scratch, one block of EDGE x EDGE elements for each work-group.
// Going through local memory keeps reads and writes contiguous whether or not the copy is turned.

#include "parts/vectors.cl"

#if INTO_PLANES
#include "formats/split.cl"
#define PLANES 3
typedef ushort copy_t;
#define COPY_WIDTH 8
#else
#define PLANES 1
typedef input_t copy_t;
#define COPY_WIDTH (16 / INPUT_SIZE)
#endif
typedef VECTOR_OF(copy_t, 16) CopyVector;

// One more bank than a whole number of them, so that rows and columns both spread over the banks.
#define PITCH (EDGE + GREATER(1, 4 / INPUT_SIZE))

// Stores one vector of each plane.
ALWAYS_INLINE void StoreCopy(__global copy_t* copy, const long plane_stride,
                             const input_t* values) {
#if INTO_PLANES
  CopyVector vectors[PLANES];
  UNROLL
  for (int i = 0; i < COPY_WIDTH; ++i) {
    copy_t planes[PLANES];
    SplitIntoPlanes(values[i], planes);
    UNROLL
    for (int p = 0; p < PLANES; ++p) APPEND_NARROW(vectors[p], i, planes[p]);
  }
  UNROLL
  for (int p = 0; p < PLANES; ++p) *(__global uint4*)(copy + p * plane_stride) = vectors[p].bits;
#else
  CopyVector vector;
  UNROLL
  for (int i = 0; i < COPY_WIDTH; ++i) APPEND_INPUT(vector, i, values[i]);
  *(__global uint4*)copy = vector.bits;
#endif
}

#define SIDE(name) A_##name
#include "parts/repack/repack.side.cl"
#undef SIDE
#define SIDE(name) B_##name
#include "parts/repack/repack.side.cl"
#undef SIDE

#define UNPACK_COPY(x)                                                                          \
  const long x##_offset = x##_numbers.s0, x##_ld = x##_numbers.s1, x##_stride = x##_numbers.s2; \
  const int x##_rows = (int)x##_numbers.s3, x##_columns = (int)x##_numbers.s4;                  \
  const long x##_copy = x##_numbers.s5, x##_copy_ld = x##_numbers.s6;                           \
  const long x##_copy_stride = x##_numbers.s7;                                                  \
  const int x##_blocks = (int)x##_numbers.s8

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void repack(
    __global copy_t* restrict scratch, const __global input_t* restrict a, const long16 a_numbers,
    const __global input_t* restrict b, const long16 b_numbers) {
  UNPACK_COPY(a);
  UNPACK_COPY(b);
  __local input_t block[EDGE * PITCH];
  const int group = (int)get_group_id(0);
  const int of_a = A_COPIED && (!B_COPIED || group < a_blocks);
  const int index = of_a ? group : group - a_blocks;
  const int rows = of_a ? a_rows : b_rows;
  const int columns = of_a ? a_columns : b_columns;
  const int row_blocks = (rows + EDGE - 1) / EDGE;
  const int column_blocks = (columns + EDGE - 1) / EDGE;
  const int row = index % row_blocks * EDGE;
  const int column = index / row_blocks % column_blocks * EDGE;
  const int item = index / row_blocks / column_blocks;

  if (of_a) {
    A_ReadBlock(block, a + a_offset + a_stride * item, a_ld, row, column, rows, columns);
  } else if (B_COPIED) {
    B_ReadBlock(block, b + b_offset + b_stride * item, b_ld, row, column, rows, columns);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (of_a) {
    A_WriteBlock(block, scratch + a_copy + a_copy_stride * PLANES * item, a_copy_ld, a_copy_stride,
                 row, column, rows, columns);
  } else if (B_COPIED) {
    B_WriteBlock(block, scratch + b_copy + b_copy_stride * PLANES * item, b_copy_ld, b_copy_stride,
                 row, column, rows, columns);
  }
}
