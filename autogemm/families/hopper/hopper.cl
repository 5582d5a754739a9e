// Persistent work-groups, each of which takes one tile of every wave. One producer warp keeps
// the TMA filling a ring of buffers, across the ends of tiles. Each consumer warpgroup multiplies
// 64 columns of a tile with wgmma, whose rows are C's columns so that a lane's sums run down them.

#include "families/hopper/store.cl"

#if TMA_STORE
#include "families/hopper/store_by_tma.cl"
#else
#include "families/hopper/store_by_lanes.cl"
#include "families/hopper/store_realigned.cl"
#endif

#define THREADS ((CONSUMER_WARPS + PRODUCER_WARPS) * WARP_SIZE)
#define SLOTS_START (STAGES * STAGE_BYTES)
#define BARRIERS_START (SLOTS_START + CONSUMER_WARPS * SLOTS * SLOT_BYTES)

#if REDOES_SUMS
#define ORIGINAL_PARAMETERS , const __global float *whole_a, const __global float *whole_b
#else
#define ORIGINAL_PARAMETERS
#endif

// An input has a layer for each plane of each item, or of one item if the batch shares it.
#define FIRST_LAYER(layers, item) ((layers) == PLANES ? 0 : PLANES * (item))

// A work-group's place moves on by `rotation` from wave to wave; see RotationOfWaves.
#define WAVE_TILES ((int)get_num_groups(0))
#define FOR_OWN_TILES(tile)                                                                    \
  for (int place = (int)get_group_id(0), tile = place, step; tile < tiles;                     \
       step = place + rotation < WAVE_TILES ? rotation : rotation - WAVE_TILES, place += step, \
           tile += WAVE_TILES + step)

// Where a last wave of tiles would leave most work-groups idle, the tiles from `whole_tiles` on are
// strips of SQUARE rows instead.
#define STRIPS (TILE_M / SQUARE)
#define IS_STRIP(tile) (CUTS_LAST_WAVE && (tile) >= whole_tiles)
#define ROWS_OF(tile) (IS_STRIP(tile) ? SQUARE : TILE_M)
// Counted groups lie in one tensor, so they share its map. A tile may load rows or columns of the
// next group, whose sums are dropped. Each tile starts from the call's own numbers.
#if GROUPING
#define FIND_TILE_OR_STRIP(work, tile)             \
  UNPACK_CALL;                                     \
  ENTER_GROUP(group, tile, TILE_M, TILE_N, break); \
  const Work work = WORK_IN_GROUP(group)
#define LAYER_OF_C(work) 0
#else
#define FIND_TILE_OR_STRIP(work, tile)                                \
  UNPACK_CALL;                                                        \
  const uint strip = IS_STRIP(tile) ? (uint)((tile)-whole_tiles) : 0; \
  Work work = FIND_WORK((tile)-strip + strip / STRIPS);               \
  work.row += (int)(strip % STRIPS) * SQUARE
