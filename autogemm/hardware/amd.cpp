// AMD's GPUs. The matrix instructions' rates are those of AMD's matrix instruction calculator, and
// the seeds are tiles that Clang's back end keeps in registers. None of it has been timed.
#include <array>

#include "autogemm/hardware/shared.hpp"

namespace clgemm::autogemm {
namespace {

using enum DataType;
using enum MatrixOpcode;

constexpr auto kDot = std::to_array<MatrixInstruction>({{kAmdDot, kInt8, 16, 8, 256}});
constexpr auto kRdna3 = std::to_array<MatrixInstruction>({{kWmma11, kHalf, 16, 16, 512},
                                                          {kWmma11, kBFloat16, 16, 16, 512},
                                                          {kWmma11, kInt8, 16, 32, 512}});
constexpr auto kRdna4 = std::to_array<MatrixInstruction>({{kWmma12, kHalf, 16, 16, 1024},
                                                          {kWmma12, kBFloat16, 16, 16, 1024},
                                                          {kWmma12, kInt8, 16, 32, 2048}});
// The last two are new in CDNA 2.
constexpr auto kCdna2 = std::to_array<MatrixInstruction>({{kMfma, kHalf, 16, 32, 512},
                                                          {kMfma, kInt8, 16, 64, 512},
                                                          {kMfma, kFloat, 16, 16, 128},
                                                          {kMfma, kBFloat16, 16, 32, 512},
                                                          {kMfma, kDouble, 16, 8, 128}});
constexpr auto kCdna3 = std::to_array<MatrixInstruction>({{kMfma, kHalf, 16, 32, 1024},
                                                          {kMfma3, kInt8, 16, 64, 2048},
                                                          {kMfma, kFloat, 16, 16, 128},
                                                          {kMfma, kBFloat16, 16, 32, 1024},
                                                          {kMfma, kDouble, 16, 8, 128}});

constexpr SeedList kLargeTiles32 = {"tiled", 4, R"(
tile_m=128 tile_n=128 tile_k=8 thread_m=8 thread_n=8 unroll=2)"};
constexpr SeedList kLargeTiles128 = {"tiled", 16, R"(
tile_m=64 tile_n=32 tile_k=8 thread_m=4 thread_n=2 unroll=2)"};
constexpr SeedList kWmmaTiles = {"matrix", 4, R"(
tile_m=128 tile_n=128 warp_m=64 warp_n=32
tile_m=128 tile_n=64 warp_m=32 warp_n=32
tile_m=64 tile_n=64 warp_m=32 warp_n=16
tile_m=32 tile_n=32 tile_k_bytes=128 warp_m=16 warp_n=16)"};
constexpr SeedList kMfmaTiles32 = {"matrix", 4, R"(
tile_m=128 tile_n=128 warp_m=64 warp_n=64)"};
constexpr SeedList kMfmaTiles = {"matrix", 4 | 8, R"(
tile_m=128 tile_n=64 warp_m=64 warp_n=32
tile_m=64 tile_n=64 warp_m=32 warp_n=32
tile_m=32 tile_n=32 tile_k_bytes=128 warp_m=16 warp_n=16)"};

constexpr std::array kGcnSeeds = {kMiddleTiles32, kSmallTiles32, kMiddleTiles64, kSmallTiles64,
                                  kDotProductTiles};
constexpr std::array kRdnaSeeds = {kLargeTiles32,  kMiddleTiles32, kSmallTiles32, kMiddleTiles64,
                                   kLargeTiles128, kSmallTiles64,  kWmmaTiles};
constexpr std::array kCdnaSeeds = {kLargeTiles32,  kMiddleTiles32, kSmallTiles32, kMiddleTiles64,
                                   kLargeTiles128, kSmallTiles64,  kMfmaTiles32,  kMfmaTiles};

// A kernel with more than half of a SIMD's registers would run a single wave.
constexpr GpuProfile Wave64(std::string_view architectures, int registers, Rates rates,
                            std::span<const MatrixInstruction> instructions,
                            std::span<const SeedList> seeds) {
  return {.architectures = architectures,
          .unit = {.warp_size = 64,
                   .schedulers = 4,
                   .registers_per_lane = registers,
                   .register_granule = 8,
                   .max_registers = registers / 2,
                   .max_work_items = 2048,
                   .max_groups = 16},
          .rates = rates,
          .latencies = kAssumedLatencies,
          .instructions = instructions,
          .seeds = seeds};
}

// The compute unit is a work-group processor: two of what AMD calls compute units.
constexpr GpuProfile Rdna(std::string_view architectures, int registers,
                          std::span<const MatrixInstruction> instructions) {
  return {.architectures = architectures,
          .unit = {.warp_size = 32,
                   .schedulers = 4,
                   .registers_per_lane = registers,
                   .register_granule = registers / 64,
                   .max_registers = 256,
                   .max_work_items = 2048,
                   .max_groups = 32,
                   .local_bytes = 128 * kKib},
          .rates = AssumedRates(128, 4, 7),
          .latencies = kAssumedLatencies,
          .instructions = instructions,
          .seeds = kRdnaSeeds};
}

constexpr std::array kAmdProfiles = {
    Rdna("gfx12", 1536, kRdna4),
    Rdna("gfx1100 gfx1101 gfx1151", 1536, kRdna3),
    Rdna("gfx11", 1024, kRdna3),
    Rdna("gfx1010 gfx1013", 1024, {}),
    Rdna("gfx10", 1024, kDot),
    Wave64("gfx94 gfx95", 512, AssumedRates(128, 64, 8), kCdna3, kCdnaSeeds),
    Wave64("gfx90a", 512, AssumedRates(64, 64, 8), kCdna2, kCdnaSeeds),
    Wave64("gfx908", 256, AssumedRates(64, 32, 7), std::span(kCdna2).first(3), kCdnaSeeds),
    Wave64("gfx906", 256, AssumedRates(64, 16, 9), kDot, kGcnSeeds),
    Wave64("gfx", 256, AssumedRates(64, 4, 5), {}, kGcnSeeds)};

}  // namespace

std::span<const GpuProfile> AmdProfiles() { return kAmdProfiles; }

}  // namespace clgemm::autogemm
