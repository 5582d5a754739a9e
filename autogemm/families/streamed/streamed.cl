// GEMM for CPUs when one input is much smaller than the other. The small one is packed, a block of
// k at a time, and the large one is read once where it lies. A block's sums stay in local memory
// until k is done.

#include "families/streamed/sides.cl"
#include "parts/cpu/block.cl"
#include "parts/cpu/update.cl"

#if WIDE_K_MAJOR
#include "families/streamed/dot_tile.cl"
#else
#include "families/streamed/outer_tile.cl"
#endif

#define WIDE_AT(line, step) \
  ((const __global wide_t*)PICK_WIDE(A_AT, B_AT)(line, WEIGHTS_TO_ELEMENTS(step)))
#define NARROW_AT PICK_NARROW(A_AT, B_AT)

// `totals` has a line of `totals_ld` elements for each narrow line.
ALWAYS_INLINE void StoreBlock(const Update* update, const Block* block, const __local acc_t* totals,
                              const long totals_ld) {
  const int rows = block->rows.end - block->rows.begin;
  NO_UNROLL
  for (int column = block->columns.begin; column < block->columns.end; ++column) {
    NO_UNROLL
    for (int row = 0; row < rows; row += VECTOR_ELEMENTS) {
#if STREAM_B
      Elements sums;
      UNROLL
      for (int i = 0; i < VECTOR_ELEMENTS; ++i) {
        sums.at[i] = totals[LESSER(row + i, rows - 1) * totals_ld];
      }
      const acc_vector_t sum = sums.vector;
#else
      const acc_vector_t sum = *(const __local acc_vector_t*)(totals + row);
#endif
      UpdateVector(update, sum, block->rows.begin + row, column, rows - row);
    }
    totals += STREAM_B ? 1 : totals_ld;
  }
}

// Local memory holds the totals from its start, and the narrow input from vector `narrow_start`.
COMPILED_ONCE void MultiplyBlock(BLOCK_PARAMETERS, const int totals_ld, const int narrow_start,
                                 const int narrow_ld, const long ahead, __local vector_t* memory,
                                 const uint index) {
  START_BLOCK(index);
  const Range wide = PICK_WIDE(block.rows, block.columns);
  const Range narrow = PICK_NARROW(block.rows, block.columns);
  const int narrow_lines = narrow.end - narrow.begin;
  const int end_step = LISTED && IsZero(alpha) ? block.steps.begin : block.steps.end;
  NO_UNROLL
  for (int i = 0; i < narrow_start; ++i) memory[i] = ZERO_VECTOR;

  Tile tile;
  tile.wide_ld = PICK_WIDE(lda, ldb) * PARTS;
  tile.narrow_ld = narrow_ld;
  tile.totals_ld = totals_ld;
  tile.ahead = ahead;
  NO_UNROLL
  for (int step = block.steps.begin; step < end_step; step += block_k) {
    tile.depth = LESSER(end_step - step, block_k);
    PackNarrow(memory + narrow_start, narrow_ld, NARROW_AT(narrow.begin, step),
               PICK_NARROW(lda, ldb) * PARTS, narrow_lines, tile.depth);
    NO_UNROLL
    for (int line = wide.begin; line < wide.end; line += TILE_LINES) {
      tile.wide = WIDE_AT(line, step);
      tile.wide_lines = wide.end - line;
      NO_UNROLL
      for (int j = 0; j < narrow_lines; j += TILE_NARROW) {
        tile.narrow = memory + narrow_start + j * narrow_ld;
        tile.totals = (__local acc_t*)memory + j * totals_ld + (line - wide.begin);
        MultiplyTile(&tile);
      }
    }
  }
  const Update update = UPDATE_OF_CALL(1);
  StoreBlock(&update, &block, (const __local acc_t*)memory, totals_ld);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_streamed(
    PACKED_BLOCK_PARAMETERS) {
  UNPACK_BLOCKS;
  __local vector_t memory[LOCAL_VECTORS];
  MultiplyBlock(BLOCK_ARGUMENTS, (int)more.s1, (int)more.s2, (int)more.s3, more.s4, memory,
                (uint)get_group_id(0));
}
