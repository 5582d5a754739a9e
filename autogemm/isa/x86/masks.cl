// Loads and stores of a vector's first lanes, where the processor has them. OpenCL C has no name
// for these, and a loop over lanes costs as much as a small tile's arithmetic. Part of vectors.cl.

#define VECTOR_BYTES (LANES * REAL_SIZE)

#if NATIVE_CLANG && defined(__AVX512F__) && VECTOR_BYTES == 64
#define HAS_MASKS 1
#define FIRST_LANES(count) ((1u << (count)) - 1u)
#if IS_DOUBLE
#define MASKED_LOAD(address, count) \
  __builtin_ia32_loadupd512_mask(address, ZERO_VECTOR, (uchar)FIRST_LANES(count))
#define MASKED_STORE(x, address, count) \
  __builtin_ia32_storeupd512_mask(address, x, (uchar)FIRST_LANES(count))
#else
#define MASKED_LOAD(address, count) \
  __builtin_ia32_loadups512_mask(address, ZERO_VECTOR, (ushort)FIRST_LANES(count))
#define MASKED_STORE(x, address, count) \
  __builtin_ia32_storeups512_mask(address, x, (ushort)FIRST_LANES(count))
#endif
#else
#define HAS_MASKS 0
#endif

#if HAS_MASKS
ALWAYS_INLINE vector_t LoadMasked(const __global lane_t* source, const int count) {
  return MASKED_LOAD((const lane_t*)(size_t)source, count);
}

ALWAYS_INLINE void StoreMasked(const vector_t x, __global lane_t* target, const int count) {
  MASKED_STORE(x, (lane_t*)(size_t)target, count);
}
#endif
