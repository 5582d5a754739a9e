// One input's boxes. A k-major tile is one box, with a row for each row of op(A) or column of
// op(B). An outer-major tile is a box for each 64 of those, with a row for each k.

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
  MakeMap(map, draft, tensor, INPUT_SIZE, INPUT_TYPE == TYPE_FLOAT,
          SIDE(K_MAJOR) ? SIDE(OUTER) : TILE_K);
}

ALWAYS_INLINE void SIDE(LoadPlanes)(const uint buffer, const ulong map, const int outer,
                                    const int depth, const int first_layer, const uint arrival) {
  UNROLL
  for (int plane = 0; plane < PLANES; ++plane) {
    const uint tile = buffer + plane * SIDE(PLANE_BYTES);
#if SIDE(K_MAJOR)
    LoadBox(tile, map, depth, outer, first_layer + plane, arrival);
#else
    UNROLL
    for (int box = 0; box < SIDE(OUTER) / 64; ++box) {
      LoadBox(tile + box * SQUARE_BYTES, map, outer + box * 64, depth, first_layer + plane,
              arrival);
    }
#endif
  }
}

// One of the STEPS instructions' worth of a plane.
ALWAYS_INLINE ulong SIDE(Operand)(const uint buffer, const int plane, const int step) {
  const uint step_bytes = (SIDE(K_MAJOR) ? BOX_ROW_BYTES : SQUARE_BYTES) / STEPS;
  return DescribeOperand(buffer, SQUARE_BYTES) +
         (plane * SIDE(PLANE_BYTES) + step * step_bytes) / 16;
}
