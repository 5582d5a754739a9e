// What the general kernels share. GeneralFamily is the host's half.

// What other kernels have as constants comes in the lanes of `form`; see IS_CHOSEN. The parts read
// these names, so this file is included before them.
#define LISTED -1
#define BIAS -1
#define ACTIVATION -1
#define WIDE_BIAS (-EXTENDED)
#define ADDEND (-EXTENDED)
#define ROW_SCALES (-EXTENDED)
#define COLUMN_SCALES (-EXTENDED)
#define GROUPING 0
#define A_K_MAJOR ((int)form.s0)
#define B_K_MAJOR ((int)form.s1)
#define A_CONJUGATE ((int)form.s2)
#define B_CONJUGATE ((int)form.s3)
#define IS_LISTED ((int)form.s4)
#define STEPS_OF_CALL (int)form.s5, (int)form.s6
#define EXTENDED_STEPS_OF_CALL (int)form.sb, (int)form.sc, (int)form.sd, (int)form.se

#include "parts/call.cl"

#define GENERAL_PARAMETERS PACKED_PARAMETERS, const long16 form

#define SLICES ((int)numbers.sd)
#define SLICE_K ((int)numbers.se)

// A split k takes two launches. The first gets scratch for C, and leaves each slice's plain sums
// there. The second gets those for A, adds them in a fixed order, and finishes C.
#define PASS ((int)numbers.sf)
#define WHOLE_PRODUCT 0
#define LEAVE_SLICES 1
#define ADD_SLICES 2

// Where one slice's sums lie in either pass; `part` counts the slices of all items. Use them before
// SELECT_ANY_ITEM.
#define SUMS_TO_LEAVE(part) ((__global acc_t*)c + c_offset + c_stride * (long)(part))
#define SUMS_TO_ADD(part) ((const __global acc_t*)a + a_offset + a_stride * (long)(part))

// With k of 0, an alpha that is not finite must not reach C.
#define SELECT_ANY_ITEM(item)           \
  do {                                  \
    if (IS_LISTED) {                    \
      SELECT_LISTED_ITEM(item);         \
    } else {                            \
      SELECT_STRIDED_ITEMS(item, item); \
    }                                   \
    if (k == 0) alpha = ZERO_RESULT;    \
  } while (0)
