// A table of 16 floats in a register, which takes the place of masking, converting and scaling a
// vector of nibbles. Part of parts/cpu/weights.cl.

#if NATIVE_CLANG && defined(__AVX512F__) && LANES == 16
#define HAS_LOOK_UP 1
// Only the low four bits of each index count.
#define LOOK_UP(table, indices) __builtin_ia32_permvarsf512(table, as_int16(indices))
#else
#define HAS_LOOK_UP 0
#endif
