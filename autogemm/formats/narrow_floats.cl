// Conversions between float and the 16-bit formats, rounding to nearest even. They need no
// extension, and unless USE_PTX is set nothing but integer operations: some drivers abort on
// vload_half.

#if INPUT_TYPE == TYPE_HALF || OUTPUT_TYPE == TYPE_HALF || IS_FLOAT8 || IS_MIXED
#if USE_PTX
#include "isa/ptx/convert.cl"
#else
float HalfToFloat(const ushort bits) {
  const uint magnitude = (uint)bits & 0x7fffu;
  uint result = (magnitude << 13) + 0x38000000u;
  if (magnitude >= 0x7c00u) result |= 0x7f800000u;
  if (magnitude < 0x0400u) result = as_uint((float)magnitude * 0x1p-24f);
  return as_float(result | ((uint)bits & 0x8000u) << 16);
}

ushort FloatToHalf(const float value) {
  const uint magnitude = as_uint(value) & 0x7fffffffu;
  uint result;
  if (magnitude >= 0x47800000u) {
    result = magnitude > 0x7f800000u ? 0x7e00u : 0x7c00u;
  } else if (magnitude >= 0x38800000u) {
    result = (magnitude - 0x38000000u + 0xfffu + (magnitude >> 13 & 1u)) >> 13;
  } else {
    // Adding 0.5 leaves a subnormal half, rounded, in the low bits.
    result = as_uint(as_float(magnitude) + 0.5f) - 0x3f000000u;
  }
  return (ushort)(result | (as_uint(value) >> 16 & 0x8000u));
}
#endif
#endif

// FP8 is widened by way of half. E5M2 is the upper byte of one. E4M3 moves one bit less far, which
// leaves it 256 times too small, and its NaN gets the exponent's missing bit from a carry. `x` is a
// uint, or a vector of them.
#define FLOAT8_AS_HALF(type, x)   \
  ((type) == TYPE_E5M2 ? (x) << 8 \
                       : (((x)&0x7fu) | ((((x)&0x7fu) + 1u) & 0x80u)) << 7 | ((x)&0x80u) << 8)
#define FLOAT8_FACTOR(type) ((type) == TYPE_E5M2 ? 1.0f : 256.0f)
#define FLOAT8_TO_FLOAT(type, x) \
  (HalfToFloat((ushort)FLOAT8_AS_HALF(type, (uint)(x))) * FLOAT8_FACTOR(type))

float BFloat16ToFloat(const ushort bits) { return as_float((uint)bits << 16); }

ushort FloatToBFloat16(const float value) {
  const uint bits = as_uint(value);
  if ((bits & 0x7fffffffu) > 0x7f800000u) return (ushort)0x7fc0;
  return (ushort)((bits + 0x7fffu + (bits >> 16 & 1u)) >> 16);
}
