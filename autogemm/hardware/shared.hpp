// What the profiles of several vendors have in common.
#pragma once

#include <string_view>

#include "autogemm/hardware/gpu_profile.hpp"

namespace clgemm::autogemm {

inline constexpr int kKib = 1024;

/// Round figures for GPUs that nobody has timed. They decide little but when k is split.
inline constexpr Latencies kAssumedLatencies = {.call_seconds = 30e-6,
                                                .further_launch_seconds = 8e-6,
                                                .enqueue_seconds = 10e-6,
                                                .through_local_memory = {700, 300, 800, 700},
                                                .through_registers = {1500, 100, 400, 300},
                                                .loss_alone = 0.1,
                                                .loss_with_four_warps = 0.15};

/// For a compute unit with so many multiply-adds in a cycle, and bytes of the memory's bandwidth.
constexpr Rates AssumedRates(double floats, double doubles, double memory_bytes) {
  return {.float_multiply_adds = floats,
          .double_multiply_adds = doubles,
          .integer_multiply_adds = floats / 4,
          .memory_bytes = memory_bytes,
          .copy_bytes = memory_bytes,
          .cache_bytes = 64,
          .store_bytes = 16,
          .cycles_per_cache_line = 1};
}

// Only NVIDIA's compiler keeps a fully unrolled buffer of `tiled` in registers, hence unroll=2.

/// For about 64 registers.
inline constexpr SeedList kSmallTiles32 = {"tiled", 4, R"(
tile_m=64 tile_n=64 tile_k=8 thread_m=4 thread_n=4 unroll=2
tile_m=32 tile_n=32 tile_k=8 thread_m=4 thread_n=4 unroll=2
tile_m=64 tile_n=16 tile_k=16 thread_m=4 thread_n=2 unroll=2
tile_m=16 tile_n=64 tile_k=16 thread_m=2 thread_n=4 unroll=2
tile_m=32 tile_n=32 tile_k=16 thread_m=2 thread_n=2 unroll=2
tile_m=16 tile_n=16 tile_k=32 thread_m=2 thread_n=2 k_lanes=4 unroll=2)"};
inline constexpr SeedList kSmallTiles64 = {"tiled", 8 | 16, R"(
tile_m=32 tile_n=32 tile_k=8 thread_m=2 thread_n=2 unroll=2
tile_m=16 tile_n=16 tile_k=16 thread_m=2 thread_n=2 k_lanes=4 unroll=2)"};

/// For about 128 registers.
inline constexpr SeedList kMiddleTiles32 = {"tiled", 4, R"(
tile_m=128 tile_n=64 tile_k=8 thread_m=8 thread_n=4 unroll=2
tile_m=64 tile_n=64 tile_k=8 thread_m=8 thread_n=4 unroll=2)"};
inline constexpr SeedList kMiddleTiles64 = {"tiled", 8, R"(
tile_m=64 tile_n=64 tile_k=8 thread_m=4 thread_n=4 unroll=2)"};

/// For int8 on a GPU that has a dot product but no matrix instruction.
inline constexpr SeedList kDotProductTiles = {"matrix", 4, R"(
tile_m=64 tile_n=64 tile_k_bytes=32 warp_m=16 warp_n=32
tile_m=32 tile_n=32 tile_k_bytes=64 warp_m=16 warp_n=16)"};

}  // namespace clgemm::autogemm
