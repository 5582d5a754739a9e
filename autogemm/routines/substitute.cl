// C = alpha * inverse(A) * C by forward substitution, or C = alpha * A * C, for a lower triangle A
// of at most ORDER rows. A work-group holds A and WIDTH columns of C in local memory.

#include "routines/view.cl"

// Rows that are solved in registers between two barriers.
#define STEP (IS_COMPLEX ? 4 : 8)

// The work-items form PARTS rows of ACROSS, and each takes LANES columns. On a CPU there is one,
// and the loops over its lanes become vectors.
#define ACROSS LESSER(WIDTH, GROUP_SIZE)
#define PARTS (GROUP_SIZE / ACROSS)
#define LANES (WIDTH / ACROSS)
#define FOR_EACH_LANE for (int lane = 0; lane < LANES && lane < lanes; ++lane)

// The extra element keeps the work-items that move a column in different banks.
#define PITCH (WIDTH + (GROUP_SIZE > 1))
#define X(row, column) tile[(row)*PITCH + (column)]
#define T(row, column) triangle[(row) * ((row) + 1) / 2 + (column)]

// Shares out the elements (i, j) of a view that has `columns` <= SPAN, from `first_row` in each
// column and up to `end_column` in each row. What is near in memory goes to neighbouring
// work-items, or to a lone work-item's inner loop.
#define SHARE_OUT(view, SPAN, columns, first_row, end_column, STATEMENT)                    \
  if ((abs(view.row_step) <= abs(view.column_step)) == (GROUP_SIZE == 1)) {                 \
    const int abreast = LESSER(SPAN, GROUP_SIZE);                                           \
    for (int j = id % abreast; j < (columns); j += abreast) {                               \
      for (int i = order - 1 - id / abreast; i >= (first_row); i -= GROUP_SIZE / abreast) { \
        STATEMENT;                                                                          \
      }                                                                                     \
    }                                                                                       \
  } else {                                                                                  \
    const int abreast = LESSER(ORDER, GROUP_SIZE);                                          \
    for (int i = id % abreast; i < order; i += abreast) {                                   \
      for (int j = id / abreast; j < (end_column); j += GROUP_SIZE / abreast) STATEMENT;    \
    }                                                                                       \
  }

// A true division, since a reciprocal would overflow on a tiny diagonal. Complex numbers go by
// Smith's method, which squares nothing.
acc_t Divide(const acc_t x, const acc_t by) {
#if IS_COMPLEX
  if (by.y == (real_t)0) return x / by.x;
  if (fabs(by.x) >= fabs(by.y)) {
    const real_t ratio = by.y / by.x;
    return (acc_t)(x.x + x.y * ratio, x.y - x.x * ratio) / (by.x + by.y * ratio);
  }
  const real_t ratio = by.x / by.y;
  return (acc_t)(x.x * ratio + x.y, x.y * ratio - x.x) / (by.x * ratio + by.y);
#else
  return x / by;
#endif
}

// Solves the STEP rows from `top`, in `lanes` columns from the tile's first.
ALWAYS_INLINE void SolveStep(const __local acc_t* triangle, __local acc_t* tile, const int top,
                             const int lanes) {
  acc_t corner[STEP][STEP];
  UNROLL
  for (int i = 0; i < STEP; ++i) {
    UNROLL
    for (int j = 0; j < STEP; ++j) corner[i][j] = j <= i ? T(top + i, top + j) : ZERO;
  }
  FOR_EACH_LANE {
    acc_t x[STEP];
    UNROLL
    for (int i = 0; i < STEP; ++i) x[i] = X(top + i, lane);
    UNROLL
    for (int j = 0; j < STEP; ++j) {
      x[j] = Divide(x[j], corner[j][j]);
      X(top + j, lane) = x[j];
      UNROLL
      for (int i = 0; i < STEP; ++i) {
        if (i > j) x[i] = MultiplyAdd(-corner[i][j], x[j], x[i]);
      }
    }
  }
}

// Takes the solved rows from `top` out of every PARTS-th row from `first`.
ALWAYS_INLINE void Eliminate(const __local acc_t* triangle, __local acc_t* tile, const int top,
                             const int first, const int order, const int lanes) {
  acc_t solved[STEP][LANES];
  UNROLL
  for (int j = 0; j < STEP; ++j) {
    FOR_EACH_LANE solved[j][lane] = X(top + j, lane);
  }
  for (int i = first; i < order; i += PARTS) {
    acc_t factors[STEP];
    UNROLL
    for (int j = 0; j < STEP; ++j) factors[j] = -T(i, top + j);
    FOR_EACH_LANE {
      acc_t x = X(i, lane);
      UNROLL
      for (int j = 0; j < STEP; ++j) x = MultiplyAdd(factors[j], solved[j][lane], x);
      X(i, lane) = x;
    }
  }
}

acc_t RowTimesColumn(const __local acc_t* triangle, const __local acc_t* tile, const int row,
                     const int column) {
  acc_t sum = ZERO;
  for (int j = 0; j <= row; ++j) sum = MultiplyAdd(T(row, j), X(j, column), sum);
  return sum;
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void substitute(
    const acc_t alpha, const __global acc_t* a, __global acc_t* c, const long16 views,
    const long16 numbers) {
  __local acc_t triangle[ORDER * (ORDER + 1) / 2];
  __local acc_t tile[ORDER * PITCH];
  UNPACK_VIEWS(views, 0);
  (void)b_view;
  const int solves = (int)numbers.s0, order = (int)numbers.s1, id = (int)get_local_id(0);
  const long left = (long)get_group_id(0) * WIDTH;
  const int width = (int)min(numbers.s2 - left, (long)WIDTH);
  const int unit = (a_view.traits & UNIT_DIAGONAL) != 0;
  const int part = id / ACROSS, first_lane = id % ACROSS * LANES, lanes = width - first_lane;

  SHARE_OUT(a_view, ORDER, order, j + unit, i + 1 - unit, T(i, j) = ELEMENT(a, i, j))
  SHARE_OUT(c_view, WIDTH, width, 0, width, X(i, j) = Scale(alpha, STORED(c, i, left + j)))
  for (int i = id; unit && i < order; i += GROUP_SIZE) T(i, i) = ONE;
  // Rows of the identity fill the last step.
  for (int i = order + part; i < (order + STEP - 1) / STEP * STEP; i += PARTS) {
    for (int j = id % ACROSS; j <= i; j += ACROSS) T(i, j) = i == j ? ONE : ZERO;
    FOR_EACH_LANE X(i, first_lane + lane) = ZERO;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int top = 0; top < (solves ? order : 0); top += STEP) {
    if (part == 0) SolveStep(triangle, tile + first_lane, top, lanes);
    barrier(CLK_LOCAL_MEM_FENCE);
    Eliminate(triangle, tile + first_lane, top, top + STEP + part, order, lanes);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  SHARE_OUT(c_view, WIDTH, width, 0, width,
            STORED(c, i, left + j) = solves ? X(i, j) : RowTimesColumn(triangle, tile, i, j))
}
