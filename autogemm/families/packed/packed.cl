// GEMM for CPUs, in one launch. For each block of k, a work-group packs its rows of A into local
// memory, where they stay in the core's L2 cache, and sweeps them with panels of B. B is taken a
// slab of several panels at a time, and is read where it lies unless PACK_B is set.

#include "families/packed/store.cl"
#include "parts/cpu/block.cl"

#if IS_COMPLEX
#define ONE ((acc_t)((real_t)1, (real_t)0))
#else
#define ONE ((acc_t)1)
#endif

// All of the block's rows times one panel of B. If C has the sums' type, each block of k adds to
// it. If it has another, that would round them midway, so they wait in `kept` until the last.
ALWAYS_INLINE void MultiplyPanel(const Update* update, Tile* tile, const Range rows,
                                 const int column, const int is_first, __local vector_t* kept) {
  const int stores = OUTPUT_IS_ACC || update->is_last;
  NO_UNROLL
  for (int row = rows.begin; row < rows.end; row += TILE_ROWS) {
    tile->rows = LESSER(rows.end - row, TILE_ROWS);
    if (stores) PrefetchTile(update->c, update->ldc, row, column, tile->columns);
    if (stores && ADDEND) {
      PrefetchTile(update->epilogue.addend, update->epilogue.addend_ld, row, column, tile->columns);
    }
    vector_t sums[TILE_SUMS];
    UNROLL
    for (int i = 0; i < TILE_SUMS; ++i)
      sums[i] = OUTPUT_IS_ACC || CONVERTS_SUMS || is_first ? ZERO_VECTOR : kept[i];
    MultiplyTile(sums, tile);
    tile->a += tile->steps * TILE_VECTORS;
#if BYTE_DOTS
    RemoveExcess(sums, tile->a);
    tile->a += TILE_VECTORS;
#endif
#if CONVERTS_SUMS
    // Lanes sum one block of k exactly, but not all. From here on they hold the bits of integers.
    UNROLL
    for (int i = 0; i < TILE_SUMS; ++i) {
      const acc_vector_t before = JOIN(as_uint, LANES)(is_first ? ZERO_VECTOR : kept[i]);
      sums[i] = JOIN(as_float, LANES)(ToAccVector(sums[i]) + before);
    }
#endif
    if (stores) {
      StoreTile(update, sums, row, column, tile->rows, tile->columns);
    } else {
      UNROLL
      for (int i = 0; i < TILE_SUMS; ++i) kept[i] = sums[i];
    }
    if (!OUTPUT_IS_ACC) kept += TILE_SUMS;
  }
}

// Points the tile at a slab's first panel, and returns the distance to the next.
ALWAYS_INLINE long FetchSlab(Tile* tile, __local lane_t* packed, const __global stored_t* b,
                             const long ldb, const int columns, const int depth) {
#if PACK_B
  PackB(packed, b, ldb * PARTS, columns, depth);
  tile->b = packed;
  tile->ldb = PACKED_LDB(tile->steps);
  return PACKED_B_PANEL(tile->steps);
#else
  tile->b = b;
  tile->ldb = ldb * PARTS;
  return B_COLUMN_STEP * TILE_COLUMNS * PARTS;
#endif
}

// Local memory holds A from its start, B from vector `b_start` and kept sums from `kept_start`. The
// rates are those of Tile.
COMPILED_ONCE void MultiplyBlock(BLOCK_PARAMETERS, const int slab_columns, const int b_start,
                                 const int kept_start, const int a_rate, const int b_rate,
                                 __local vector_t* memory, const uint index) {
  START_BLOCK(index);
  const int rows = block.rows.end - block.rows.begin;
  // An item whose alpha is 0 makes one pass of no depth.
  const int end_step = LISTED && IsZero(alpha) ? block.steps.begin : block.steps.end;
  const int keeps_sums = !OUTPUT_IS_ACC && end_step - block.steps.begin > block_k;
  const int kept_per_panel = keeps_sums ? (rows + TILE_ROWS - 1) / TILE_ROWS * TILE_SUMS : 0;
  const int looks_at_next_item = !LISTED && !GROUPING && (a_stride | b_stride) != 0;

  Update update = UPDATE_OF_CALL(0);
  Tile tile;
  tile.a_rate = a_rate;
  tile.b_rate = b_rate;
  NO_UNROLL
  for (int step = block.steps.begin; !update.is_last; step += block_k) {
    const int depth = LESSER(end_step - step, block_k);
    update.is_last = step + depth == end_step;
    tile.steps = STEPS(depth);
    PackA(memory, A_AT(block.rows.begin, step), lda * PARTS, rows, depth);
    // After the last pass, this thread is likely to go on with the batch's next item.
    const int next_step = update.is_last ? block.steps.begin : step + depth;
    const int next_depth =
        update.is_last && !looks_at_next_item ? 0 : LESSER(end_step - next_step, block_k);
    const long to_next_item = update.is_last ? PARTS : 0;
    Aim(&tile.next_a, A_AT(block.rows.begin, next_step) + to_next_item * a_stride, lda, A_K_MAJOR,
        rows, next_depth);
    __local vector_t* kept = memory + kept_start;

    NO_UNROLL
    for (int slab = block.columns.begin; slab < block.columns.end; slab += slab_columns) {
      const int end_slab = LESSER(slab + slab_columns, block.columns.end);
      if (end_slab < block.columns.end) {
        Aim(&tile.next_b, B_AT(end_slab, step), ldb, B_K_MAJOR,
            LESSER(block.columns.end - end_slab, slab_columns), depth);
      } else {
        Aim(&tile.next_b, B_AT(block.columns.begin, next_step) + to_next_item * b_stride, ldb,
            B_K_MAJOR, LESSER(block.columns.end - block.columns.begin, slab_columns), next_depth);
      }
      const long panel_stride = FetchSlab(&tile, (__local lane_t*)(memory + b_start),
                                          B_AT(slab, step), ldb, end_slab - slab, depth);
      NO_UNROLL
      for (int column = slab; column < end_slab; column += TILE_COLUMNS) {
        tile.a = memory;
        tile.columns = LESSER(end_slab - column, TILE_COLUMNS);
        MultiplyPanel(&update, &tile, block.rows, column, step == block.steps.begin, kept);
        tile.b += panel_stride;
        kept += kept_per_panel;
      }
    }
    if (OUTPUT_IS_ACC) {
      update.beta = ONE;
      update.epilogue.addend = c;
      update.epilogue.addend_ld = ldc;
    }
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_packed(PACKED_BLOCK_PARAMETERS) {
  UNPACK_BLOCKS;
  __local vector_t memory[LOCAL_VECTORS];
  MultiplyBlock(BLOCK_ARGUMENTS, (int)more.s1, (int)more.s2, (int)more.s3, (int)more.s4,
                (int)more.s5, memory, (uint)get_group_id(0));
}
