// NEON's dot product of four signed bytes in each lane, whose sum wraps. It is assembly because
// PoCL compiles for an older processor than it runs on. Part of families/packed/pack_bytes.cl.

#define DOT_BIAS 0u

// `sdot`, by its encoding: LLVM 15 cannot be made to take its name, and under PoCL leaves it out in
// silence. The symbols .Lv0 to .Lv31 turn the registers' names into numbers.
ALWAYS_INLINE vector_t AddDotProducts(const vector_t a, const vector_t b, vector_t sum) {
  __asm__(
      ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,"
      "31\n.set .Lv\\r, \\r\n.endr\n"
      ".inst 0x4e809400 | .L%0 | (.L%1 << 5) | (.L%2 << 16)"
      : "+w"(sum)
      : "w"(a), "w"(b));
  return sum;
}
