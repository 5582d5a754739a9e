// AMD's and Intel's matrix instructions in portable OpenCL C. The layouts are those of AMD's matrix
// instruction calculator and of cl_intel_subgroup_matrix_multiply_accumulate, and owe nothing to
// the kernel. Lanes exchange their operands through local memory.

#define DECLARE_EXCHANGE __local uint8 exchange[2 * THREADS]

// The operands stay bits, since the device may have no type for halves.
#undef as_half4
#undef as_half8
#undef as_half16
#define as_half4 as_ushort4
#define as_half8 as_ushort8
#define as_half16 as_ushort16

// Where element k of row or column x lies, as (lane, index), and which row is sum s of a lane.
enum Layout { MFMA, MFMA_DOUBLE, WMMA_RDNA3, WMMA_RDNA4, WMMA_RDNA4_BYTES, INTEL };

int2 PlaceOf(const int layout, const int depth, const int is_a, const int x, const int k,
             const int lane) {
  switch (layout) {
    case WMMA_RDNA3:  // Both halves of the warp must hold it, so each reads its own.
      return (int2)(lane / 16 * 16 + x, k);
    case WMMA_RDNA4:
      return (int2)(k / 4 % 2 * 16 + x, k / 8 * 4 + k % 4);
    case WMMA_RDNA4_BYTES:
      return (int2)(k / 8 * 16 + x, k % 8);
    case INTEL:
      return is_a ? (int2)(k / (depth / LANES), x * (depth / LANES) + k % (depth / LANES))
                  : (int2)(x, k);
    default:
      return (int2)(k / (depth / 4) * 16 + x, k % (depth / 4));
  }
}

int RowOf(const int layout, const int lane, const int s) {
  if (layout == MFMA) return lane / 16 * 4 + s;
  if (layout == MFMA_DOUBLE) return 4 * s + lane / 16;
  if (layout == WMMA_RDNA3) return 2 * s + lane / 16;
  return layout == INTEL ? s : lane / 16 * 8 + s;
}

__attribute__((noinline)) JOIN(REAL, LANE_SUMS)
    AddProducts(const __local uint8* exchange, const int layout, const int depth,
                const JOIN(REAL, LANE_SUMS) before) {
  const int lane = (int)get_local_id(0) % LANES;
  const __local uint8* warp = exchange + 2 * ((int)get_local_id(0) - lane);
  Sums sums;
  sums.vector = before;
  for (int s = 0; s < LANE_SUMS; ++s) {
    for (int k = 0; k < depth; ++k) {
      const int2 a = PlaceOf(layout, depth, 1, RowOf(layout, lane, s), k, lane);
      const int2 b = PlaceOf(layout, depth, 0, lane % 16, k, lane);
      sums.at[s] += InputToAcc(((const __local input_t*)(warp + 2 * a.x))[a.y]) *
                    InputToAcc(((const __local input_t*)(warp + 2 * b.x + 1))[b.y]);
    }
  }
  return sums.vector;
}

#define LEAVE(operand, value)                              \
  {                                                        \
    union {                                                \
      __typeof__(+(value)) given;                          \
      uint8 bits;                                          \
    } copy;                                                \
    copy.bits = (uint8)(0);                                \
    copy.given = (value);                                  \
    exchange[2 * get_local_id(0) + (operand)] = copy.bits; \
  }

#define EMULATE(layout, depth, a, b, c)                                        \
  ({                                                                           \
    barrier(CLK_LOCAL_MEM_FENCE);                                              \
    LEAVE(0, a);                                                               \
    LEAVE(1, b);                                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                              \
    AddProducts(exchange, layout, depth, JOIN(JOIN(as_, REAL), LANE_SUMS)(c)); \
  })

#define __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, x, y, z) EMULATE(MFMA, 16, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, c, x, y, z) EMULATE(MFMA, 16, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, c, x, y, z) EMULATE(MFMA, 4, a, b, c)
#define __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, c, x, y, z) EMULATE(MFMA_DOUBLE, 4, a, b, c)
#define __builtin_amdgcn_mfma_i32_16x16x16i8(a, b, c, x, y, z) EMULATE(MFMA, 16, a, b, c)
#define __builtin_amdgcn_mfma_i32_16x16x32_i8(a, b, c, x, y, z) EMULATE(MFMA, 32, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c) EMULATE(WMMA_RDNA3, 16, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(a, b, c) EMULATE(WMMA_RDNA3, 16, a, b, c)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(x, a, y, b, c, z) \
  EMULATE(WMMA_RDNA3, 16, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c) EMULATE(WMMA_RDNA4, 16, a, b, c)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c) EMULATE(WMMA_RDNA4, 16, a, b, c)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(x, a, y, b, c, z) \
  EMULATE(WMMA_RDNA4_BYTES, 16, a, b, c)
#undef DPAS
#define DPAS(a, b, c) EMULATE(INTEL, 32 / INPUT_SIZE, a, b, c)
#undef WARP_ATTRIBUTE
#define WARP_ATTRIBUTE
