// Warps, and the matrices that they move between local memory and registers.

#include "formats/formats.cl"

#define WARP_SIZE 32
#define SHARED_ADDRESS(pointer) ((uint)(size_t)(pointer))

ALWAYS_INLINE uint Lane(void) { return (uint)get_local_id(0) % WARP_SIZE; }

// The value that `lane` passes.
ALWAYS_INLINE uint Shuffle(const uint value, const uint lane) {
  uint result;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;"
               : "=r"(result)
               : "r"(value), "r"(lane));
  return result;
}

// The shuffle tells the compiler that all lanes agree, so what follows can use uniform registers.
ALWAYS_INLINE uint Warp(void) { return Shuffle((uint)get_local_id(0) / WARP_SIZE, 0); }

ALWAYS_INLINE void SyncWarp(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// Compilers move a plain addition behind all the instructions round it, whose terms then spill.
#define ADD_IN_ORDER(sum, term) asm volatile("add.rn.f32 %0, %0, %1;" : "+f"(sum) : "f"(term))

// Each matrix is 8 rows of 16 bytes, and lane l gives the address of row l % 8 of matrix l / 8.
// `turn` is "" or ".trans".
#define LOAD_2_MATRICES(turn, address, first, second)                             \
  asm volatile("ldmatrix.sync.aligned.m8n8.x2" turn ".shared.b16 {%0, %1}, [%2];" \
               : "=r"(first), "=r"(second)                                        \
               : "r"(address)                                                     \
               : "memory")
#define LOAD_4_MATRICES(turn, address, first, second, third, fourth)                      \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" turn ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(first), "=r"(second), "=r"(third), "=r"(fourth)                     \
               : "r"(address)                                                             \
               : "memory")
#define STORE_4_MATRICES(address, first, second, third, fourth)                                   \
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address), \
               "r"(first), "r"(second), "r"(third), "r"(fourth)                                   \
               : "memory")

// Tensor cores would cut the low bits off a float; rounding halves the error and removes its bias.
#define ROUND_TO_TF32(word) asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(as_float(word)))

// Two floats as C's 16-bit type, the first in the low half.
#if OUTPUT_TYPE == TYPE_HALF
#define PACK_PAIR(word, x, y) asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(x), "f"(y))
#else
#define PACK_PAIR(word, x, y) asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(x), "f"(y))
#endif

#define PREFETCH_INTO_L2(pointer) asm volatile("prefetch.global.L2 [%0];" ::"l"((ulong)(pointer)))
