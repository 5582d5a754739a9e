// The epilogue for several vectors of C at once. Expects STORE_BATCH, and C_BYTES: the size of a
// vector, which the host has chosen so that it is aligned and never straddles C's edge.

#include "parts/epilogue/epilogue.cl"
#include "parts/vectors.cl"

#define C_WIDTH (C_BYTES / OUTPUT_SIZE)
typedef VECTOR_OF(output_t, C_BYTES) OutputVector;

typedef struct {
  __global output_t* c;
  long ldc;
  int m;
  int n;
  result_t alpha;
  result_t beta;
  Epilogue epilogue;
} Output;

// An initialiser, for use after SELECT_ITEM.
#define OUTPUT_OF_CALL \
  { c, ldc, (int)m, (int)n, alpha, beta, EPILOGUE_OF_CALL }

// The part of C from (row, column) on, with its epilogue's operands.
ALWAYS_INLINE Output OutputFrom(const Output* out, const int row, const int column) {
  Output rest = *out;
  rest.c += row + out->ldc * column;
  rest.m -= row;
  rest.n -= column;
  // Without a bias, its offset may carry something else; see residue_sums.cl.
  if (!BIAS_IS(out->epilogue.bias_kind, NONE)) {
    rest.epilogue.bias_offset += BIAS_INDEX(out->epilogue.bias_kind, row, column);
  }
  rest.epilogue.addend += row + out->epilogue.addend_ld * column;
  rest.epilogue.row_scales += row;
  rest.epilogue.column_scales += column;
  return rest;
}

ALWAYS_INLINE result_t ScaleAndBias(const Output* out, const acc_t sum, const int row,
                                    const int column) {
  const Epilogue* steps = &out->epilogue;
  return PLUS_BIAS(
      steps->bias_kind,
      SCALE_SUM(steps, out->alpha, sum, steps->row_scales[min(row, out->m - 1)],
                steps->column_scales[min(column, out->n - 1)]),
      BIAS_AT(steps, BIAS_INDEX(steps->bias_kind, min(row, out->m - 1), min(column, out->n - 1))));
}

ALWAYS_INLINE __global BITS(C_BYTES) *
    VectorOfC(const Output* out, const int row, const int column) {
  return (__global BITS(C_BYTES)*)(out->c + row + out->ldc * column);
}

ALWAYS_INLINE const __global BITS(C_BYTES) *
    OldVector(const Output* out, const int row, const int column) {
  return (const __global BITS(C_BYTES)*)OLD_AT(&out->epilogue, VectorOfC(out, row, column), row,
                                               column);
}

// Vector v holds C_WIDTH sums from (rows[v], columns[v]) down; those outside C are dropped. Every
// read comes before the first write, because a compiler would not move one past the other and
// each would wait out the memory's latency alone.
ALWAYS_INLINE void StoreVectors(const Output* out, const acc_t* sums, const int* rows,
                                const int* columns) {
  result_t results[STORE_BATCH * C_WIDTH];
  UNROLL
  for (int i = 0; i < STORE_BATCH * C_WIDTH; ++i) {
    results[i] = ScaleAndBias(out, sums[i], rows[i / C_WIDTH] + i % C_WIDTH, columns[i / C_WIDTH]);
  }
  if (READS_C(out->beta)) {
    OutputVector old[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      old[v].bits = (BITS(C_BYTES))(0);
      if (rows[v] < out->m && columns[v] < out->n) {
        old[v].bits = *OldVector(out, rows[v], columns[v]);
      }
    }
    UNROLL
    for (int i = 0; i < STORE_BATCH * C_WIDTH; ++i) {
      results[i] = PLUS_OLD(Scale, results[i], out->beta,
                            OutputToAcc(ELEMENT_AT(old[i / C_WIDTH], i % C_WIDTH)));
    }
  }
  UNROLL
  for (int v = 0; v < STORE_BATCH; ++v) {
    OutputVector result;
    UNROLL
    for (int i = 0; i < C_WIDTH; ++i) {
      const output_t value =
          AccToOutput(Activate(out->epilogue.activation, results[v * C_WIDTH + i]));
      APPEND_OUTPUT(result, i, value);
    }
    if (rows[v] < out->m && columns[v] < out->n) {
      *VectorOfC(out, rows[v], columns[v]) = result.bits;
    }
  }
}

// The same for vectors that lie side by side, `step` columns apart. Counted from the first, their
// places are constants, which saves two thirds of the instructions where vectors are narrow.
ALWAYS_INLINE void StoreAcross(const Output* out, const acc_t* sums, const int row,
                               const int column, const int step) {
  Output rest = OutputFrom(out, row, column);
  int rows[STORE_BATCH];
  int columns[STORE_BATCH];
  UNROLL
  for (int v = 0; v < STORE_BATCH; ++v) {
    rows[v] = 0;
    columns[v] = v * step;
  }
  if (rest.m >= C_WIDTH && rest.n > columns[STORE_BATCH - 1]) {
    // All lie inside C, and with constant bounds the compiler drops their tests.
    rest.m = C_WIDTH;
    rest.n = columns[STORE_BATCH - 1] + 1;
    StoreVectors(&rest, sums, rows, columns);
  } else {
    StoreVectors(&rest, sums, rows, columns);
  }
}
