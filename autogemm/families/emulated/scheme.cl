// The scheme for the input's type. A line is a row of op(A) or a column of op(B), and its top is
// the exponent field of its largest value. It is scaled by 2^shift, which lifts that value's
// leading bit to 2^lift. A scheme defines
//   LiftOf(squares), from the sum of the line's squares over that of the leading bit;
//   COARSENESS, how far a scaled value may be rounded, over the unit roundoff that this may cost;
//   IsFineEnough(exponent), whether scaled values from 2^exponent on are spared that rounding;
//   LEAST_TOP, up to which it cannot scale a line;
//   StorePlanes, which cuts RUN neighbours of a line;
//   JoinSums, which makes one scaled element of the product from the planes' products.

#include "parts/call.cl"
#include "parts/vectors.cl"

#if IS_COMPLEX
#define PARTS 2
#define PART_OF(value, part) ((part) == 0 ? (value).x : (value).y)
#else
#define PARTS 1
#define PART_OF(value, part) (value)
#endif

#if IS_DOUBLE
#include "formats/residues.cl"
#else
#include "formats/half_planes.cl"
#endif

// What the kernels that read A and B take. A's work-groups come first. Places in scratch count
// bytes.
#define INPUT_PARAMETERS                                                                        \
  __global uchar *restrict scratch, const __global input_t *restrict a, const long16 a_numbers, \
      const __global input_t *restrict b, const long16 b_numbers
#define UNPACK_INPUT                                                                      \
  const int of_a = (long)get_group_id(0) < a_numbers.s0;                                  \
  const uint group = (uint)get_group_id(0) - (of_a ? 0 : (uint)a_numbers.s0);             \
  const long16 numbers = of_a ? a_numbers : b_numbers;                                    \
  const __global input_t* restrict input = (of_a ? a : b) + numbers.s1;                   \
  const long line_step = numbers.s2, k_step = numbers.s3, stride = numbers.s4;            \
  const int lines = (int)numbers.s5, padded_lines = (int)numbers.s6, k = (int)numbers.s7; \
  __global int* const shifts = (__global int*)(scratch + numbers.s8)
