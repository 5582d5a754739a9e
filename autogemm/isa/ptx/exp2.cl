// exp2 within 2 ulp in one instruction instead of four, for results that need not be subnormal.
float NormalExp2(const float x) {
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

// The same for 1 / x, within 1 ulp.
float NormalReciprocal(const float x) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
