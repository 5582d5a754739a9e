// The parameters that every product kernel starts with, as GemmArguments in call.cpp passes them.
// Matrices are column-major; offsets, leading dimensions and strides count elements.

#include "formats/formats.cl"

#define GEMM_PARAMETERS                                                                           \
  const long m, const long n, const long k, acc_t alpha, acc_t beta,                              \
      const __global a_input_t *restrict a, const long a_offset, const long lda,                  \
      const long a_stride, const __global b_input_t *restrict b, const long b_offset,             \
      const long ldb, const long b_stride, __global output_t *c, const long c_offset,             \
      const long ldc, const long c_stride, const __global output_t *bias, const long bias_offset, \
      const __global long *items

// The same in fewer arguments, for kernels whose launch matters. The body starts with UNPACK_CALL,
// and lanes d to f of `numbers` are the kernel's own.
#define PACKED_PARAMETERS                                                                        \
  acc_t alpha, acc_t beta, const __global a_input_t *restrict a,                                 \
      const __global b_input_t *restrict b, __global output_t *c, const __global output_t *bias, \
      const __global long *items, const long16 numbers
#define UNPACK_CALL                                                          \
  const long m = numbers.s0, n = numbers.s1, k = numbers.s2;                 \
  const long a_offset = numbers.s3, lda = numbers.s4, a_stride = numbers.s5; \
  const long b_offset = numbers.s6, ldb = numbers.s7, b_stride = numbers.s8; \
  const long c_offset = numbers.s9, ldc = numbers.sa, c_stride = numbers.sb; \
  const long bias_offset = numbers.sc

// SELECT_ITEM(item) moves a, b and c to one item of the batch, and takes its scalars if it has any.
// SELECT_ITEMS lets the inputs and the output differ in theirs, as the slices of a split k do.
#define SELECT_LISTED_ITEM(input_item)                           \
  do {                                                           \
    const __global long* entry = items + 8 * (long)(input_item); \
    a += a_offset + entry[0];                                    \
    b += b_offset + entry[1];                                    \
    c += c_offset + entry[2];                                    \
    alpha = *(const __global acc_t*)(entry + 4);                 \
    beta = *(const __global acc_t*)(entry + 6);                  \
  } while (0)
#define SELECT_STRIDED_ITEMS(input_item, output_item) \
  do {                                                \
    a += a_offset + a_stride * (long)(input_item);    \
    b += b_offset + b_stride * (long)(input_item);    \
    c += c_offset + c_stride * (long)(output_item);   \
  } while (0)
#if LISTED
#define SELECT_ITEMS(input_item, output_item) SELECT_LISTED_ITEM(input_item)
#else
#define SELECT_ITEMS SELECT_STRIDED_ITEMS
#endif
#define SELECT_ITEM(item) SELECT_ITEMS(item, item)

// Distances between neighbours in op(A) and op(B).
#define A_ROW_STEP (A_K_MAJOR ? lda : 1L)
#define A_K_STEP (A_K_MAJOR ? 1L : lda)
#define B_COLUMN_STEP (B_K_MAJOR ? ldb : 1L)
#define B_K_STEP (B_K_MAJOR ? 1L : ldb)
