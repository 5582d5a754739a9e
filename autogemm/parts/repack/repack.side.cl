// One input's half of repack.cl. Rows and columns are those of the input as it is stored.

typedef VECTOR_OF(input_t, SIDE(BYTES)) SIDE(Vector);

enum {
  SIDE(WIDTH) = SIDE(BYTES) / INPUT_SIZE,
  SIDE(COLUMN_VECTORS) = EDGE / SIDE(WIDTH),
  SIDE(LOADS) = EDGE * SIDE(COLUMN_VECTORS) / THREADS,
  SIDE(SWEEP) = THREADS / SIDE(COLUMN_VECTORS)  // Columns that one load of the group covers.
};

// Beyond the matrix the block holds zeros, which pad the copy's last vectors.
ALWAYS_INLINE void SIDE(ReadBlock)(__local input_t* block, const __global input_t* restrict source,
                                   const long ld, const int first_row, const int first_column,
                                   const int rows, const int columns) {
  const int row = (int)((uint)get_local_id(0) % SIDE(COLUMN_VECTORS)) * SIDE(WIDTH);
  const int column = (int)((uint)get_local_id(0) / SIDE(COLUMN_VECTORS));
  source += first_row + row + ld * (first_column + column);
  SIDE(Vector) vectors[SIDE(LOADS)];
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    vectors[load].bits = (BITS(SIDE(BYTES)))(0);
    if (first_row + row < rows && first_column + column + load * SIDE(SWEEP) < columns) {
      vectors[load].bits = *(const __global BITS(SIDE(BYTES))*)(source + ld * load * SIDE(SWEEP));
    }
  }
  UNROLL
  for (int load = 0; load < SIDE(LOADS); ++load) {
    UNROLL
    for (int i = 0; i < SIDE(WIDTH); ++i) {
      input_t value = INPUT_AT(vectors[load], i);
#if SIDE(CONJUGATE)
      value.y = -value.y;
#endif
      block[(column + load * SIDE(SWEEP)) * PITCH + row + i] = value;
    }
  }
}

ALWAYS_INLINE void SIDE(WriteBlock)(const __local input_t* block, __global copy_t* restrict copy,
                                    const long ld, const long plane_stride, const int first_row,
                                    const int first_column, const int rows, const int columns) {
  UNROLL
  for (int store = 0; store < EDGE * EDGE / COPY_WIDTH / THREADS; ++store) {
    // `along` runs down a column of the copy, and `across` from one of its columns to the next.
    const uint index = (uint)get_local_id(0) + (uint)store * THREADS;
    const int along = (int)(index % (EDGE / COPY_WIDTH)) * COPY_WIDTH;
    const int across = (int)(index / (EDGE / COPY_WIDTH));
    input_t values[COPY_WIDTH];
    UNROLL
    for (int i = 0; i < COPY_WIDTH; ++i) {
      const int at = SIDE(TURNED) ? (along + i) * PITCH + across : across * PITCH + along + i;
      values[i] = block[at];
    }
    const int copy_row = along + (SIDE(TURNED) ? first_column : first_row);
    const int copy_column = across + (SIDE(TURNED) ? first_row : first_column);
    if (copy_row < (SIDE(TURNED) ? columns : rows) &&
        copy_column < (SIDE(TURNED) ? rows : columns)) {
      StoreCopy(copy + copy_row + ld * copy_column, plane_stride, values);
    }
  }
}
