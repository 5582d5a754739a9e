// Decodes weights into scratch, as elements of OUTPUT_TYPE. Each work-item writes one run of the
// copy, whose columns are padded with zeros. Nothing else is a constant, so one build serves a pair
// of types.

#define DECODES_RUNS
#include "formats/weights.cl"
#include "parts/vectors.cl"

#define RUN_VECTORS OUTPUT_SIZE
#define VECTOR_ELEMENTS (RUN_LENGTH / RUN_VECTORS)

ALWAYS_INLINE uint4 ToOutputs(const float* weights) {
  VECTOR_OF(output_t, 16) vector;
#if USE_PTX && IS_16_BIT
  UNROLL
  for (int i = 0; i < 4; ++i) vector.words[i] = PackInputs(weights[2 * i], weights[2 * i + 1]);
#else
  UNROLL
  for (int i = 0; i < VECTOR_ELEMENTS; ++i) {
    const output_t value = AccToOutput(weights[i]);
    APPEND_OUTPUT(vector, i, value);
  }
#endif
  return vector.bits;
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void decode(
    __global uint4* restrict scratch, const __global weight_t* restrict source,
    const long16 numbers) {
  const long offset = numbers.s0, ld = numbers.s1, stride = numbers.s2, rows = numbers.s3;
  const uint columns = (uint)numbers.s4, column_runs = (uint)numbers.s5, runs = (uint)numbers.s6;
  const uint id = (uint)get_local_id(0);
  const uint first = (uint)get_group_id(0) * THREADS;
  const uint line = (first + id) / column_runs;
  const uint run = (first + id) % column_runs;
  const long rows_left = first + id < runs ? rows - (long)run * RUN_LENGTH : 0;
  source += offset + ld * (line % columns) + stride * (line / columns);

  float weights[RUN_LENGTH];
  UNROLL
  for (int i = 0; i < RUN_LENGTH; ++i) weights[i] = 0.0f;
#if WEIGHTS_ARE_BLOCKS
  if (rows_left > 0) DecodeRun(weights, source, run);
#else
  UNROLL
  for (int i = 0; i < RUN_LENGTH; ++i) {
    if (i < rows_left) weights[i] = WeightToFloat(source[(long)run * RUN_LENGTH + i]);
  }
#endif

  // The host has rounded the copy up to whole work-groups.
  scratch += numbers.s7 + (long)first * RUN_VECTORS;
#if THROUGH_LOCAL_MEMORY
  // So that neighbouring work-items write neighbouring vectors.
  __local uint4 vectors[THREADS * RUN_VECTORS];
  UNROLL
  for (int v = 0; v < RUN_VECTORS; ++v) {
    vectors[id * RUN_VECTORS + v] = ToOutputs(weights + v * VECTOR_ELEMENTS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int v = 0; v < RUN_VECTORS; ++v) scratch[v * THREADS + id] = vectors[v * THREADS + id];
#else
  UNROLL
  for (int v = 0; v < RUN_VECTORS; ++v) {
    scratch[id * RUN_VECTORS + v] = ToOutputs(weights + v * VECTOR_ELEMENTS);
  }
#endif
}
