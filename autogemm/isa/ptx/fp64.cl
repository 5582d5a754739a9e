// Work on doubles that stays out of the FP64 pipe, where it would queue among the tensor cores'
// products and hold them up.

#include "formats/formats.cl"

// x, or -x if `sign` is negative. Compilers would turn the same in C back into an addition.
ALWAYS_INLINE double TimesSignOf(const double sign, const double x) {
  uint2 words = as_uint2(x);
  uint high = words.y;
  asm("lop3.b32 %0, %0, %1, 0x80000000, 0x78;" : "+r"(high) : "r"(as_uint2(sign).y));
  words.y = high;
  return as_double(words);
}

// The L2 cache adds, rounding as `+` does, and the work-item does not wait for it.
ALWAYS_INLINE void AddInMemory(__global double* sum, const double term) {
  asm volatile("red.global.add.f64 [%0], %1;" ::"l"((ulong)sum), "d"(term) : "memory");
}
