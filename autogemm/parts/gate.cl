// Lets an emulated product decide on the device which of its launches do any work. GATE marks a
// product kernel as one of the emulation's products or as the native one; see families/emulated.
//
// The verdict is a byte, followed by a byte for each CELL x CELL part of C that says whether that
// part has to be computed natively. Those count only if the verdict is MIXED.

#define GATE_EMULATED 1
#define GATE_NATIVE 2

#define ALL_EMULATED 0
#define MIXED 1
#define ALL_NATIVE 2

#ifdef CELL
#define CELLS(extent) (((extent) + CELL - 1) / CELL)

// Whether any of the rows and columns of C from the first to the last has to be computed natively.
ALWAYS_INLINE int IsAnyNative(const __global uchar* verdict, const int m, const int n,
                              const int item, const int2 rows, const int2 columns) {
  if (*verdict != MIXED) return *verdict == ALL_NATIVE;
  const __global uchar* cells = verdict + 1 + (long)item * CELLS(m) * CELLS(n);
  int found = 0;
  for (int y = columns.x / CELL; y <= min(columns.y, n - 1) / CELL; ++y) {
    for (int x = rows.x / CELL; x <= min(rows.y, m - 1) / CELL; ++x) {
      found |= cells[x + (long)y * CELLS(m)];
    }
  }
  return found;
}
#endif

#ifdef GATE
#define GATE_PARAMETERS const __global uchar *gate, const long gate_offset,
#define RETURN_IF_GATED \
  if (gate[gate_offset] == (GATE == GATE_NATIVE ? ALL_EMULATED : ALL_NATIVE)) return;
// A kernel that lacks this computes every tile as soon as one is needed.
#define RETURN_IF_TILE_IS_GATED(work)                                                      \
  if (GATE == GATE_NATIVE &&                                                               \
      !IsAnyNative(gate + gate_offset, (int)m, (int)n, work.item,                          \
                   work.row + (int2)(0, TILE_M - 1), work.column + (int2)(0, TILE_N - 1))) \
    return;
#else
#define GATE_PARAMETERS
#define RETURN_IF_GATED
#define RETURN_IF_TILE_IS_GATED(work)
#endif
