// Finishes C from the planes' products or, where the guard said so, from the native sums. Those are
// passed as A, so `a` is the scratch. Each work-group lies within one cell.

#include "families/emulated/scheme.cl"
#include "parts/epilogue/epilogue.cl"

#define GROUP_COLUMNS (THREADS / GROUP_ROWS * JOINED_COLUMNS)

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void join_planes(PACKED_PARAMETERS,
                                                                               const long16 more) {
  UNPACK_CALL;
  const __global uchar* const scratch = (const __global uchar*)a;
  const long padded_m = more.s0, padded_n = more.s1;
  const uint row_groups = (uint)padded_m / GROUP_ROWS;
  const uint column_groups = (uint)padded_n / GROUP_COLUMNS;
  const uint group = (uint)get_group_id(0), id = (uint)get_local_id(0);
  const int row = (int)(group % row_groups * GROUP_ROWS + id % GROUP_ROWS);
  const int column =
      (int)(group / row_groups % column_groups * GROUP_COLUMNS + id / GROUP_ROWS * JOINED_COLUMNS);
  const int item = (int)(group / row_groups / column_groups);
  if (row >= m || column >= n) return;

  const __global int* const a_shifts = (const __global int*)(scratch + more.s2) + padded_m * item;
  const __global int* const b_shifts = (const __global int*)(scratch + more.s3) + padded_n * item;
  const int is_native =
      IsAnyNative(scratch + more.s4, (int)m, (int)n, item, (int2)(row), (int2)(column));
  SELECT_ITEM(item);

  acc_t sums[JOINED_COLUMNS];
  if (is_native) {
    UNROLL
    for (int i = 0; i < JOINED_COLUMNS; ++i) sums[i] = a[row + lda * (column + i)];
  } else {
    UNROLL
    for (int i = 0; i < JOINED_COLUMNS; ++i) {
      const long index = row + padded_m * (column + i);
      sums[i] = ldexp(JoinSums(scratch + more.s5, padded_m * padded_n, item, index),
                      -a_shifts[row] - b_shifts[column + i]);
    }
  }
  UNROLL
  for (int i = 0; i < JOINED_COLUMNS; ++i) {
    if (column + i < n) STORE_RESULT(sums[i], row, column + i);
  }
}