#define LAYER_OF_C(work) work.part
#endif

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_hopper(
    PACKED_PARAMETERS, const long16 more, __global uchar* scratch ORIGINAL_PARAMETERS) {
  UNPACK_CALL;
  const int whole_tiles = (int)more.s0, tiles = (int)more.s1;
  const int a_layers = (int)more.s2, b_layers = (int)more.s3, c_layers = (int)more.s4;
  const long maps_offset = more.s5;
  const int rotation = (int)more.sc;
  __local uint4 memory[(BARRIERS_START + RING_BARRIER_BYTES) / 16] __attribute__((aligned(1024)));
  ASK_FOR_RESIDENT_GROUPS(RESIDENT_GROUPS);

  const uint warp = Warp();
  __local uchar* const slots = (__local uchar*)memory + SLOTS_START + warp * SLOTS * SLOT_BYTES;
  Ring ring = {SHARED_ADDRESS(memory), SHARED_ADDRESS(memory) + BARRIERS_START, 0, 0};

  // Every work-group makes maps of its own, which costs less than a launch for them would.
  const ulong a_map = (ulong)(scratch + maps_offset + get_group_id(0) * 5 * MAP_BYTES);
  const ulong b_map = a_map + 2 * MAP_BYTES;
  const ulong c_map = b_map + 2 * MAP_BYTES;
  const uint draft = SHARED_ADDRESS(memory) + SLOTS_START + warp * MAP_BYTES;
  if (warp < 2) {
    A_MakeMap(a_map, draft, warp == 1, a + a_offset, m, k, lda, a_stride, a_layers);
  } else if (warp < 4) {
    B_MakeMap(b_map, draft, warp == 3, b + b_offset, n, k, ldb, b_stride, b_layers);
  }
  if (warp == 4 && TMA_STORE) {
    const Tensor tensor = {(ulong)(c + c_offset), (uint)m, (uint)n, (uint)c_layers, ldc, c_stride};
    MakeMap(c_map, draft, tensor, OUTPUT_SIZE, 0, 16);
  }
  if (get_local_id(0) == WARP_SIZE) InitRing(&ring);
  barrier(CLK_LOCAL_MEM_FENCE);

  DECLARE_GROUP(group);
  if (warp >= CONSUMER_WARPS) {
#if PRODUCER_WARPS > 1
    LOWER_REGISTER_LIMIT(PRODUCER_REGISTERS);
#endif
    if (get_local_id(0) != CONSUMER_WARPS * WARP_SIZE) return;
    A_AcquireMaps(a_map, (int)m);
    B_AcquireMaps(b_map, (int)n);
    FOR_OWN_TILES(tile) {
      FIND_TILE_OR_STRIP(work, tile);
      LoadTile(&ring, work, A_LoadedExtent(ROWS_OF(tile), work.row, (int)m),
               B_LoadedExtent(TILE_N, work.column, (int)n), a_map, FIRST_LAYER(a_layers, work.item),
               b_map, FIRST_LAYER(b_layers, work.item));
    }
    return;
  }

#if PRODUCER_WARPS > 1
  RAISE_REGISTER_LIMIT(CONSUMER_REGISTERS);
#endif
  if (TMA_STORE && Lane() == 0) AcquireMap(c_map);
  uint slot = 0;
  FOR_OWN_TILES(tile) {
    FIND_TILE_OR_STRIP(work, tile);
    if (work.column + (int)warp / 4 * SQUARE >= (int)n) {
      SkipTile(&ring, work.k_length);
      continue;
    }
    const int column = work.column + (int)warp * 16;
    SELECT_EPILOGUE(work.item, addend_stride * work.item);
    Output out = OUTPUT_OF_CALL;
    out.c += c_offset + c_stride * work.part;
    if (!IsZero(beta)) PrefetchOutput(&out, work.row, column);
#if TMA_STORE
    if (!IsZero(beta)) FetchFirstOldBoxes(&out, slots, work.row, column);
    Terms terms;
    LoadTerms(&terms, &out, work.row, column);
#endif

    acc_t sums[SUMS];
    UNROLL
    for (int i = 0; i < SUMS; ++i) sums[i] = ZERO;
    HoldSums(sums);
    SyncWarp();
    if (IS_STRIP(tile) || (CUTS_LAST_WAVE && (int)m - work.row <= SQUARE)) {
      MultiplyTile(sums, &ring, warp / 4, 1, work.k_length);
    } else {
      MultiplyTile(sums, &ring, warp / 4, 0, work.k_length);
    }

#if TMA_STORE
    if (IsZero(beta)) {
      StoreByTma(&out, sums, &terms, slots, &slot, c_map, work.row, ROWS_OF(tile), column,
                 LAYER_OF_C(work));
    } else {
      UpdateByTma(&out, sums, &terms, slots, c_map, work.row, ROWS_OF(tile), column,
                  LAYER_OF_C(work));
    }
#elif REDOES_SUMS
    const long whole_a_offset = more.s6, whole_lda = more.s7, whole_a_stride = more.s8;
    const long whole_b_offset = more.s9, whole_ldb = more.sa, whole_b_stride = more.sb;
    // Splitting keeps each input's orientation.
    const long a_k_step = A_K_MAJOR ? 1 : whole_lda;
    const long b_k_step = B_K_MAJOR ? 1 : whole_ldb;
    const Originals originals = {
        whole_a + whole_a_offset + whole_a_stride * work.item + a_k_step * work.k_begin,
        whole_b + whole_b_offset + whole_b_stride * work.item + b_k_step * work.k_begin,
        A_K_MAJOR ? whole_lda : 1,
        a_k_step,
        B_K_MAJOR ? whole_ldb : 1,
        b_k_step,
        work.k_length};
    StoreByLanes(&out, &originals, sums, slots, work.row, ROWS_OF(tile), column);
#else
    if (IsZero(beta)) {
      StoreRealigned(&out, sums, slots, work.row, ROWS_OF(tile), column);
    } else {
      StoreByLanes(&out, 0, sums, slots, work.row, ROWS_OF(tile), column);
    }
#endif
  }
#if TMA_STORE
  // Local memory must outlive the copies from and to it.
  WAIT_FOR_COPIES(0);
  if (Lane() == 0) WAIT_FOR_BOXES(0);
#endif
}
