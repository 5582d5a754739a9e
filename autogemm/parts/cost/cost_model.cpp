#include "autogemm/parts/cost/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "autogemm/model/arithmetic.hpp"
#include "autogemm/parts/schedule/groups.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

// If some schedulers have a warp fewer than the others, this share of their idle time is lost.
constexpr double kShareOfUnevenWarps = 0.7;

// One work-group adds up all slices of a tile, so more than these never pay.
constexpr std::int64_t kMostMergedSlices = 32;

double CyclesPerSecond(const DeviceTraits& device) { return std::max(device.clock_mhz, 100) * 1e6; }

double StreamSeconds(const DeviceTraits& device, double bytes, double bytes_per_cycle) {
  return bytes / (bytes_per_cycle * device.compute_units * CyclesPerSecond(device));
}

// The bytes fetched for a run of `bytes`, on average, if memory is read in aligned `unit`s.
double FetchedBytes(const Operand& operand, double bytes, int unit) {
  const std::int64_t bits = operand.ld * SizeOf(operand.type) | unit;
  return bytes + static_cast<double>(unit - (bits & -bits));
}

// The time to load one step's part of one input through the cache.
double LoadCycles(const Rates& rates, const Problem& problem, const Tiling& tiling, Side side) {
  const auto outer = static_cast<double>(
      std::min<std::int64_t>(side == Side::kA ? tiling.m : tiling.n, problem.shape.Outer(side)));
  const bool k_major = IsKMajor(problem, side);
  const double runs = k_major ? outer : tiling.k;
  const Operand& input = problem.Input(side);
  const double run_bytes =
      (k_major ? ElementsFor(input.type, tiling.k) : outer) * SizeOf(input.type);
  const double lines =
      std::max(FetchedBytes(input, run_bytes, kCacheLineBytes) / kCacheLineBytes, 1.0);
  const bool mid_sector = input.ld * SizeOf(input.type) % kSectorBytes != 0;
  return runs * (FetchedBytes(input, run_bytes, kSectorBytes) / rates.cache_bytes +
                 lines * rates.cycles_per_cache_line +
                 (mid_sector ? run_bytes / kCacheLineBytes * tiling.mid_sector_cycles : 0));
}

double StoreCycles(const Rates& rates, const Problem& problem, const Tiling& tiling) {
  const auto rows = static_cast<double>(std::min<std::int64_t>(tiling.m, problem.shape.m));
  const auto columns = static_cast<double>(std::min<std::int64_t>(tiling.n, problem.shape.n));
  const bool in_vectors = OutputVectorBytes(problem) == kMaxAlignment;
  return columns * rows *
         (1.0 * SizeOf(problem.c.type) / rates.store_bytes +
          (in_vectors ? 0 : tiling.scalar_store_cycles));
}

// Limits overlap, but not perfectly: two that are equal cost a fifth more than one.
double Overlapped(double x, double y) {
  return std::sqrt(std::sqrt(x * x * x * x + y * y * y * y));
}

// The time of `groups` work-groups that run on one compute unit together.
double WaveCycles(const GpuProfile& gpu, const Problem& problem, const Tiling& tiling, double steps,
                  std::int64_t groups) {
  const auto together = static_cast<double>(groups);
  const std::int64_t warps =
      groups * (CeilDiv(tiling.threads, gpu.unit.warp_size) - tiling.helper_warps);
  const double uneven =
      static_cast<double>(RoundUp(warps, gpu.unit.schedulers)) / static_cast<double>(warps) - 1;
  const double loss = (1 + gpu.latencies.loss_alone / together +
                       gpu.latencies.loss_with_four_warps * (4 * gpu.unit.warp_size) /
                           (together * tiling.threads)) *
                      (1 + kShareOfUnevenWarps * uneven);
  const double load_cycles = LoadCycles(gpu.rates, problem, tiling, Side::kA) +
                             LoadCycles(gpu.rates, problem, tiling, Side::kB);
  const double busy = together * (steps * Overlapped(tiling.step_cycles * loss, load_cycles) +
                                  StoreCycles(gpu.rates, problem, tiling) + tiling.tile_cycles);
  return Overlapped(busy, steps * tiling.step_latency + tiling.tile_latency);
}

// The time of `tiles` when cut into strips, as a multiple of a whole tile's. A strip is limited by
// its loads.
double WavesOfStrips(std::int64_t tiles, std::int64_t groups, const Tiling& tiling) {
  constexpr double kGainFromFewerProducts = 0.88;
  const double loads = (1.0 * tiling.m / tiling.strips + tiling.n) / (tiling.m + tiling.n);
  return static_cast<double>(CeilDiv(tiles * tiling.strips, groups)) * loads *
         kGainFromFewerProducts;
}

// Work-groups that fit on a compute unit together.
std::int64_t ResidentGroups(const DeviceTraits& device, const ComputeUnit& unit,
                            const Tiling& tiling) {
  const std::int64_t local_bytes =
      unit.local_bytes > 0 ? unit.local_bytes : device.local_memory_bytes;
  const std::int64_t warps =
      unit.registers_per_lane / RoundUp(tiling.registers, unit.register_granule) * unit.schedulers;
  const auto groups = std::min<std::int64_t>({local_bytes / std::max(tiling.local_bytes, 1),
                                              warps / CeilDiv(tiling.threads, unit.warp_size),
                                              unit.max_work_items / tiling.threads});
  return std::clamp<std::int64_t>(groups, 1, unit.max_groups);
}

