// How a consumer warp stores its 16 columns of a tile. Sums pass through the warp's own SLOTS boxes
// of local memory, so warps never wait for each other. Sum i of a lane lies at ROW_OF_SUM(i) and
// COLUMN_OF_SUM(i).

#include "families/hopper/pipeline.cl"

#define ROW_OF_SUM(i) ((i) / 4 * 8 + (int)Lane() % 4 * 2 + (i) % 2)
#define COLUMN_OF_SUM(i) ((i) / 2 % 2 * 8 + (int)Lane() / 4)
#define SLOT_BYTES (16 * BOX_ROW_BYTES)

// A box of 32-bit values holds 32 rows of C, which are 16 sums of each lane.
#define BOX_SUMS 16
#define LANE_VECTORS (BOX_SUMS * OUTPUT_SIZE / C_BYTES)
#define STORE_BATCH LESSER(LANE_VECTORS, 4)
#include "parts/store_vectors.cl"

typedef VECTOR_OF(acc_t, 8) SumPair;

ALWAYS_INLINE void StageWords(__local uchar* box, const acc_t* values) {
  UNROLL
  for (int i = 0; i < BOX_SUMS; i += 2) {
    SumPair pair;
    pair.at[0] = values[i];
    pair.at[1] = values[i + 1];
    const uint row = (uint)ROW_OF_SUM(i);
    *(__local uint2*)(box + SWIZZLED((uint)COLUMN_OF_SUM(i), row / 4) + row % 4 * 4) = pair.bits;
  }
}

#if TMA_STORE
#define ROWS_IN_BOX (BOX_ROW_BYTES / OUTPUT_SIZE)

ALWAYS_INLINE void StageOutputs(__local uchar* box, const acc_t* values) {
#if OUTPUT_SIZE == 4
  StageWords(box, values);
#else
  UNROLL
  for (int i = 0; i < ROWS_IN_BOX / 2; i += 8) {
    uint pairs[4];
    UNROLL
    for (int p = 0; p < 4; ++p) PACK_PAIR(pairs[p], values[i + 2 * p], values[i + 2 * p + 1]);
    STORE_4_MATRICES(SHARED_ADDRESS(box) + SWIZZLED(Lane() % 16, i / 4 + Lane() / 16), pairs[0],
                     pairs[1], pairs[2], pairs[3]);
  }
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

// Finishes the four sums from `first` on: two rows of two columns.
ALWAYS_INLINE void FinishSums(acc_t* values, const acc_t* sums, const int first, const acc_t alpha,
                              const uint* bias_words) {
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
    acc_t value = Scale(alpha, sums[first + i]);
#if BIAS != BIAS_NONE
    const uint word = BIAS == BIAS_PER_ROW ? words[i % 2] : bias_words[i / 2];
#if OUTPUT_SIZE == 2
    value += OutputToAcc((ushort)(word >> i % 2 * 16));
#else
    value += JOIN(as_, REAL)(word);
#endif
#endif
    values[i] = Activate(value);
  }
}

// For beta 0. The last boxes drain while the warp multiplies its next tile.
ALWAYS_INLINE void StoreByTma(const acc_t* sums, const acc_t alpha, const uint* bias_words,
                              __local uchar* slots, uint* slot, const ulong map, const int row,
                              const int tile_rows, const int column, const int layer) {
  UNROLL
  for (int first = 0; first < SUMS; first += ROWS_IN_BOX / 2) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    acc_t values[ROWS_IN_BOX / 2];
    UNROLL
    for (int i = 0; i < ROWS_IN_BOX / 2; i += 4) {
      FinishSums(values + i, sums, first + i, alpha, bias_words);
    }
    __local uchar* box = slots + *slot * SLOT_BYTES;
    *slot = (*slot + 1) % SLOTS;
    if (Lane() == 0) WAIT_FOR_BOXES(SLOTS - 1);
    SyncWarp();
    StageOutputs(box, values);
    PublishToTma();
    SyncWarp();
    if (Lane() == 0) StoreBox(SHARED_ADDRESS(box), map, row + 2 * first, column, layer);
  }
}
#endif

#if PLANES > 1
// The floats that the planes were made of, at the tile's item and first k.
typedef struct {
  const __global float* a;
  const __global float* b;
  long a_row_step, a_k_step, b_column_step, b_k_step;
  int length;
} Originals;

// A sum that is not finite met a value that planes cannot hold, or overflowed: FP32 decides it.
ALWAYS_INLINE void RedoUnlessFinite(const Output* out, const Originals* from, acc_t* sum,
                                    const int row, const int column) {
  if (fabs(*sum) <= FLT_MAX || row >= out->m || column >= out->n) return;
  const __global float* a = from->a + from->a_row_step * row;
  const __global float* b = from->b + from->b_column_step * column;
  *sum = ZERO;
  NO_UNROLL
  for (int i = 0; i < from->length; ++i, a += from->a_k_step, b += from->b_k_step) *sum += *a * *b;
}
#else
typedef int Originals;
#define RedoUnlessFinite(out, from, sum, row, column)
#endif

// For any beta and alignment: the box turns the lanes' scattered sums into runs down the columns.
ALWAYS_INLINE void StoreByLanes(const Output* out, const Originals* originals, const acc_t* sums,
                                __local uchar* box, const int row, const int tile_rows,
                                const int column) {
  UNROLL
  for (int first = 0; first < SUMS; first += BOX_SUMS) {
    if (2 * first >= SQUARE && tile_rows == SQUARE) continue;
    SyncWarp();
    StageWords(box, sums + first);
    SyncWarp();
    NO_UNROLL
    for (int batch = 0; batch < LANE_VECTORS; batch += STORE_BATCH) {
      acc_t values[STORE_BATCH * C_WIDTH];
      int rows[STORE_BATCH];
      int columns[STORE_BATCH];
      UNROLL
      for (int v = 0; v < STORE_BATCH; ++v) {
        const uint index = ((uint)(batch + v) * WARP_SIZE + Lane()) * C_WIDTH;
        rows[v] = row + 2 * first + (int)(index % 32);
        columns[v] = column + (int)(index / 32);
        UNROLL
        for (int i = 0; i < C_WIDTH; ++i) {
          const __local uchar* piece = box + SWIZZLED(index / 32, index % 32 / 4 + i / 4);
          values[v * C_WIDTH + i] = ((const __local acc_t*)piece)[index % 4 + i % 4];
          RedoUnlessFinite(out, originals, &values[v * C_WIDTH + i], rows[v] + i, columns[v]);
        }
      }
      StoreVectors(out, values, rows, columns);
    }
  }
}

// Fetches what a non-zero beta will read while the tile is multiplied.
ALWAYS_INLINE void PrefetchOutput(const Output* out, const int row, const int column) {
  const int own_column = column + (int)Lane() % 16;
  const int line = 128 / OUTPUT_SIZE;
  for (int own_row = row + (int)Lane() / 16 * line;
       own_row < min(row + TILE_M, out->m) && own_column < out->n; own_row += 2 * line) {
    PREFETCH_INTO_L2(out->c + own_row + out->ldc * own_column);
  }
}
