// Stores C through the TMA. The last boxes drain while the warp multiplies its next tile.

#include "families/hopper/store.cl"
#include "isa/ptx/async_copy.cl"

#define ROWS_IN_BOX (BOX_ROW_BYTES / OUTPUT_SIZE)
#define SUMS_IN_BOX (ROWS_IN_BOX / 2)

// Sums go to and from a box eight at a time, which for 16-bit types is one instruction.
#define OCTET 8
#define OCTET_ADDRESS(box, first) \
  (SHARED_ADDRESS(box) + SWIZZLED(Lane() % 16, (first) / 4 + Lane() / 16))

ALWAYS_INLINE void StageOctet(__local uchar* box, const int first, const result_t* values) {
#if OUTPUT_SIZE == 4
  acc_t words[OCTET];
  UNROLL
  for (int i = 0; i < OCTET; ++i) words[i] = JOIN(as_, REAL)(values[i]);
  StageWords(box, first, OCTET, words);
#else
  uint pairs[OCTET / 2];
  UNROLL
  for (int p = 0; p < OCTET / 2; ++p) PACK_PAIR(pairs[p], values[2 * p], values[2 * p + 1]);
  STORE_4_MATRICES(OCTET_ADDRESS(box, first), pairs[0], pairs[1], pairs[2], pairs[3]);
#endif
}

ALWAYS_INLINE void ReadOctet(result_t* values, __local uchar* box, const int first) {
#if OUTPUT_SIZE == 4
  UNROLL
  for (int i = 0; i < OCTET; i += 2) {
    SumPair pair;
    pair.bits = *PairInBox(box, first + i);
    values[i] = JOIN(as_, RESULT)(pair.at[0]);
    values[i + 1] = JOIN(as_, RESULT)(pair.at[1]);
  }
#else
  uint pairs[OCTET / 2];
  LOAD_4_MATRICES("", OCTET_ADDRESS(box, first), pairs[0], pairs[1], pairs[2], pairs[3]);
  UNROLL
  for (int i = 0; i < OCTET; ++i) values[i] = OutputToAcc((ushort)(pairs[i / 2] >> i % 2 * 16));
#endif
}

// The bias and the scales of a warp's part of a tile, loaded before the products so that storing
// never waits for them. Of values for rows, lane l holds every 32nd word from word l on; of those
// for columns, its own two.
#define ROWS_IN_WORD (WIDE_BIAS ? 1 : 4 / OUTPUT_SIZE)
#define BIAS_WORDS (BIAS == BIAS_PER_ROW ? TILE_M / ROWS_IN_WORD / WARP_SIZE : 2)
typedef VECTOR_OF(output_t, 4) BiasWord;

typedef struct {
  uint bias[BIAS_WORDS];
  uint row_scales[TILE_M / WARP_SIZE];
  result_t column_scales[2];
} Terms;

ALWAYS_INLINE void LoadTerms(Terms* terms, const Output* out, const int row, const int column) {
  const Epilogue* steps = &out->epilogue;
  UNROLL
  for (int w = 0; w < BIAS_WORDS && BIAS != BIAS_NONE; ++w) {
    const int own_row =
        min(row + (w * WARP_SIZE + (int)Lane()) * ROWS_IN_WORD, out->m - ROWS_IN_WORD);
    const int own_column = min(column + COLUMN_OF_SUM(2 * w), out->n - 1);
#if WIDE_BIAS
    terms->bias[w] = as_uint(BIAS_AT(steps, BIAS_INDEX(BIAS, own_row, own_column)));
#else
    BiasWord word;
    UNROLL
    for (int i = 0; i < ROWS_IN_WORD; ++i) {
      APPEND_OUTPUT(word, i,
                    steps->bias[steps->bias_offset + BIAS_INDEX(BIAS, own_row + i, own_column)]);
    }
    terms->bias[w] = word.bits;
#endif
  }
  UNROLL
  for (int w = 0; w < TILE_M / WARP_SIZE && ROW_SCALES; ++w) {
    terms->row_scales[w] =
        as_uint(steps->row_scales[min(row + w * WARP_SIZE + (int)Lane(), out->m - 1)]);
  }
  UNROLL
  for (int j = 0; j < 2 && COLUMN_SCALES; ++j) {
    terms->column_scales[j] = steps->column_scales[min(column + COLUMN_OF_SUM(2 * j), out->n - 1)];
  }
}

#if OUTPUT_SIZE == 2 && !WIDE_BIAS
#define BIAS_IN_WORD(word, i) OutputToAcc((ushort)((word) >> (i) % 2 * 16))
#else
#define BIAS_IN_WORD(word, i) JOIN(as_, RESULT)(word)
#endif

// The words for the rows of sums `first` and `first` + 1, from the lanes that hold them.
ALWAYS_INLINE void WordsOfRows(uint* words, const uint* held, const int first,
                               const int rows_in_word) {
  UNROLL
  for (int i = 0; i < 2; ++i) {
    const uint word = (uint)ROW_OF_SUM(first + i) / rows_in_word;
    words[i] = i % rows_in_word != 0
                   ? words[0]
                   : Shuffle(held[first * 2 / rows_in_word / WARP_SIZE], word % WARP_SIZE);
  }
}

