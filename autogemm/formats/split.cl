// The format of MathMode::kSplit: a float as the sum of a high, a middle and a low bfloat16.

#include "formats/formats.cl"

// What three planes cannot hold exactly (infinities, the ends of the exponent range) becomes a NaN.
// It spreads to just the sums that depend on it, and the product kernel computes those again.
ALWAYS_INLINE void SplitIntoPlanes(const float value, ushort* planes) {
  const ushort high = FloatToBFloat16(value);
  const float rest = value - BFloat16ToFloat(high);
  planes[1] = FloatToBFloat16(rest);
  const float last = rest - BFloat16ToFloat(planes[1]);
  planes[2] = (ushort)(as_uint(last) >> 16);
  planes[0] = last == BFloat16ToFloat(planes[2]) ? high : (ushort)0x7fc0;
}

// The six products that matter, the smallest first, as (plane of A, plane of B, is not the first).
#define FOR_PLANE_PRODUCTS(multiply) \
  multiply(2, 0, 0);                 \
  multiply(0, 2, 1);                 \
  multiply(1, 1, 1);                 \
  multiply(1, 0, 1);                 \
  multiply(0, 1, 1);                 \
  multiply(0, 0, 1)
