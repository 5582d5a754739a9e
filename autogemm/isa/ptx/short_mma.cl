// Mma for sm_75, whose instructions are half as deep as later ones, and for int8 half as tall. The
// words of `a` alternate between the upper and the lower eight rows.

ALWAYS_INLINE void Mma(real_t* sums, const word_t* a, const word_t* b) {
  UNROLL
  for (int h = 0; h < 2; ++h) {
#if IS_INTEGER
    UNROLL
    for (int octet = 0; octet < 2; ++octet) {
      asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+r"(sums[2 * octet]), "+r"(sums[2 * octet + 1])
                   : "r"(a[2 * h + octet]), "r"(b[h]));
    }
#else
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * h]), "r"(a[2 * h + 1]), "r"(b[h]));
#endif
  }
}
