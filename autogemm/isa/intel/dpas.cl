// Intel's DPAS for families/matrix, as cl_intel_subgroup_matrix_multiply_accumulate defines it: 8
// rows by one column for each of 8 or 16 lanes. A lane holds its column of B whole, and of each row
// of A an equal share.

#define WARP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(LANES)))

#if LANES == 8
#define SHARE int
#else
#define SHARE short
#endif
typedef JOIN(SHARE, 8) AFragment;
typedef int8 BFragment;

#define SHARE_OF_ROW(row) READ_LINE(SHARE, lines, row, lane*(MATRIX_K_BYTES / LANES))

ALWAYS_INLINE AFragment ReadA(const __local uchar* lines, const uint lane) {
  return (AFragment)(SHARE_OF_ROW(0), SHARE_OF_ROW(1), SHARE_OF_ROW(2), SHARE_OF_ROW(3),
                     SHARE_OF_ROW(4), SHARE_OF_ROW(5), SHARE_OF_ROW(6), SHARE_OF_ROW(7));
}

ALWAYS_INLINE BFragment ReadB(const __local uchar* lines, const uint lane) {
  return (int8)(READ_LINE(int4, lines, lane, 0), READ_LINE(int4, lines, lane, 16));
}

#if INPUT_TYPE == TYPE_HALF
#define DPAS intel_sub_group_f16_f16_matrix_mad_k16
#define DPAS_SUMS float8
#elif INPUT_TYPE == TYPE_BFLOAT16
#define DPAS intel_sub_group_bf16_bf16_matrix_mad_k16
#define DPAS_SUMS float8
#else
#define DPAS intel_sub_group_i8_i8_matrix_mad_k32
#define DPAS_SUMS int8
#endif

// Some builds of Intel's compiler have these functions without declaring them.
DPAS_SUMS __attribute__((overloadable)) DPAS(AFragment a, BFragment b, DPAS_SUMS sums);

#define MULTIPLY(a, b, sums) \
  sums.vector = JOIN(JOIN(as_, REAL), 8)(DPAS(a, b, JOIN(as_, DPAS_SUMS)(sums.vector)))
