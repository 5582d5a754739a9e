// Stores C through the TMA. The last boxes drain while the warp multiplies its next tile.

#include "families/hopper/store.cl"
#include "isa/ptx/async_copy.cl"

#define ROWS_IN_BOX (BOX_ROW_BYTES / OUTPUT_SIZE)
#define SUMS_IN_BOX (ROWS_IN_BOX / 2)

// Sums go to and from a box eight at a time, which for 16-bit types is one instruction.
#define OCTET 8
#define OCTET_ADDRESS(box, first) \
  (SHARED_ADDRESS(box) + SWIZZLED(Lane() % 16, (first) / 4 + Lane() / 16))

ALWAYS_INLINE void StageOctet(__local uchar* box, const int first, const acc_t* values) {
#if OUTPUT_SIZE == 4
  StageWords(box, first, OCTET, values);
#else
  uint pairs[OCTET / 2];
  UNROLL
  for (int p = 0; p < OCTET / 2; ++p) PACK_PAIR(pairs[p], values[2 * p], values[2 * p + 1]);
  STORE_4_MATRICES(OCTET_ADDRESS(box, first), pairs[0], pairs[1], pairs[2], pairs[3]);
#endif
}

ALWAYS_INLINE void ReadOctet(acc_t* values, __local uchar* box, const int first) {
#if OUTPUT_SIZE == 4
  UNROLL
  for (int i = 0; i < OCTET; i += 2) {
    SumPair pair;
    pair.bits = *PairInBox(box, first + i);
    values[i] = pair.at[0];
    values[i + 1] = pair.at[1];
  }
#else
  uint pairs[OCTET / 2];
  LOAD_4_MATRICES("", OCTET_ADDRESS(box, first), pairs[0], pairs[1], pairs[2], pairs[3]);
  UNROLL
  for (int i = 0; i < OCTET; ++i) values[i] = OutputToAcc((ushort)(pairs[i / 2] >> i % 2 * 16));
#endif
}

// The bias of a warp's part of a tile, loaded before the products so that storing never waits for
// it. Per row, lane l holds every 32nd word from word l on; per column, its own two columns.
#define ROWS_IN_WORD (4 / OUTPUT_SIZE)
#define BIAS_WORDS (BIAS == BIAS_PER_ROW ? TILE_M / ROWS_IN_WORD / WARP_SIZE : 2)
typedef VECTOR_OF(output_t, 4) BiasWord;

ALWAYS_INLINE void LoadBias(uint* words, const Output* out, const int row, const int column) {
  UNROLL
  for (int w = 0; w < BIAS_WORDS && BIAS != BIAS_NONE; ++w) {
    const int own_row =
        min(row + (w * WARP_SIZE + (int)Lane()) * ROWS_IN_WORD, out->m - ROWS_IN_WORD);
    const int own_column = min(column + COLUMN_OF_SUM(2 * w), out->n - 1);
    BiasWord word;
    UNROLL
    for (int i = 0; i < ROWS_IN_WORD; ++i) {
      const int index = BIAS == BIAS_PER_ROW ? own_row + i : own_column;
      APPEND_OUTPUT(word, i, out->bias[out->bias_offset + index]);
    }
    words[w] = word.bits;
  }
}

#if OUTPUT_SIZE == 2
#define BIAS_IN_WORD(word, i) OutputToAcc((ushort)((word) >> (i) % 2 * 16))
#else
#define BIAS_IN_WORD(word, i) JOIN(as_, REAL)(word)
#endif

