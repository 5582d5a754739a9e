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
  acc_t alpha;
  acc_t beta;
  const __global output_t* bias;
  long bias_offset;
  int bias_kind;
  int activation;
} Output;

// An initialiser, for use after SELECT_ITEM.
#define OUTPUT_OF_CALL \
  { c, ldc, (int)m, (int)n, alpha, beta, bias, bias_offset, BIAS, ACTIVATION }

ALWAYS_INLINE acc_t ScaleAndBias(const Output* out, const acc_t sum, const int row,
                                 const int column) {
  return PLUS_BIAS(
      out->bias_kind, ScaleSum(out->alpha, sum),
      OutputToAcc(out->bias[out->bias_offset + BIAS_INDEX(out->bias_kind, min(row, out->m - 1),
                                                          min(column, out->n - 1))]));
}

ALWAYS_INLINE __global BITS(C_BYTES) *
    VectorOfC(const Output* out, const int row, const int column) {
  return (__global BITS(C_BYTES)*)(out->c + row + out->ldc * column);
}

// Vector v holds C_WIDTH sums from (rows[v], columns[v]) down; those outside C are dropped. Every
// read comes before the first write, because a compiler would not move one past the other and
// each would wait out the memory's latency alone.
ALWAYS_INLINE void StoreVectors(const Output* out, acc_t* sums, const int* rows,
                                const int* columns) {
  UNROLL
  for (int i = 0; i < STORE_BATCH * C_WIDTH; ++i) {
    sums[i] = ScaleAndBias(out, sums[i], rows[i / C_WIDTH] + i % C_WIDTH, columns[i / C_WIDTH]);
  }
  if (READS_C(out->beta)) {
    OutputVector old[STORE_BATCH];
    UNROLL
    for (int v = 0; v < STORE_BATCH; ++v) {
      old[v].bits = (BITS(C_BYTES))(0);
      if (rows[v] < out->m && columns[v] < out->n) {
        old[v].bits = *VectorOfC(out, rows[v], columns[v]);
      }
    }
    UNROLL
    for (int i = 0; i < STORE_BATCH * C_WIDTH; ++i) {
      sums[i] = PLUS_OLD(Scale, sums[i], out->beta,
                         OutputToAcc(ELEMENT_AT(old[i / C_WIDTH], i % C_WIDTH)));
    }
  }
  UNROLL
  for (int v = 0; v < STORE_BATCH; ++v) {
    OutputVector result;
    UNROLL
    for (int i = 0; i < C_WIDTH; ++i) {
      const output_t value = AccToOutput(Activate(out->activation, sums[v * C_WIDTH + i]));
      APPEND_OUTPUT(result, i, value);
    }
    if (rows[v] < out->m && columns[v] < out->n) {
      *VectorOfC(out, rows[v], columns[v]) = result.bits;
    }
  }
}
