// For kernels that read their large, "wide" input once, and reuse the "narrow" one. Each has
// "lines": rows of op(A), or columns of op(B). Expects WIDE_IS_B.

#if WIDE_IS_B
#define PICK_WIDE(of_a, of_b) of_b
#define PICK_NARROW(of_a, of_b) of_a
#else
#define PICK_WIDE(of_a, of_b) of_a
#define PICK_NARROW(of_a, of_b) of_b
#endif
