// One work-item computes a tile of C, whose sums stay in local memory until they are complete. For
// each step of k it copies both inputs there, and runs a register tile of two vectors over them.
// Only A is ever turned, since B's elements are read one at a time.

#include "families/general/general.cl"
#include "parts/cpu/update.cl"

#define TILE_M ((int)form.s7)
#define TILE_N ((int)form.s8)
#define TILE_K ((int)form.s9)

// Twelve vectors of sums fit the registers of every processor.
#define LANE_COLUMNS 6
#define COLUMNS (LANE_COLUMNS / PARTS)

#define VECTORS_FOR(elements) (((elements) + VECTOR_ELEMENTS - 1) / VECTOR_ELEMENTS)

// Copies `lines` runs of `length` elements, `pitch` vectors apart.
COMPILED_ONCE void CopyLines(__local vector_t* target, const int pitch,
                             const __global input_t* source, const long ld, const int lines,
                             const int length) {
  NO_UNROLL
  for (int line = 0; line < lines; ++line, target += pitch, source += ld) {
    PREFETCH(source + 4 * ld);
    PackRun(target, (const __global stored_t*)source, length * PARTS);
  }
}

// Leaves op(A) with its rows in vectors, and its steps of k `pitch` vectors apart.
ALWAYS_INLINE void CopyTurned(__local vector_t* target, const int pitch, __local vector_t* line,
                              const __global input_t* source, const long ld, const int rows,
                              const int depth) {
  NO_UNROLL
  for (int step = 0; step < depth; ++step)
    target[step * pitch + VECTORS_FOR(rows) - 1] = ZERO_VECTOR;
  NO_UNROLL
  for (int row = 0; row < rows; ++row) {
    CopyLines(line, 0, source + ld * row, ld, 1, depth);
    const __local lane_t* from = (const __local lane_t*)line;
    __local lane_t* to = (__local lane_t*)target + row * PARTS;
    NO_UNROLL
    for (int step = 0; step < depth; ++step, from += PARTS, to += pitch * LANES) {
      to[0] = from[0];
      if (IS_COMPLEX) to[1] = from[1];
    }
  }
}

// Where the copy of an input lies. B's distances count lanes, and A's vectors.
typedef struct {
  const __local vector_t* a;
  int a_k_step;
  const __local lane_t* b;
  int b_k_step;
  int b_column_step;
  int depth;
  int conjugate_a;
  int conjugate_b;
} Copies;

// Adds to two vectors of COLUMNS columns. Past an edge it repeats the last vector or column, whose
// sums have room and are never stored.
ALWAYS_INLINE void AddRegisterTile(__local acc_vector_t* tile, const int pitch,
                                   const Copies* copies, const int vector, const int vectors,
                                   const int column, const int columns) {
  const __local vector_t* a = copies->a + vector;
  const long second = vector + 1 < vectors;
  const __local lane_t* b = copies->b;
  long b_offsets[COLUMNS];
  vector_t sums[2][LANE_COLUMNS];
  UNROLL
  for (int j = 0; j < LANE_COLUMNS; ++j) {
    b_offsets[j / PARTS] = LESSER(column + j / PARTS, columns - 1) * copies->b_column_step;
    sums[0][j] = sums[1][j] = ZERO_VECTOR;
  }
  NO_UNROLL
  for (int left = copies->depth; left > 0; --left, a += copies->a_k_step, b += copies->b_k_step) {
    UNROLL
    for (int j = 0; j < LANE_COLUMNS; ++j) {
      const lane_t y = b[b_offsets[j / PARTS] + j % PARTS];
      sums[0][j] = a[0] * y + sums[0][j];
      sums[1][j] = a[second] * y + sums[1][j];
    }
  }
  UNROLL
  for (int i = 0; i < 2 * COLUMNS; ++i) {
    tile[(column + i / 2) * pitch + vector + i % 2] +=
        JoinParts(sums[i % 2] + i / 2 * PARTS, copies->conjugate_a, copies->conjugate_b);
  }
}

