// VNNI's dot product of four bytes in each lane, whose sum wraps. It is assembly because PoCL
// compiles for an older processor than it runs on. Part of families/packed/pack_bytes.cl.

// It takes the bytes of `b` as unsigned, so 128 is added to each.
#define DOT_BIAS 0x80808080u

ALWAYS_INLINE vector_t AddDotProducts(const vector_t a, const vector_t b, vector_t sum) {
#if NATIVE_BYTES == 64
  __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(b), "v"(a));
#else
  __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(b), "x"(a));
#endif
  return sum;
}
