// Intel's GPUs. The compute unit is an Xe-core or a subslice, and its schedulers are its execution
// units, whose threads each have 128 registers of one warp's width. None of it has been timed.
#include <array>

#include "autogemm/hardware/shared.hpp"

namespace clgemm::autogemm {
namespace {

using enum DataType;
using enum MatrixOpcode;

constexpr auto Dpas(int multiply_adds) {
  return std::to_array<MatrixInstruction>({{kDpas, kHalf, 8, 16, multiply_adds},
                                           {kDpas, kBFloat16, 8, 16, multiply_adds},
                                           {kDpas, kInt8, 8, 32, 2 * multiply_adds}});
}
constexpr auto kInstructions = Dpas(2048);

constexpr SeedList kDpasTiles = {"matrix", 4, R"(
tile_m=128 tile_n=128 tile_k_bytes=32 warp_m=16 warp_n=32
tile_m=64 tile_n=64 warp_m=16 warp_n=16
tile_m=32 tile_n=32 warp_m=8 warp_n=16)"};

constexpr std::array kIntelSeeds = {kMiddleTiles32, kSmallTiles32, kMiddleTiles64,
                                    kSmallTiles64,  kDpasTiles,    kDotProductTiles};

constexpr GpuProfile Xe(std::string_view architectures, int warp_size, int threads, int local_kib,
                        Rates rates, std::span<const MatrixInstruction> instructions) {
  return {.architectures = architectures,
          .unit = {.warp_size = warp_size,
                   .schedulers = 128 / warp_size,
                   .registers_per_lane = 128 * threads,
                   .register_granule = 128,
                   .max_registers = 128,
                   .max_work_items = 128 * threads,
                   .max_groups = 32,
                   .local_bytes = local_kib * kKib},
          .rates = rates,
          .latencies = kAssumedLatencies,
          .instructions = instructions,
          .seeds = kIntelSeeds};
}

constexpr std::array kIntelProfiles = {
    Xe("xe2", 16, 8, 128, AssumedRates(128, 8, 8), kInstructions),
    Xe("xe-hpg", 8, 8, 128, AssumedRates(128, 4, 7), kInstructions),
    Xe("xe-lp", 8, 7, 64, AssumedRates(128, 4, 7), {})};

}  // namespace

std::span<const GpuProfile> IntelProfiles() { return kIntelProfiles; }

}  // namespace clgemm::autogemm
