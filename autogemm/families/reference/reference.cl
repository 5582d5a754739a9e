// One work-item for each element of C: no local memory, no barriers, no wide vectors.

#include "parts/dot_product.cl"
#include "parts/epilogue/epilogue.cl"
#include "parts/schedule/groups.cl"

void ComputeElement(GEMM_PARAMETERS, const long index) {
#if GROUPING
  DECLARE_GROUP(group);
  ENTER_GROUP(group, index, 1, 1, return );
  const long row = group.row + group.tile % group.tile_rows;
  const long column = group.column + group.tile / group.tile_rows;
  SELECT_ITEM(group.item);
#else
  const long row = index % m;
  const long column = index / m % n;
  SELECT_ITEM(index / m / n);
#endif
  // With k of 0 the inputs may be null, and an alpha that is not finite must not reach C.
  if (k == 0) alpha = ZERO_RESULT;
  const acc_t sum = k == 0 ? ZERO : DOT_PRODUCT(row, column);
  STORE_RESULT(sum, row, column);
}

__kernel void gemm_reference(GEMM_PARAMETERS, const long elements) {
  for (long index = (long)get_global_id(0); index < elements; index += (long)get_global_size(0)) {
    ComputeElement(GEMM_ARGUMENTS, index);
  }
}
