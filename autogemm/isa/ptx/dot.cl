// The dot product of four signed bytes, from sm_61 on.
ALWAYS_INLINE uint Dp4a(const uint a, const uint b, uint sum) {
  asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
#define ADD_DOT_PRODUCT Dp4a