COMPILED_ONCE void ComputeTile(GENERAL_PARAMETERS, const uint index, __local vector_t* memory) {
  UNPACK_CALL;
  const uint tile_rows = ((uint)m + TILE_M - 1) / TILE_M;
  const uint tile_columns = ((uint)n + TILE_N - 1) / TILE_N;
  const int part = (int)(index / tile_rows / tile_columns);
  const int item = PASS == LEAVE_SLICES ? part / SLICES : part;
  const int row = (int)(index % tile_rows) * TILE_M;
  const int column = (int)(index / tile_rows % tile_columns) * TILE_N;
  const int rows = LESSER(TILE_M, (int)m - row);
  const int columns = LESSER(TILE_N, (int)n - column);
  const int vectors = VECTORS_FOR(rows);

  // Odd pitches spread the lines over the cache's sets. The host has counted on these sizes.
  const int pitch = (vectors + 1) | 1;
  const int b_pitch = VECTORS_FOR(B_K_MAJOR ? TILE_K : TILE_N) | 1;
  __local acc_vector_t* const tile = (__local acc_vector_t*)memory;
  __local vector_t* const a_copy = memory + pitch * TILE_N;
  __local vector_t* const b_copy = a_copy + pitch * TILE_K;
  NO_UNROLL
  for (int i = 0; i < pitch * ((columns + COLUMNS - 1) / COLUMNS * COLUMNS); ++i) {
    tile[i] = (acc_vector_t)((real_t)0);
  }

  const __global acc_t* const sums_to_add = SUMS_TO_ADD(item * SLICES) + row + lda * column;
  __global acc_t* const sums_to_leave = SUMS_TO_LEAVE(part) + row + ldc * column;
  SELECT_ANY_ITEM(item);
  const int k_begin = PASS == LEAVE_SLICES ? part % SLICES * SLICE_K : 0;
  const int k_end = PASS == ADD_SLICES ? 0 : k_begin + LESSER(SLICE_K, (int)k - k_begin);
  NO_UNROLL
  for (int step = k_begin; step < k_end; step += TILE_K) {
    const int depth = LESSER(TILE_K, k_end - step);
    const __global input_t* const a_first = a + A_ROW_STEP * row + A_K_STEP * step;
    if (A_K_MAJOR) {
      CopyTurned(a_copy, pitch, b_copy, a_first, lda, rows, depth);
    } else {
      CopyLines(a_copy, pitch, a_first, lda, depth, rows);
    }
    CopyLines(b_copy, b_pitch, b + B_COLUMN_STEP * column + B_K_STEP * step, ldb,
              B_K_MAJOR ? columns : depth, B_K_MAJOR ? depth : columns);
    const Copies copies = {a_copy,
                           pitch,
                           (const __local lane_t*)b_copy,
                           B_K_MAJOR ? PARTS : b_pitch * LANES,
                           B_K_MAJOR ? b_pitch * LANES : PARTS,
                           depth,
                           A_CONJUGATE,
                           B_CONJUGATE};
    NO_UNROLL
    for (int vector = 0; vector < vectors; vector += 2) {
      NO_UNROLL
      for (int j = 0; j < columns; j += COLUMNS) {
        AddRegisterTile(tile, pitch, &copies, vector, vectors, j, columns);
      }
    }
  }

  const Update update = UPDATE_OF_CALL(1);
  NO_UNROLL
  for (int j = 0; j < columns; ++j) {
    __local acc_t* const sums = (__local acc_t*)(tile + j * pitch);
    NO_UNROLL
    for (int i = 0; PASS != WHOLE_PRODUCT && i < rows; ++i) {
      if (PASS == LEAVE_SLICES) sums_to_leave[i + ldc * j] = sums[i];
      NO_UNROLL
      for (int slice = 0; PASS == ADD_SLICES && slice < SLICES; ++slice) {
        sums[i] += sums_to_add[i + lda * j + a_stride * slice];
      }
    }
    NO_UNROLL
    for (int vector = 0; PASS != LEAVE_SLICES && vector < vectors; ++vector) {
      const int i = vector * VECTOR_ELEMENTS;
      // An item of a list may have an alpha of 0, and its inputs then must not reach C.
      UpdateVector(&update, IsZero(alpha) ? (acc_vector_t)((real_t)0) : tile[j * pitch + vector],
                   row + i, column + j, rows - i);
    }
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_general_cpu(GENERAL_PARAMETERS) {
  __local vector_t memory[LOCAL_VECTORS];
  ComputeTile(PACKED_ARGUMENTS, form, (uint)get_group_id(0), memory);
}
