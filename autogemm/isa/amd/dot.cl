// AMD's dot product of four signed bytes, whose sum wraps.
#define ADD_DOT_PRODUCT(a, b, sum) \
  (uint) __builtin_amdgcn_sdot4((int)(a), (int)(b), (int)(sum), false)
