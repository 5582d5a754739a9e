// The steps of decoding weights that sm_80 and later have an instruction for. Part of weights.cl.

#if WEIGHTS_ARE_BLOCKS
// Byte `index` of the word, times `scale`, less `offset`. Conversions of integers run at an eighth
// of the rate of arithmetic, so the byte is put into the fraction of a float instead.
ALWAYS_INLINE float ScaleByte(const uint word, const int index, const float scale,
                              const float offset) {
  const float bias = QUANT_BITS < 8 ? 128.0f : 32768.0f;
  const uint places = QUANT_BITS < 8 ? 0x7044u | (uint)index << 8 : 0x7404u | (uint)index << 4;
  uint bits;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bits) : "r"(word), "r"(as_uint(bias)), "r"(places));
#ifdef PART_MIN_OF
  return fma(as_float(bits) - bias, scale, -offset);
#else
  // The offset is a small multiple of the scale, so it takes in the bias without rounding.
  return fma(as_float(bits), scale, fma(-bias, scale, -offset));
#endif
}
#endif

#if IS_16_BIT
// Two floats rounded to the input's type, the first in the low half.
ALWAYS_INLINE uint PackInputs(const float x, const float y) {
  uint word;
#if INPUT_TYPE == TYPE_HALF
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(x), "f"(y));
#else
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(x), "f"(y));
#endif
  return word;
}
#endif
