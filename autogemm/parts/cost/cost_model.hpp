// Estimates the time of a kernel that computes C in tiles, from the device's profile. An estimate
// need only be roughly right: it ranks variants, and measured times scale it.
#pragma once

#include "autogemm/hardware/gpu_profile.hpp"
#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

/// What one work-group computes and what that takes.
struct Tiling {
  int m = 0;
  int n = 0;
  int k = 0;       ///< Of one step of the main loop.
  int stages = 1;  ///< Steps after which the pipeline has wrapped around.
  int threads = 0;
  int helper_warps = 0;  ///< Among the threads, those that do no arithmetic.
  int local_bytes = 0;
  int registers = 0;  ///< For each work-item, roughly.
  int strips = 1;     ///< Into which the kernel can cut the tiles of its last wave.

  double step_cycles = 0;   ///< For which one step occupies a compute unit.
  double step_latency = 0;  ///< Cycles that a step takes however idle the compute unit is.
  double tile_cycles = 0;   ///< For which starting and finishing a tile occupy a compute unit.
  double scalar_store_cycles = 0;  ///< More for each element of C, where it is not aligned.
  double mid_sector_cycles = 0;    ///< More for each line of an input whose ld is no whole sectors.
  double tile_latency = 0;         ///< Cycles to fill the pipeline and to store the tile.
  double lone_tile_cycles = 0;     ///< More if no other tile shares the compute unit.
  double setup_cycles = 0;         ///< Once for the launch.
};

/// Of all items of the batch.
std::int64_t TileCount(const Shape& shape, const Tiling& tiling);

/// The tiles of the last wave, if they are done sooner as strips; else 0.
std::int64_t TilesToCut(std::int64_t tiles, std::int64_t groups, const Tiling& tiling);

/// Real multiply-adds of this type that a compute unit does in a cycle, without tensor cores.
double MultiplyAddsPerCycle(const DeviceTraits& device, DataType input);

/// Tiles that are too few to give each compute unit one.
struct LastWave {
  std::int64_t tiles = 0;
  std::int64_t steps = 0;       ///< Of a tile's main loop.
  std::int64_t tile_bytes = 0;  ///< Of a tile's sums.
};

/// Into how many slices, up to `most`, its tiles are best cut if the kernel merges them.
std::int64_t SlicesOfLastWave(const DeviceTraits& device, const Tiling& tiling,
                              const LastWave& wave, std::int64_t most);

/// The product kernel, whose k is cut into `slices` for all but its first `whole_tiles` tiles.
double TileKernelSeconds(const DeviceTraits& device, const Problem& problem, const Tiling& tiling,
                         std::int64_t slices, std::int64_t whole_tiles);

/// A further launch that moves `bytes`.
double CopyKernelSeconds(const DeviceTraits& device, double bytes);

/// What the last work-group of a tile needs to add up its slices.
double MergeSeconds(const DeviceTraits& device, const Tiling& tiling, std::int64_t tile_bytes,
                    std::int64_t slices);

/// A whole call, as the host sees it.
double CallSeconds(const DeviceTraits& device, double kernel_seconds, int launches);

}  // namespace clgemm::autogemm
