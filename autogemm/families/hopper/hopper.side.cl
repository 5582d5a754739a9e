// One input's boxes, each for 64 rows of op(A) or columns of op(B). A k-major box has a row for
// each of those, and an outer-major box a row for each k.

// The TMA takes several times as long to fill a row of a box with zeros as to load one. So boxes
// outside the matrix are not loaded, and a k-major input has a second map, whose box has just the
// rows of its last one. The rest keeps whatever it held, which reaches only sums outside C.
enum {
  SIDE(PLANE_BYTES) = SIDE(OUTER) * BOX_ROW_BYTES,
  SIDE(CUTS_LAST_BOX) = SIDE(K_MAJOR) && !GROUPING  // Groups end anywhere.
};
#define MAP_OF_LAST_BOX(map) ((map) + MAP_BYTES)

ALWAYS_INLINE int SIDE(HasShortBox)(const int outer) {
  return SIDE(CUTS_LAST_BOX) && outer % SQUARE != 0;
}

// How much of a tile's `extent` from `first` on is loaded.
ALWAYS_INLINE int SIDE(LoadedExtent)(const int extent, const int first, const int outer) {
  const int left = outer - first;
  return clamp(SIDE(CUTS_LAST_BOX) ? left : (left + SQUARE - 1) & -SQUARE, 0, extent);
}

ALWAYS_INLINE void SIDE(MakeMap)(const ulong map, const uint draft, const int of_last_box,
                                 const __global input_t* first, const long outer, const long k,
                                 const long ld, const long stride, const int layers) {
  if (of_last_box && !SIDE(HasShortBox)((int)outer)) return;
  const Tensor tensor = {(ulong)first,
                         (uint)(SIDE(K_MAJOR) ? k : outer),
                         (uint)(SIDE(K_MAJOR) ? outer : k),
                         (uint)layers,
                         ld,
                         stride};
  MakeMap(of_last_box ? MAP_OF_LAST_BOX(map) : map, draft, tensor, INPUT_SIZE,
          INPUT_TYPE == TYPE_FLOAT, of_last_box ? (uint)outer % SQUARE : SQUARE);
}

ALWAYS_INLINE void SIDE(AcquireMaps)(const ulong map, const int outer) {
  AcquireMap(map);
  if (SIDE(HasShortBox)(outer)) AcquireMap(MAP_OF_LAST_BOX(map));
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
      const int is_short = SIDE(CUTS_LAST_BOX) && extent < (box + 1) * SQUARE;
      LoadBox(buffer + plane * SIDE(PLANE_BYTES) + box * SQUARE_BYTES,
              is_short ? MAP_OF_LAST_BOX(map) : map, SIDE(K_MAJOR) ? depth : start,
              SIDE(K_MAJOR) ? start : depth, first_layer + plane, arrival);
    }
  }
}

// One of the STEPS instructions' worth of a plane.
ALWAYS_INLINE ulong SIDE(Operand)(const uint buffer, const int plane, const int step) {
  const uint step_bytes = (SIDE(K_MAJOR) ? BOX_ROW_BYTES : SQUARE_BYTES) / STEPS;
  return DescribeOperand(buffer, SQUARE_BYTES) +
         (plane * SIDE(PLANE_BYTES) + step * step_bytes) / 16;
}
