// Which block of C, slice of k and item of the batch a work-group computes. BlockFamily is the
// host's half. A work-group is one work-item, so that it is one thread's plain loop nest.

#include "parts/cpu/vectors.cl"
#include "parts/schedule/groups.cl"

// What a kernel takes, and its first statement. Lanes 1 and up of `more` are its own.
#define PACKED_BLOCK_PARAMETERS PACKED_PARAMETERS, const long16 more
#define UNPACK_BLOCKS                                                    \
  UNPACK_CALL;                                                           \
  const int row_parts = (int)numbers.sd, column_parts = (int)numbers.se; \
  const int slices = (int)numbers.sf, block_k = (int)more.s0

// What its body takes.
#define BLOCK_PARAMETERS \
  GEMM_PARAMETERS, const int row_parts, const int column_parts, const int slices, const int block_k

#define BLOCK_ARGUMENTS GEMM_ARGUMENTS, row_parts, column_parts, slices, block_k

typedef struct {
  int begin;
  int end;
} Range;

typedef struct {
  Range rows;
  Range columns;
  Range steps;  // Of k.
  uint item;
  uint part;  // Counts slices as well as items: the index of the output.
} Block;

// Part `index` of `parts`, when `extent` is shared evenly in multiples of `granule`.
Range Share(const int extent, const int granule, const uint index, const int parts) {
  Range range;
  range.begin = 0;
  range.end = extent;
  if (parts == 1) return range;
  const long granules = (extent + granule - 1) / granule;
  range.begin = (int)(granules * index / parts) * granule;
  range.end = LESSER((int)(granules * (index + 1) / parts) * granule, extent);
  return range;
}

// Neighbouring work-groups share columns of B.
Block FindBlock(const uint index, const int m, const int n, const int k, const int row_parts,
                const int column_parts, const int slices) {
  const uint strip = index / (uint)row_parts;
  Block block;
  block.part = strip / (uint)column_parts;
  block.item = block.part / (uint)slices;
  block.rows = Share(m, ROW_GRANULE, index % (uint)row_parts, row_parts);
  block.columns = Share(n, COLUMN_GRANULE, strip % (uint)column_parts, column_parts);
  block.steps = Share(k, K_GRANULE, block.part % (uint)slices, slices);
  return block;
}

// START_BLOCK declares the work-group's `block` and selects its item, or returns if it has none.
#if GROUPING
Block BlockInGroup(const Group* group, const int k) {
  Block block =
      FindBlock((uint)group->tile, group->end_row - group->row, group->end_column - group->column,
                k, (int)group->tile_rows, (int)group->tile_columns, 1);
  block.rows.begin += group->row;
  block.rows.end += group->row;
  block.columns.begin += group->column;
  block.columns.end += group->column;
  block.item = block.part = (uint)group->item;
  return block;
}

// Groups differ in their numbers of parts, so those arguments hold the largest block's extents.
#define START_BLOCK(index)                                     \
  DECLARE_GROUP(group);                                        \
  ENTER_GROUP(group, index, row_parts, column_parts, return ); \
  const Block block = BlockInGroup(&group, (int)k);            \
  SELECT_ITEM(block.item)
#else
#define FIND_BLOCK(index) FindBlock(index, (int)m, (int)n, (int)k, row_parts, column_parts, slices)
#define START_BLOCK(index)               \
  const Block block = FIND_BLOCK(index); \
  SELECT_ITEMS(block.item, block.part)
#endif

// The lanes of op(A) and op(B) from an element on.
#define A_AT(row, step) ((const __global stored_t*)(a + A_ROW_STEP * (row) + A_K_STEP * (step)))
#define B_AT(column, step) \
  ((const __global stored_t*)(b + B_COLUMN_STEP * (column) + B_K_STEP * (step)))
