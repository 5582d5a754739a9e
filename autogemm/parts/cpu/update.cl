// The epilogue for a vector of sums that lie in one column of C.

#include "parts/cpu/vectors.cl"
#include "parts/epilogue/epilogue.cl"

#define OUTPUT_IS_ACC (OUTPUT_SIZE == ACC_SIZE)
#define HAS_EPILOGUE (BIAS != BIAS_NONE || ACTIVATION != ACTIVATION_NONE)

typedef struct {
  acc_t alpha;
  acc_t beta;
  __global output_t* c;
  long ldc;
  const __global output_t* bias;
  int is_last;    // Whether the sums complete C, so that bias and activation apply.
  int bias_kind;  // These two are read only if the kernel leaves them to run time; see IS_CHOSEN.
  int activation;
} Update;

typedef union {
  acc_vector_t vector;
  acc_t at[VECTOR_ELEMENTS];
} Elements;

// Scale, for each element of a vector.
ALWAYS_INLINE acc_vector_t ScaleVector(const acc_t factor, const acc_vector_t x) {
#if IS_COMPLEX
  if (factor.y == (real_t)0) return x * factor.x;
  return SwapParts(x) * Alternate(-factor.y, factor.y) + x * factor.x;
#else
  return x * factor;
#endif
}

// Reads `count` elements, or a whole vector if there are that many.
ALWAYS_INLINE acc_vector_t ReadOutput(const __global output_t* source, const int count) {
#if OUTPUT_IS_ACC
  if (count >= VECTOR_ELEMENTS) return LOAD(REAL, LANES, (const __global real_t*)source);
#else
  if (count >= VECTOR_ELEMENTS) {
#if OUTPUT_TYPE == TYPE_HALF
    RETURN_HALVES(LANES, source);
#else
    RETURN_BFLOAT16S(LANES, source);
#endif
  }
#endif
#if HAS_MASKS && OUTPUT_IS_ACC
  return JOIN(JOIN(as_, REAL), LANES)(LoadMasked((const __global lane_t*)source, count * PARTS));
#else
  Elements elements;
  elements.vector = (acc_vector_t)((real_t)0);
  NO_UNROLL
  for (int i = 0; i < count; ++i) elements.at[i] = OutputToAcc(source[i]);
  return elements.vector;
#endif
}

ALWAYS_INLINE void WriteOutput(const acc_vector_t x, __global output_t* target, const int count) {
  Elements elements;
  elements.vector = x;
  if (count >= VECTOR_ELEMENTS) {
#if OUTPUT_IS_ACC
    STORE(__global, REAL, LANES, x, (__global real_t*)target);
#elif OUTPUT_TYPE == TYPE_HALF && CONVERTS_HALF
    JOIN(vstore_half, LANES)(x, 0, (__global half*)target);
#else
    UNROLL
    for (int i = 0; i < VECTOR_ELEMENTS; ++i) target[i] = AccToOutput(elements.at[i]);
#endif
    return;
  }
#if HAS_MASKS && OUTPUT_IS_ACC
  StoreMasked(JOIN(JOIN(as_, LANE), LANES)(x), (__global lane_t*)target, count * PARTS);
#else
  NO_UNROLL
  for (int i = 0; i < count; ++i) target[i] = AccToOutput(elements.at[i]);
#endif
}

ALWAYS_INLINE acc_vector_t BiasOfColumn(const Update* update, const int column) {
#if IS_COMPLEX
  return ZERO_VECTOR;
#else
  return (acc_vector_t)(OutputToAcc(update->bias[column]));
#endif
}

ALWAYS_INLINE acc_vector_t FinishVector(const Update* update, acc_vector_t x, const int row,
                                        const int column, const int count) {
  x = PLUS_BIAS(update->bias_kind, x,
                BIAS_IS(update->bias_kind, PER_ROW) ? ReadOutput(update->bias + row, count)
                                                    : BiasOfColumn(update, column));
  RETURN_ACTIVATED(update->activation, LANES);
}

// Updates up to a vector of elements from (row, column) down, of which `count` exist.
ALWAYS_INLINE void UpdateVector(const Update* update, const acc_vector_t sum, const int row,
                                const int column, const int count) {
  __global output_t* target = update->c + row + update->ldc * column;
  acc_vector_t x = ScaleVector(update->alpha, sum);
  if (READS_C(update->beta)) x = PLUS_OLD(ScaleVector, x, update->beta, ReadOutput(target, count));
  if (HAS_EPILOGUE && update->is_last) x = FinishVector(update, x, row, column, count);
  WriteOutput(x, target, count);
}
