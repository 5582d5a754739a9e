// Makes a matrix instruction for int8 out of ADD_DOT_PRODUCT(a, b, sum), which multiplies the four
// signed bytes of two words. Each lane reads its own four rows and its column.

typedef uint8 AFragment;
typedef uint2 BFragment;

ALWAYS_INLINE AFragment ReadA(const __local uchar* lines, const uint lane) {
  const uint row = lane / MATRIX_N * 4;
  return (uint8)(READ_LINE(uint2, lines, row, 0), READ_LINE(uint2, lines, row + 1, 0),
                 READ_LINE(uint2, lines, row + 2, 0), READ_LINE(uint2, lines, row + 3, 0));
}

#define ReadB(lines, lane) READ_LINE(uint2, lines, (lane) % MATRIX_N, 0)

ALWAYS_INLINE uint AddRow(const uint2 a, const uint2 b, const uint sum) {
  return ADD_DOT_PRODUCT(a.y, b.y, ADD_DOT_PRODUCT(a.x, b.x, sum));
}

#define MULTIPLY(a, b, sums)                                                              \
  sums.vector = (uint4)(AddRow(a.s01, b, sums.vector.x), AddRow(a.s23, b, sums.vector.y), \
                        AddRow(a.s45, b, sums.vector.z), AddRow(a.s67, b, sums.vector.w))
