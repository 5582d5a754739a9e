// NEON's dot product of four signed bytes in each lane, whose sum wraps. It is assembly because
// PoCL compiles for an older processor than it runs on. Part of families/packed/pack_bytes.cl.

#define DOT_BIAS 0u

ALWAYS_INLINE vector_t AddDotProducts(const vector_t a, const vector_t b, vector_t sum) {
  __asm__(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
  return sum;
}