// Alpha, the scales and the bias, for the four sums from `first` on: two rows of two columns.
ALWAYS_INLINE void ScaleAndBiasSums(result_t* values, const acc_t* sums, const int first,
                                    const Output* out, const Terms* terms) {
  uint biases[2], scales[2];
  if (BIAS == BIAS_PER_ROW) WordsOfRows(biases, terms->bias, first, ROWS_IN_WORD);
  if (ROW_SCALES) WordsOfRows(scales, terms->row_scales, first, 1);
  UNROLL
  for (int i = 0; i < 4; ++i) {
    const result_t scaled =
        SCALE_SUM(&out->epilogue, out->alpha, sums[first + i], JOIN(as_, RESULT)(scales[i % 2]),
                  terms->column_scales[i / 2]);
    values[i] = PLUS_BIAS(BIAS, scaled,
                          BIAS_IN_WORD(BIAS_INDEX(BIAS, biases[i % 2], terms->bias[i / 2]), i));
  }
}

// Where a lane moves a box's bytes itself, it takes 16 of every fourth column.
#define ROW_OF_LANE(first_row) ((first_row) + (int)Lane() % 8 * C_WIDTH)

ALWAYS_INLINE void SendBox(const Output* out, __local uchar* box, const ulong map, const int row,
                           const int column, const int layer) {
  PublishToTma();
  SyncWarp();
  // The TMA knows where C ends, but not where a group does.
  if (GROUPING && column + 16 > out->n) {
    NO_UNROLL
    for (uint j = Lane() / 8; ROW_OF_LANE(row) < out->m && column + (int)j < out->n; j += 4) {
      *VectorOfC(out, ROW_OF_LANE(row), column + (int)j) =
          *(const __local BITS(C_BYTES)*)(box + SWIZZLED(j, Lane() % 8));
    }
    if (Lane() == 0) StoreNoBox();
    return;
  }
  if (Lane() == 0) StoreBox(SHARED_ADDRESS(box), map, row, column, layer);
}

// For beta 0.
ALWAYS_INLINE void StoreByTma(const Output* out, const acc_t* sums, const Terms* terms,
                              __local uchar* slots, uint* slot, const ulong map, const int row,
                              const int tile_rows, const int column, const int layer) {
  UNROLL
  for (int first = 0; first < SUMS; first += SUMS_IN_BOX) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    result_t values[SUMS_IN_BOX];
    UNROLL
    for (int i = 0; i < SUMS_IN_BOX; i += 4) {
      ScaleAndBiasSums(values + i, sums, first + i, out, terms);
    }
    UNROLL
    for (int i = 0; i < SUMS_IN_BOX; ++i) values[i] = Activate(ACTIVATION, values[i]);
    __local uchar* box = slots + *slot * SLOT_BYTES;
    *slot = (*slot + 1) % SLOTS;
    if (Lane() == 0) WAIT_FOR_BOXES(SLOTS - 1);
    SyncWarp();
    UNROLL
    for (int i = 0; i < SUMS_IN_BOX; i += OCTET) StageOctet(box, i, values + i);
    SendBox(out, box, map, row + 2 * first, column, layer);
  }
}

// Starts to copy box `index` of the old values into its slot, if the tile has such a box.
ALWAYS_INLINE void FetchOldBox(const Output* out, __local uchar* slots, const int index,
                               const int row, const int column) {
  const uint box = SHARED_ADDRESS(slots) + index % SLOTS * SLOT_BYTES;
  const int own_row = ROW_OF_LANE(row + index * ROWS_IN_BOX);
  NO_UNROLL
  for (uint j = Lane() / 8; j < 16 && index * SUMS_IN_BOX < SUMS; j += 4) {
    if (own_row >= out->m || column + (int)j >= out->n) break;
    COPY_ASYNC_16(box + SWIZZLED(j, Lane() % 8), OldVector(out, own_row, column + (int)j), 1);
  }
  COMMIT_COPIES();
}

// For other betas, before the tile's products: as much of C as the slots hold arrives meanwhile.
ALWAYS_INLINE void FetchFirstOldBoxes(const Output* out, __local uchar* slots, const int row,
                                      const int column) {
  WAIT_FOR_COPIES(0);  // Those past the end of a strip were never used.
  if (Lane() == 0) WAIT_FOR_BOXES(0);
  SyncWarp();
  UNROLL
  for (int index = 0; index < SLOTS; ++index) FetchOldBox(out, slots, index, row, column);
}

// Updates each box where it lies.
ALWAYS_INLINE void UpdateByTma(const Output* out, const acc_t* sums, const Terms* terms,
                               __local uchar* slots, const ulong map, const int row,
                               const int tile_rows, const int column, const int layer) {
  UNROLL
  for (int first = 0; first < SUMS; first += SUMS_IN_BOX) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    const int index = first / SUMS_IN_BOX;
    __local uchar* box = slots + index % SLOTS * SLOT_BYTES;
    WAIT_FOR_COPIES(SLOTS - 1);
    SyncWarp();
    UNROLL
    for (int octet = 0; octet < SUMS_IN_BOX; octet += OCTET) {
      result_t values[OCTET], old[OCTET];
      ReadOctet(old, box, octet);
      ScaleAndBiasSums(values, sums, first + octet, out, terms);
      ScaleAndBiasSums(values + 4, sums, first + octet + 4, out, terms);
      UNROLL
      for (int i = 0; i < OCTET; ++i)
        values[i] = Activate(ACTIVATION, PLUS_OLD(Scale, values[i], out->beta, old[i]));
      StageOctet(box, octet, values);
    }
    SendBox(out, box, map, row + 2 * first, column, layer);
    if (first + SLOTS * SUMS_IN_BOX < SUMS) {
      if (Lane() == 0) WAIT_FOR_BOXES(0);
      SyncWarp();
    }
    // Also past the last box: the wait above counts on one commit for each turn.
    FetchOldBox(out, slots, index + SLOTS, row, column);
  }
}
