// One input's boxes, each for 64 rows of op(A) or columns of op(B). A k-major box has a row for
// each of those, and an outer-major box a row for each k.

enum { SIDE(PLANE_BYTES) = SIDE(OUTER) * BOX_ROW_BYTES };

ALWAYS_INLINE void SIDE(MakeMap)(const ulong map, const uint draft, const __global input_t* first,
                                 const long outer, const long k, const long ld, const long stride,
                                 const int layers) {
  const Tensor tensor = {(ulong)first,
                         (uint)(SIDE(K_MAJOR) ? k : outer),
                         (uint)(SIDE(K_MAJOR) ? outer : k),
                         (uint)layers,
                         ld,
                         stride};
  MakeMap(map, draft, tensor, INPUT_SIZE, INPUT_TYPE == TYPE_FLOAT, SQUARE);
}

ALWAYS_INLINE void SIDE(LoadPlanes)(const uint buffer, const ulong map, const int outer,
                                    const int extent, const int depth, const int first_layer,
                                    const uint arrival) {
  UNROLL
  for (int plane = 0; plane < PLANES; ++plane) {
    UNROLL
    for (int box = 0; box < SIDE(OUTER) / SQUARE; ++box) {
      if (box * SQUARE >= extent) continue;
      const int start = outer + box * SQUARE;
      LoadBox(buffer + plane * SIDE(PLANE_BYTES) + box * SQUARE_BYTES, map,
              SIDE(K_MAJOR) ? depth : start, SIDE(K_MAJOR) ? start : depth, first_layer + plane,
              arrival);
    }
  }
}

// One of the STEPS instructions' worth of a plane.
ALWAYS_INLINE ulong SIDE(Operand)(const uint buffer, const int plane, const int step) {
  const uint step_bytes = (SIDE(K_MAJOR) ? BOX_ROW_BYTES : SQUARE_BYTES) / STEPS;
  return DescribeOperand(buffer, SQUARE_BYTES) +
         (plane * SIDE(PLANE_BYTES) + step * step_bytes) / 16;
}
