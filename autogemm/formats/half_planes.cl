// The format in which MathMode::kEmulated holds float and complex float: each line is scaled into
// half's range, and each value is the sum of a high and a low half. Three of their four products
// matter. families/emulated/scheme.cl says what a scheme defines.
//
// A complex product is a real one of twice the rows and depth: an element of A becomes the block
// (re -im; im re), and one of B the pair (re; im).

#define LEAST_TOP 42  // Scales stay within float's range.

// A low half rounds by up to 2^-25 once it is subnormal. That may use a quarter of the native
// bound. The rest is for the sums, and for the 8 units of roundoff that each product may lose.
#define COARSENESS (0x1p-25f / (0.25f * 0x1p-24f))

int LiftOf(const float squares) { return 14; }

// From 1/4 on, that rounding is among those units.
int IsFineEnough(const int least_exponent) { return least_exponent >= -2; }

// Only the kernel that cuts has the conversions.
#if OUTPUT_TYPE == TYPE_HALF
// With END_TO_END, one ordinary product sums all three, the smallest first: A's lines hold (low,
// high, high) and B's (high, low, high). Otherwise the high plane comes before the low one.
ALWAYS_INLINE void StoreHalves(__global uchar* line, const long plane_step, const int of_a,
                               const float* values) {
  VECTOR_OF(ushort, 16) high, low;
  UNROLL
  for (int i = 0; i < 8; ++i) {
    const ushort rounded = FloatToHalf(values[i]);
    APPEND_NARROW(high, i, rounded);
    APPEND_NARROW(low, i, FloatToHalf(values[i] - HalfToFloat(rounded)));
  }
  const int low_is_first = END_TO_END && of_a;
  *(__global uint4*)(line + (low_is_first ? plane_step : 0)) = high.bits;
  *(__global uint4*)(line + (low_is_first ? 0 : plane_step)) = low.bits;
  if (END_TO_END) *(__global uint4*)(line + 2 * plane_step) = high.bits;
}

ALWAYS_INLINE void StorePlanes(__global uchar* planes, const long ld, const long plane_step,
                               const int of_a, const int line, const int first,
                               const input_t* values, const int shift) {
  const float scale = as_float((uint)(shift + 127) << 23);
  float parts[8];
  planes += (long)first * (INPUT_SIZE / 2);
#if IS_COMPLEX
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    parts[2 * i] = values[i].x * scale;
    parts[2 * i + 1] = values[i].y * (of_a ? -scale : scale);
  }
  StoreHalves(planes + ld * (of_a ? 2 * line : line), plane_step, of_a, parts);
  if (!of_a) return;
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    parts[2 * i] = values[i].y * scale;
    parts[2 * i + 1] = values[i].x * scale;
  }
  StoreHalves(planes + ld * (2 * line + 1), plane_step, of_a, parts);
#else
  UNROLL
  for (int i = 0; i < RUN; ++i) parts[i] = values[i] * scale;
  StoreHalves(planes + ld * line, plane_step, of_a, parts);
#endif
}
#endif

ALWAYS_INLINE acc_t JoinSums(const __global uchar* sums, const long plane_elements, const int item,
                             const long index) {
  return ((const __global acc_t*)sums)[plane_elements * item + index];
}
