// The tensor memory accelerator: copies boxes between a tensor in global memory and local memory,
// where their rows are 128 bytes long and swizzled. Outside the tensor it reads zeros and writes
// nothing. Its descriptors ("maps") are made on the device, so no CUDA library is needed.

#include "isa/ptx/sm90a.cl"
#include "isa/ptx/warp.cl"

#define MAP_BYTES 128
#define BOX_ROW_BYTES 128

// Where the 16-byte piece `piece` of row `row` lies in a box that starts on a multiple of 1024.
#define SWIZZLED(row, piece) ((row)*BOX_ROW_BYTES + (((piece) ^ (row) % 8) * 16))

// A stack of column-major matrices. Strides count elements.
typedef struct {
  ulong address;
  uint rows;
  uint columns;
  uint layers;
  long ld;
  long stride;
} Tensor;

#define REPLACE(field, bits, value) \
  SM_90A("tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " value ";")
#define SET_CONSTANT(field, value) asm volatile(REPLACE(field, "b32", value)::"r"(draft) : "memory")
#define SET_32(field, index, value) \
  asm volatile(REPLACE(field, "b32", index "%1")::"r"(draft), "r"(value) : "memory")
#define SET_64(field, index, value) \
  asm volatile(REPLACE(field, "b64", index "%1")::"r"(draft), "l"(value) : "memory")

// A whole warp writes the map at `map`, drafting it in MAP_BYTES of local memory at `draft`.
ALWAYS_INLINE void MakeMap(const ulong map, const uint draft, const Tensor tensor,
                           const uint element_size, const int rounds_to_tf32,
                           const uint box_columns) {
  asm volatile("st.shared.b32 [%0], 0;" ::"r"(draft + 4 * Lane()) : "memory");
  SyncWarp();
  if (Lane() == 0) {
    SET_64("global_address", "", tensor.address);
    SET_CONSTANT("rank", "2");  // One less than the dimensions.
    SET_32("box_dim", "0, ", BOX_ROW_BYTES / element_size);
    SET_32("box_dim", "1, ", box_columns);
    SET_CONSTANT("box_dim", "2, 1");
    SET_32("global_dim", "0, ", tensor.rows);
    SET_32("global_dim", "1, ", tensor.columns);
    SET_32("global_dim", "2, ", tensor.layers);
    SET_64("global_stride", "0, ", tensor.ld * element_size);
    SET_64("global_stride", "1, ", tensor.stride * element_size);
    SET_CONSTANT("element_stride", "0, 1");
    SET_CONSTANT("element_stride", "1, 1");
    SET_CONSTANT("element_stride", "2, 1");
    SET_CONSTANT("swizzle_mode", "3");  // 128 bytes.
    // 0, 1 and 2 are plain bits of 1, 2 and 4 bytes.
    if (element_size == 2) SET_CONSTANT("elemtype", "1");
    if (element_size == 4 && !rounds_to_tf32) SET_CONSTANT("elemtype", "2");
    if (rounds_to_tf32) SET_CONSTANT("elemtype", "11");
  }
  SyncWarp();
  asm volatile(
      SM_90A("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync"
             ".aligned [%0], [%1], 128;")::"l"(map),
      "r"(draft)
      : "memory");
}

// Before a work-item first uses a map, since an earlier launch's may be cached for its address.
ALWAYS_INLINE void AcquireMap(const ulong map) {
  asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

// Makes this work-item's writes to local memory visible to the accelerator.
ALWAYS_INLINE void PublishToTma(void) {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// The barrier at `arrival` counts the box's bytes as they land.
ALWAYS_INLINE void LoadBox(const uint box, const ulong map, const int row, const int column,
                           const int layer, const uint arrival) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(box),
      "l"(map), "r"(row), "r"(column), "r"(layer), "r"(arrival)
      : "memory");
}

ALWAYS_INLINE void StoreBox(const uint box, const ulong map, const int row, const int column,
                            const int layer) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];"
      " cp.async.bulk.commit_group;" ::"r"(box),
      "l"(map), "r"(row), "r"(column), "r"(layer)
      : "memory");
}

// Counts as a store for WAIT_FOR_BOXES.
ALWAYS_INLINE void StoreNoBox(void) { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

// Until all but this work-item's last `pending` stores have read their boxes.
#define WAIT_FOR_BOXES(pending) \
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory")
