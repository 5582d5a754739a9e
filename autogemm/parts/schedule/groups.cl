// Which group of a grouped call a tile belongs to. groups.cpp is the host's half.
//
// The tiles of all groups are numbered in one sequence, whatever their size, so no launch has to
// prepare a table. The host knows only a bound on their number, and some numbers stand for no tile.

#include "parts/call.cl"

typedef struct {
  int item;
  int row;  // The group's rows of C are [row, end_row), and so for columns.
  int end_row;
  int column;
  int end_column;
  uint tile_rows;
  uint tile_columns;
  long tile;  // Counts from the group's first.
  // How far a search through counts has come.
  int dealt;
  uint strips_before;
} Group;

// Field by field, since Clover's compiler crashes on an initialiser of zeros.
#define DECLARE_GROUP(group)                                                                  \
  Group group;                                                                                \
  group.item = group.row = group.end_row = group.column = group.end_column = group.dealt = 0; \
  group.tile_rows = group.tile_columns = group.strips_before = 0;                             \
  group.tile = 0

#define TILES_OVER(extent, tile) (((uint)(extent) + (uint)(tile)-1) / (uint)(tile))

#if GROUPING == LISTED_GROUPS
// autogemm::GroupSizes. These follow the list's items.
typedef struct {
  int m, n, k, padding;
  long lda, ldb, ldc;
  long rows_before, columns_before, elements_before;
} GroupSizes;
#define SIZES_OF_GROUPS ((const __global GroupSizes*)(items + 8 * groups))

// The area of the groups before this one, each with a tile's extents less one added to its own.
// That leaves room for all of their tiles, and takes only sums that hold for every size of tile.
ALWAYS_INLINE long AreaBefore(const __global GroupSizes* sizes, const int item, const long tile_m,
                              const long tile_n) {
  return sizes[item].elements_before + sizes[item].rows_before * (tile_n - 1) +
         (sizes[item].columns_before + item * (tile_n - 1)) * (tile_m - 1);
}

ALWAYS_INLINE int FindGroup(Group* group, const __global GroupSizes* sizes, const int groups,
                            const long index, const int tile_m, const int tile_n) {
  const long tile_area = (long)tile_m * tile_n;
  int item = 0;
  for (int end = groups; end - item > 1;) {
    const int middle = (item + end) / 2;
    if (AreaBefore(sizes, middle, tile_m, tile_n) < (index + 1) * tile_area) {
      item = middle;
    } else {
      end = middle;
    }
  }
  group->item = item;
  group->end_row = sizes[item].m;
  group->end_column = sizes[item].n;
  group->tile_rows = TILES_OVER(group->end_row, tile_m);
  group->tile_columns = TILES_OVER(group->end_column, tile_n);
  group->tile = index - (long)((ulong)AreaBefore(sizes, item, tile_m, tile_n) / (ulong)tile_area);
  return group->tile < (long)group->tile_rows * group->tile_columns;
}

#define FIND_GROUP(group, index, tile_m, tile_n) \
  FindGroup(&group, SIZES_OF_GROUPS, (int)groups, index, tile_m, tile_n)
#define TAKE_LAYOUT(item)          \
  k = SIZES_OF_GROUPS[item].k;     \
  lda = SIZES_OF_GROUPS[item].lda; \
  ldb = SIZES_OF_GROUPS[item].ldb; \
  ldc = SIZES_OF_GROUPS[item].ldc; \
  addend_ld = items[8 * (long)(item) + 3]

#elif GROUPING
#define IF_ROWS(x, y) (GROUPING == COUNTED_ROWS ? (x) : (y))

// A strip is the tiles across one tile's worth of the counted rows or columns. The search goes on
// from where the last one ended. Each count is clamped to what is left, so none can lead outside.
ALWAYS_INLINE int FindGroup(Group* group, const __global int* counts, const int groups, const int m,
                            const int n, const long index, const int tile_m, const int tile_n) {
  const uint across = IF_ROWS(TILES_OVER(n, tile_n), TILES_OVER(m, tile_m));
  NO_UNROLL
  for (; group->item < groups; ++group->item) {
    const int count = clamp(counts[group->item], 0, IF_ROWS(m, n) - group->dealt);
    const uint strips = TILES_OVER(count, IF_ROWS(tile_m, tile_n));
    if (index < (long)(group->strips_before + strips) * across) {
      group->row = IF_ROWS(group->dealt, 0);
      group->end_row = IF_ROWS(group->dealt + count, m);
      group->column = IF_ROWS(0, group->dealt);
      group->end_column = IF_ROWS(n, group->dealt + count);
      group->tile_rows = IF_ROWS(strips, across);
      group->tile_columns = IF_ROWS(across, strips);
      group->tile = index - (long)group->strips_before * across;
      return 1;
    }
    group->dealt += count;
    group->strips_before += strips;
  }
  return 0;
}

#define FIND_GROUP(group, index, tile_m, tile_n) \
  FindGroup(&group, items + counts_offset, (int)groups, (int)m, (int)n, index, tile_m, tile_n)
#define TAKE_LAYOUT(item)
#endif

// Moves `group`, which starts as zeros, to the tile with that number, or runs `otherwise` if there
// is none. From then on m and n are where the group ends, which is all that edges need to know.
#define ENTER_GROUP(group, index, tile_m, tile_n, otherwise)        \
  if (!FIND_GROUP(group, (long)(index), tile_m, tile_n)) otherwise; \
  m = group.end_row;                                                \
  n = group.end_column;                                             \
  TAKE_LAYOUT(group.item)