// Alpha and the bias, for the four sums from `first` on: two rows of two columns.
ALWAYS_INLINE void ScaleAndBiasSums(acc_t* values, const acc_t* sums, const int first,
                                    const acc_t alpha, const uint* bias_words) {
  uint words[2];
  UNROLL
  for (int i = 0; i < 2 && BIAS == BIAS_PER_ROW; ++i) {
    const uint word = (uint)ROW_OF_SUM(first + i) / ROWS_IN_WORD;
    words[i] = i % ROWS_IN_WORD != 0
                   ? words[0]
                   : Shuffle(bias_words[first * 2 / ROWS_IN_WORD / WARP_SIZE], word % WARP_SIZE);
  }
  UNROLL
  for (int i = 0; i < 4; ++i) {
    values[i] = PLUS_BIAS(BIAS, ScaleSum(alpha, sums[first + i]),
                          BIAS_IN_WORD(BIAS_INDEX(BIAS, words[i % 2], bias_words[i / 2]), i));
  }
}

ALWAYS_INLINE void SendBox(__local uchar* box, const ulong map, const int row, const int column,
                           const int layer) {
  PublishToTma();
  SyncWarp();
  if (Lane() == 0) StoreBox(SHARED_ADDRESS(box), map, row, column, layer);
}

// For beta 0.
ALWAYS_INLINE void StoreByTma(const Output* out, const acc_t* sums, const uint* bias_words,
                              __local uchar* slots, uint* slot, const ulong map, const int row,
                              const int tile_rows, const int column, const int layer) {
  UNROLL
  for (int first = 0; first < SUMS; first += SUMS_IN_BOX) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    acc_t values[SUMS_IN_BOX];
    UNROLL
    for (int i = 0; i < SUMS_IN_BOX; i += 4) {
      ScaleAndBiasSums(values + i, sums, first + i, out->alpha, bias_words);
    }
    UNROLL
    for (int i = 0; i < SUMS_IN_BOX; ++i) values[i] = Activate(ACTIVATION, values[i]);
    __local uchar* box = slots + *slot * SLOT_BYTES;
    *slot = (*slot + 1) % SLOTS;
    if (Lane() == 0) WAIT_FOR_BOXES(SLOTS - 1);
    SyncWarp();
    UNROLL
    for (int i = 0; i < SUMS_IN_BOX; i += OCTET) StageOctet(box, i, values + i);
    SendBox(box, map, row + 2 * first, column, layer);
  }
}

// Starts to copy box `index` of C as it is into its slot, if the tile has such a box. Each lane
// takes 16 bytes of every fourth column.
ALWAYS_INLINE void FetchOldBox(const Output* out, __local uchar* slots, const int index,
                               const int row, const int column) {
  const uint box = SHARED_ADDRESS(slots) + index % SLOTS * SLOT_BYTES;
  const int own_row = row + index * ROWS_IN_BOX + (int)Lane() % 8 * C_WIDTH;
  NO_UNROLL
  for (uint j = Lane() / 8; j < 16 && index * SUMS_IN_BOX < SUMS; j += 4) {
    if (own_row >= out->m || column + (int)j >= out->n) break;
    COPY_ASYNC_16(box + SWIZZLED(j, Lane() % 8), VectorOfC(out, own_row, column + (int)j), 1);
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
ALWAYS_INLINE void UpdateByTma(const Output* out, const acc_t* sums, const uint* bias_words,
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
      acc_t values[OCTET], old[OCTET];
      ReadOctet(old, box, octet);
      ScaleAndBiasSums(values, sums, first + octet, out->alpha, bias_words);
      ScaleAndBiasSums(values + 4, sums, first + octet + 4, out->alpha, bias_words);
      UNROLL
      for (int i = 0; i < OCTET; ++i)
        values[i] = Activate(ACTIVATION, PLUS_OLD(Scale, values[i], out->beta, old[i]));
      StageOctet(box, octet, values);
    }
    SendBox(box, map, row + 2 * first, column, layer);
    if (first + SLOTS * SUMS_IN_BOX < SUMS) {
      if (Lane() == 0) WAIT_FOR_BOXES(0);
      SyncWarp();
    }
    // Also past the last box: the wait above counts on one commit for each turn.
    FetchOldBox(out, slots, index + SLOTS, row, column);
  }
}
