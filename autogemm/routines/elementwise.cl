// C = alpha * A + beta * C, the same with A * B, or an exchange of A and C, each element by itself.
// The product serves rank-1 updates, and whatever GEMM cannot take while there is no scratch.

#include "routines/view.cl"

// The values of Elementwise in kernels.hpp.
#define ADD 0
#define MULTIPLY 1
#define SWAP 2

// Any element of a view, also one that is not stored.
acc_t Read(const __global acc_t* m, const View m_view, const long row, const long column) {
  const int traits = m_view.traits;
  const int outside = ((traits & LOWER) && row < column) || ((traits & UPPER) && row > column);
  if (outside && !(traits & MIRRORED)) return ZERO;
  if (row == column && (traits & UNIT_DIAGONAL)) return ONE;
  const acc_t value = ELEMENT(m, outside ? column : row, outside ? row : column);
  if (!(traits & HERMITIAN)) return value;
  return row == column ? REAL_PART(value) : ConjugateIf(outside, value);
}

// A factor of 1 keeps every bit, also on a device that flushes subnormals.
acc_t Times(const acc_t factor, const acc_t value) {
  return IS_ONE(factor) ? value : Scale(factor, value);
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void elementwise(
    const acc_t alpha, const acc_t beta, __global acc_t* a, const __global acc_t* b,
    __global acc_t* c, const long16 views, const long16 numbers) {
  const int operation = (int)numbers.s0;
  const long rows = numbers.s1, columns = numbers.s2, depth = numbers.s3;
  const long tile_rows = numbers.s4, tile_columns = numbers.s5;
  const uint tiles_down = (uint)numbers.s6, tiles_across = (uint)numbers.s7;
  const uint items_down = GROUP_SIZE == 1 ? 1 : (uint)numbers.s8;

  const uint tile = (uint)get_group_id(0), id = (uint)get_local_id(0);
  UNPACK_VIEWS(views, tile / tiles_down / tiles_across);
  const long top = tile % tiles_down * tile_rows;
  const long left = tile / tiles_down % tiles_across * tile_columns;
  const long bottom = min(top + tile_rows, rows), right = min(left + tile_columns, columns);
  const int is_plain = (a_view.traits & ~CONJUGATED) == 0 && !(c_view.traits & HERMITIAN);

  for (long j = left + id / items_down; j < right; j += GROUP_SIZE / items_down) {
    const long first = ((c_view.traits & LOWER) ? max(top, j) : top) + id % items_down;
    const long end = (c_view.traits & UPPER) ? min(bottom, j + 1) : bottom;
    if (operation == SWAP) {
      for (long i = first; i < end; i += items_down) {
        const acc_t value = STORED(a, i, j);
        STORED(a, i, j) = STORED(c, i, j);
        STORED(c, i, j) = value;
      }
    } else if (is_plain && (operation == ADD || depth == 1)) {
      // The common cases have loops that are simple enough for a CPU's compiler to vectorise.
      const acc_t factor = operation == ADD ? alpha : Times(alpha, Read(b, b_view, 0, j));
      const long source = operation == ADD ? j : 0;
      if (IsZero(beta)) {
        for (long i = first; i < end; i += items_down) {
          STORED(c, i, j) = Times(factor, ELEMENT(a, i, source));
        }
      } else {
        for (long i = first; i < end; i += items_down) {
          STORED(c, i, j) = Scale(factor, ELEMENT(a, i, source)) + Scale(beta, STORED(c, i, j));
        }
      }
#if GROUP_SIZE == 1
    } else if (operation == ADD && IS_ONE(alpha) && IsZero(beta) && c_view.traits == 0) {
      // Likewise for a triangle that is written out in full, on each side of its diagonal.
      const long above = min(max(j, first), end), below = min(max(j + 1, first), end);
      const int lower = a_view.traits & LOWER;
      for (long i = lower ? below : first; i < (lower ? end : above); ++i) {
        STORED(c, i, j) = ELEMENT(a, i, j);
      }
      if (above < below) STORED(c, j, j) = Read(a, a_view, j, j);
      for (long i = lower ? first : below; i < (lower ? above : end); ++i) {
        STORED(c, i, j) = (a_view.traits & MIRRORED)
                              ? ConjugateIf(a_view.traits & HERMITIAN, ELEMENT(a, j, i))
                              : ZERO;
      }
#endif
    } else {
      for (long i = first; i < end; i += items_down) {
        acc_t value = operation == ADD ? Read(a, a_view, i, j) : ZERO;
        for (long l = 0; l < depth; ++l) {
          value = MultiplyAdd(Read(a, a_view, i, l), Read(b, b_view, l, j), value);
        }
        value = Times(alpha, value);
        const int is_real = i == j && (c_view.traits & HERMITIAN);
        if (!IsZero(beta)) {
          const acc_t before = STORED(c, i, j);
          value += Scale(beta, is_real ? REAL_PART(before) : before);
        }
        STORED(c, i, j) = is_real ? REAL_PART(value) : value;
      }
    }
  }
}