// The time of `groups` work-groups, each of which takes `steps` steps.
double GroupsCycles(const DeviceTraits& device, const Problem& problem, const Tiling& tiling,
                    std::int64_t groups, std::int64_t steps) {
  const std::int64_t cut = TilesToCut(groups, device.compute_units, tiling);
  const std::int64_t groups_per_unit = CeilDiv(groups - cut, device.compute_units);
  const GpuProfile& gpu = ProfileOf(device);
  const std::int64_t resident = ResidentGroups(device, gpu.unit, tiling);
  const std::int64_t full_waves = groups_per_unit / resident;
  // The first wave has nothing to overlap with, however many groups it has.
  const std::int64_t lone_tiles = resident == 1 ? std::max<std::int64_t>(full_waves - 1, 0) : 0;
  const auto waves = [&](double count, std::int64_t together) {
    return count > 0 && together > 0
               ? count * WaveCycles(gpu, problem, tiling, static_cast<double>(steps), together)
               : 0;
  };
  return static_cast<double>(lone_tiles) * tiling.lone_tile_cycles +
         waves(static_cast<double>(full_waves), resident) + waves(1, groups_per_unit % resident) +
         waves(WavesOfStrips(cut, device.compute_units, tiling), 1);
}

}  // namespace

std::int64_t TileCount(const Shape& shape, const Tiling& tiling) {
  return CeilDiv(shape.m, tiling.m) * CeilDiv(shape.n, tiling.n) * shape.batch;
}

std::int64_t TilesToCut(std::int64_t tiles, std::int64_t groups, const Tiling& tiling) {
  const bool pays = tiling.strips > 1 && WavesOfStrips(tiles % groups, groups, tiling) < 0.9;
  return pays ? tiles % groups : 0;
}

double MultiplyAddsPerCycle(const DeviceTraits& device, DataType input) {
  const Rates& rates = ProfileOf(device).rates;
  if (IsInteger(input)) return rates.integer_multiply_adds;
  return NeedsFp64(input) ? rates.double_multiply_adds : rates.float_multiply_adds;
}

std::int64_t SlicesOfLastWave(const DeviceTraits& device, const Tiling& tiling,
                              const LastWave& wave, std::int64_t most) {
  const auto seconds = [&](std::int64_t slices) {
    const double cycles =
        static_cast<double>(CeilDiv(wave.steps, slices)) * tiling.step_cycles + tiling.tile_cycles +
        tiling.tile_latency +
        static_cast<double>(wave.tile_bytes) / ProfileOf(device).rates.store_bytes;
    return static_cast<double>(CeilDiv(wave.tiles * slices, device.compute_units)) * cycles /
               CyclesPerSecond(device) +
           (slices > 1 ? MergeSeconds(device, tiling, wave.tile_bytes, slices) : 0);
  };
  std::int64_t best = 1;
  double least = seconds(best);
  for (std::int64_t slices = 2; slices <= std::min({most, wave.steps, kMostMergedSlices});
       ++slices) {
    if (const double trial = seconds(slices); trial < least) {
      least = trial;
      best = slices;
    }
  }
  return best;
}

double TileKernelSeconds(const DeviceTraits& device, const Problem& problem, const Tiling& tiling,
                         std::int64_t slices, std::int64_t whole_tiles) {
  const Shape& shape = problem.shape;
  const bool is_counted = problem.HasGroups() && !problem.listed;
  const std::int64_t tiles =
      is_counted ? LikelyCountedTiles(problem, tiling.m, tiling.n) : TileCount(shape, tiling);
  const std::int64_t steps = CeilDiv(shape.k, tiling.k);
  const double cycles =
      tiling.setup_cycles + GroupsCycles(device, problem, tiling, whole_tiles, steps) +
      GroupsCycles(device, problem, tiling, (tiles - whole_tiles) * slices, CeilDiv(steps, slices));
  return Overlapped(
      cycles / CyclesPerSecond(device),
      StreamSeconds(device, ByteCount(problem), ProfileOf(device).rates.memory_bytes));
}

double CopyKernelSeconds(const DeviceTraits& device, double bytes) {
  const GpuProfile& gpu = ProfileOf(device);
  return gpu.latencies.further_launch_seconds + StreamSeconds(device, bytes, gpu.rates.copy_bytes);
}

// Only kernels with PTX merge, so the constants are those of NVIDIA's GPUs.
double MergeSeconds(const DeviceTraits& device, const Tiling& tiling, std::int64_t tile_bytes,
                    std::int64_t slices) {
  const std::int64_t own_vectors =
      CeilDiv(tile_bytes, std::int64_t{kMaxAlignment} * tiling.threads);
  const std::int64_t round_trips =
      CeilDiv(own_vectors, 4) * CeilDiv(slices, own_vectors == 1 ? 8 : 4);
  return (6500.0 + 540.0 * static_cast<double>(round_trips) +
          static_cast<double>(tile_bytes * slices) / 28.0) /
         CyclesPerSecond(device);
}

// Short kernels finish before the host has enqueued the next.
double CallSeconds(const DeviceTraits& device, double kernel_seconds, int launches) {
  const Latencies& latencies = ProfileOf(device).latencies;
  const double between_launches = latencies.enqueue_seconds + latencies.further_launch_seconds;
  return latencies.call_seconds + Overlapped(kernel_seconds, (launches - 1) * between_launches);
}

}  // namespace clgemm::autogemm
