// Arm's, Qualcomm's and Apple's GPUs, and those that nobody knows. Their makers publish little, so
// the figures are estimates. A work-item with 4 x 4 elements is what most often wins on them in
// CLBlast's public tuning results. None of it has been timed.
#include <array>

#include "autogemm/hardware/shared.hpp"

namespace clgemm::autogemm {
namespace {

constexpr SeedList kDirectTiles32 = {"direct", 4, R"(
tile_m=32 tile_n=32 thread_m=4 thread_n=4 thread_k=4
tile_m=64 tile_n=32 thread_m=4 thread_n=4 thread_k=2
tile_m=32 tile_n=32 thread_m=4 thread_n=4 thread_k=1
tile_m=32 tile_n=16 thread_m=4 thread_n=2 thread_k=4)"};
constexpr SeedList kDirectTiles = {"direct", 4 | 8 | 16, R"(
tile_m=16 tile_n=16 thread_m=2 thread_n=2 thread_k=2
tile_m=16 tile_n=16 thread_m=2 thread_n=2 thread_k=1)"};

constexpr std::array kDirectSeeds = {kDirectTiles32, kDirectTiles, kDotProductTiles};
constexpr std::array kAppleSeeds = {kSmallTiles32, kSmallTiles64};
constexpr std::array kUnknownSeeds = {kMiddleTiles32, kSmallTiles32, kMiddleTiles64, kSmallTiles64,
                                      kDotProductTiles};

constexpr GpuProfile Profile(std::string_view architectures, int warp_size, int max_registers,
                             Rates rates, std::span<const SeedList> seeds) {
  return {.architectures = architectures,
          .unit = {.warp_size = warp_size,
                   .schedulers = 4,
                   .registers_per_lane = 512,
                   .register_granule = 8,
                   .max_registers = max_registers,
                   .max_work_items = 1024,
                   .max_groups = 16},
          .rates = rates,
          .latencies = kAssumedLatencies,
          .seeds = seeds};
}

constexpr std::array kOtherProfiles = {
    Profile("mali", 16, 64, AssumedRates(64, 2, 6), kDirectSeeds),
    Profile("adreno", 64, 64, AssumedRates(128, 2, 12), kDirectSeeds),
    Profile("apple", 32, 128, AssumedRates(128, 2, 6), kAppleSeeds)};

// Its seeds are modest, but the tuner may try as many registers as any GPU has.
constexpr GpuProfile kUnknown = Profile("", 32, 255, AssumedRates(64, 4, 6), kUnknownSeeds);
constexpr GpuProfile kUnknownWithoutLocalMemory =
    Profile("", 32, 255, AssumedRates(64, 4, 6), kDirectSeeds);

// A CPU runs a work-group's items nearly one by one.
constexpr GpuProfile kCpu = Profile("", 32, 255, AssumedRates(1, 1, 10), {});

}  // namespace

std::span<const GpuProfile> OtherProfiles() { return kOtherProfiles; }

const GpuProfile& GeneralProfile(const DeviceTraits& device) {
  if (device.kind == DeviceKind::kCpu) return kCpu;
  return device.local_memory_is_global ? kUnknownWithoutLocalMemory : kUnknown;
}

}  // namespace clgemm::autogemm
