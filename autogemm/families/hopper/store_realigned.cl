// Stores an unaligned C for beta 0. Memory is slow to take parts of sectors, so each column's
// results enter a line of local memory shifted as the column is, and leave it in whole sectors.
// What juts out of one turn's sectors is carried into the next. Places are in bytes.

#include "families/hopper/store.cl"

#define SECTOR_BYTES 32
// Four lanes hold a column, and each stores 16 bytes of it in a turn.
#define TURN_BYTES 64
#define TURN_SUMS (TURN_BYTES / OUTPUT_SIZE / 2)
#define LINE_PITCH (TURN_BYTES + SECTOR_BYTES + 16)  // Neighbours start in different banks.

typedef struct {
  __global uchar* sectors;  // From the one that holds the tile's first row.
  __local uchar* line;
  int begin;  // Of the tile's rows, in `sectors`.
  int end;
} Column;

ALWAYS_INLINE Column ColumnOf(const Output* tile, __local uchar* box, const int column) {
  __global uchar* const first = (__global uchar*)(tile->c + tile->ldc * column);
  const int begin = (int)((uint)(ulong)first % SECTOR_BYTES);
  const Column own = {first - begin, box + column * LINE_PITCH, begin,
                      column < tile->n ? begin + tile->m * OUTPUT_SIZE : 0};
  return own;
}

// What the tile has of the sector at `sector`, while the line holds `turn`.
ALWAYS_INLINE void StorePartOfSector(const Column* own, const int sector, const int turn) {
  const int first = sector + (int)(Lane() % 4) * OUTPUT_SIZE;
  __global output_t* const to = (__global output_t*)(own->sectors + first);
  const __local output_t* from = (const __local output_t*)(own->line + first - turn * TURN_BYTES);
  UNROLL
  for (int i = 0; i < SECTOR_BYTES / OUTPUT_SIZE; i += 4) {
    const int place = first + i * OUTPUT_SIZE;
    if (place >= own->begin && place < own->end) to[i] = from[i];
  }
}

ALWAYS_INLINE void StoreRealigned(const Output* out, const acc_t* sums, __local uchar* box,
                                  const int row, const int tile_rows, const int column) {
  Output tile = OutputFrom(out, row, column);
  tile.m = min(tile.m, tile_rows);
  const Column own[2] = {ColumnOf(&tile, box, COLUMN_OF_SUM(0)),
                         ColumnOf(&tile, box, COLUMN_OF_SUM(2))};
  const int quarter = (int)(Lane() % 4);
  const int last_turn = max(tile.m * OUTPUT_SIZE - 1, 0) / TURN_BYTES;
  UNROLL
  for (int turn = 0; turn < SUMS / TURN_SUMS; ++turn) {
    if (turn > last_turn) continue;
    SyncWarp();
    UNROLL
    for (int j = 0; j < 2 && turn > 0; ++j) {
      ((__local uint2*)own[j].line)[quarter] =
          ((__local uint2*)(own[j].line + TURN_BYTES))[quarter];
    }
    SyncWarp();
    UNROLL
    for (int i = 0; i < TURN_SUMS; ++i) {
      const int sum = turn * TURN_SUMS + i;
      const result_t result = ScaleAndBias(&tile, sums[sum], ROW_OF_SUM(sum), COLUMN_OF_SUM(sum));
      ((__local output_t*)(own[i / 2 % 2].line + own[i / 2 % 2].begin))[ROW_OF_SUM(i)] =
          AccToOutput(Activate(ACTIVATION, result));
    }
    SyncWarp();
    UNROLL
    for (int j = 0; j < 2; ++j) {
      if (turn == 0 && own[j].begin > 0) StorePartOfSector(&own[j], 0, 0);
      const uint4 vector = ((const __local uint4*)own[j].line)[quarter];
      const int sector = turn * TURN_BYTES + quarter / 2 * SECTOR_BYTES;
      if ((turn > 0 || sector >= own[j].begin) && sector + SECTOR_BYTES <= own[j].end) {
        ((__global uint4*)own[j].sectors)[turn * 4 + quarter] = vector;
      }
    }
  }
  UNROLL
  for (int j = 0; j < 2; ++j) StorePartOfSector(&own[j], own[j].end & -SECTOR_BYTES, last_turn);
}
