// Which tile of C, slice of k and item of the batch a work-group computes. TileFamily is the
// host's half. Expects TILE_M and TILE_N.

#include "parts/schedule/groups.cl"

// With MERGES, the kernel adds up the slices of k itself; see merge_slices.cl. With
// SLICES_LAST_WAVE as well, the first `whole_tiles` tiles are not sliced.
#if SLICES_LAST_WAVE
#define LAST_WAVE_PARAMETERS , const long whole_tiles
#else
#define LAST_WAVE_PARAMETERS
#endif

#if MERGES
typedef struct {
  __global ulong* tickets;
  __global uint4* sums;
  int slices;
} Merge;
#define TILE_PARAMETERS                                                  \
  PACKED_PARAMETERS, __global uchar *scratch, const long tickets_offset, \
      const long sums_offset LAST_WAVE_PARAMETERS
#define MERGE_OF_CALL                                                                      \
  {                                                                                        \
    (__global ulong*)(scratch + tickets_offset), (__global uint4*)(scratch + sums_offset), \
        (int)numbers.sd                                                                    \
  }
#else
typedef int Merge;
#define TILE_PARAMETERS PACKED_PARAMETERS
#define MERGE_OF_CALL 0
#endif

typedef struct {
  int row;  // Of the tile's first element.
  int column;
  int item;
  int tile;  // Counts the sliced ones of all items; negative for one before them.
  int slice;
  int part;  // The index of the output, which unless MERGES counts slices as well as items.
  int k_begin;
  int k_length;
} Work;

// A division takes 100 cycles, which the smallest calls notice, and there most quotients are 0.
ALWAYS_INLINE uint Quotient(const uint x, const uint y) { return x < y ? 0 : x / y; }

// Tiles are numbered down each column of a band of `band` tile rows, so that those in flight
// together share rows of A and columns of B in the cache.
ALWAYS_INLINE Work FindWork(const uint index, const int m, const int n, const int k,
                            const int slices, const int slice_k, const int band) {
  const uint tile_rows = ((uint)m + TILE_M - 1) / TILE_M;
  const uint tile_columns = ((uint)n + TILE_N - 1) / TILE_N;
  const uint part = Quotient(index, tile_rows * tile_columns);
  const uint tile = index - part * tile_rows * tile_columns;
  const uint band_start = Quotient(tile, (uint)band * tile_columns) * (uint)band;
  const uint in_band = tile - band_start * tile_columns;
  const uint band_rows = min((uint)band, tile_rows - band_start);

  Work work;
  work.row = (int)(band_start + in_band % band_rows) * TILE_M;
  work.column = (int)(in_band / band_rows) * TILE_N;
  work.item = (int)Quotient(part, (uint)slices);
  work.tile = work.item * (int)(tile_rows * tile_columns) + (int)tile;
  work.slice = (int)part - work.item * slices;
  work.part = MERGES ? work.item : (int)part;
  work.k_begin = work.slice * slice_k;
  work.k_length = min(slice_k, k - work.k_begin);
  return work;
}

#define WORK_ARGUMENTS (int)m, (int)n, (int)k, (int)numbers.sd, (int)numbers.se, (int)numbers.sf

#if GROUPING
ALWAYS_INLINE Work WorkInGroup(const Group* group, const int k, const int band) {
  Work work = FindWork((uint)group->tile, group->end_row - group->row,
                       group->end_column - group->column, k, 1, k, band);
  work.row += group->row;
  work.column += group->column;
  work.item = work.part = group->item;
  return work;
}
#define WORK_IN_GROUP(group) WorkInGroup(&group, (int)k, (int)numbers.sf)
#elif SLICES_LAST_WAVE
// Work-groups start in the order of their numbers, so the short ones fill the gaps at the end.
ALWAYS_INLINE Work FindTileOrSlice(const uint index, const uint whole_tiles, const int m,
                                   const int n, const int k, const int slices, const int slice_k,
                                   const int band) {
  const uint sliced_tiles = ((uint)get_num_groups(0) - whole_tiles) / (uint)slices;
  const uint slice = index < whole_tiles ? 0 : (index - whole_tiles) / sliced_tiles;
  Work work = FindWork(index - slice * sliced_tiles, m, n, k, 1, k, band);
  work.tile -= (int)whole_tiles;
  work.slice = (int)slice;
  work.k_begin = work.slice * slice_k;
  if (work.tile >= 0) work.k_length = min(slice_k, k - work.k_begin);
  return work;
}
#define FIND_WORK(index) FindTileOrSlice((uint)(index), (uint)whole_tiles, WORK_ARGUMENTS)
#else
#define FIND_WORK(index) FindWork((uint)(index), WORK_ARGUMENTS)
#endif

// Declares the work-group's `work` and selects its item, or returns if it has none. STEPS_BUT_LAST
// is how many steps of the main loop come before the last; only a group can have a k of 0.
#if GROUPING
#define START_WORK                                              \
  DECLARE_GROUP(group);                                         \
  ENTER_GROUP(group, get_group_id(0), TILE_M, TILE_N, return ); \
  const Work work = WORK_IN_GROUP(group);                       \
  SELECT_ITEM(work.item)
#define STEPS_BUT_LAST(work) ((work.k_length - 1) / TILE_K)
#else
#define START_WORK                              \
  const Work work = FIND_WORK(get_group_id(0)); \
  RETURN_IF_TILE_IS_GATED(work)                 \
  SELECT_ITEMS(work.item, work.part)
#define STEPS_BUT_LAST(work) ((int)((uint)(work.k_length - 1) / TILE_K))
#endif
