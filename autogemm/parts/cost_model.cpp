#include "autogemm/parts/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autogemm/model/arithmetic.hpp"
#include "autogemm/parts/ptx/architectures.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

// The constants here and in the families' Tilings are fitted to the tuner's timings on an H100.
constexpr double kCallSeconds = 13.3e-6;
constexpr double kFurtherLaunchSeconds = 3.27e-6;
constexpr double kEnqueueSeconds = 8.12e-6;

// For each compute unit and cycle. OpenCL reports no bandwidth, but it grows with both.
constexpr double kMemoryBytesPerCycle = 10.0;
constexpr double kCopyBytesPerCycle = 11.0;
constexpr double kCacheBytesPerCycle = 98.0;
constexpr double kCyclesPerLine = 1.26;
constexpr double kStoreBytesPerCycle = 24.0;

// Work-groups hide each other's waits; one that is alone on its compute unit loses this share.
constexpr double kLossAlone = 0.019;
constexpr double kLossWithFewWarps = 0.15;
// Of what is lost if some quarters of the compute unit have a warp less than the others.
constexpr double kShareOfUnevenWarps = 0.7;

// One work-group adds up all slices of a tile, so more than these never pay.
constexpr std::int64_t kMostMergedSlices = 32;

// A compute unit is four quarters, each with its own warps and its own registers for each lane.
constexpr int kQuarters = 4;
constexpr int kRegistersPerQuarter = 512;
constexpr int kRegisterGranule = 8;
constexpr int kWarpSize = 32;
constexpr int kThreadsPerUnit = 2048;
constexpr int kGroupsPerUnit = 32;

double CyclesPerSecond(const DeviceTraits& device) { return std::max(device.clock_mhz, 100) * 1e6; }

double StreamSeconds(const DeviceTraits& device, double bytes, double bytes_per_cycle) {
  return bytes / (bytes_per_cycle * device.compute_units * CyclesPerSecond(device));
}

// What a run of `bytes` in each column costs beyond them by starting in the middle of a `unit`.
double Straddled(const Operand& operand, DataType type, double bytes, int unit) {
  const std::int64_t ld_bytes = operand.ld * SizeOf(type);
  return bytes + static_cast<double>(unit - std::gcd(ld_bytes, std::int64_t{unit}));
}

// For one step of one input, through the cache.
double LoadCycles(const Problem& problem, const Tiling& tiling, Side side) {
  const auto outer = static_cast<double>(
      std::min<std::int64_t>(side == Side::kA ? tiling.m : tiling.n, problem.shape.Outer(side)));
  const bool k_major = IsKMajor(problem, side);
  const double runs = k_major ? outer : tiling.k;
  const double run_bytes = (k_major ? tiling.k : outer) * SizeOf(problem.InputType());
  const Operand& input = problem.Input(side);
  const double lines = std::max(
      Straddled(input, problem.InputType(), run_bytes, kCacheLineBytes) / kCacheLineBytes, 1.0);
  const bool mid_sector = input.ld * SizeOf(problem.InputType()) % kSectorBytes != 0;
  return runs *
         (Straddled(input, problem.InputType(), run_bytes, kSectorBytes) / kCacheBytesPerCycle +
          lines * kCyclesPerLine +
          (mid_sector ? run_bytes / kCacheLineBytes * tiling.mid_sector_cycles : 0));
}

double StoreCycles(const Problem& problem, const Tiling& tiling) {
  const auto rows = static_cast<double>(std::min<std::int64_t>(tiling.m, problem.shape.m));
  const auto columns = static_cast<double>(std::min<std::int64_t>(tiling.n, problem.shape.n));
  const bool in_vectors = OutputVectorBytes(problem) == kMaxAlignment;
  return columns * rows *
         (1.0 * SizeOf(problem.c.type) / kStoreBytesPerCycle +
          (in_vectors ? 0 : tiling.scalar_store_cycles));
}

// Limits overlap, but not perfectly: two that are equal cost a fifth more than one.
double Overlapped(double x, double y) { return std::sqrt(std::hypot(x * x, y * y)); }

// For so many work-groups that share a compute unit.
double WaveCycles(const Problem& problem, const Tiling& tiling, double steps, std::int64_t groups) {
  const auto together = static_cast<double>(groups);
  const std::int64_t warps = groups * (CeilDiv(tiling.threads, kWarpSize) - tiling.helper_warps);
  const double uneven =
      static_cast<double>(RoundUp(warps, kQuarters)) / static_cast<double>(warps) - 1;
  const double loss =
      (1 + kLossAlone / together + kLossWithFewWarps * 128 / (together * tiling.threads)) *
      (1 + kShareOfUnevenWarps * uneven);
  const double load_cycles =
      LoadCycles(problem, tiling, Side::kA) + LoadCycles(problem, tiling, Side::kB);
  const double busy = together * (steps * Overlapped(tiling.step_cycles * loss, load_cycles) +
                                  StoreCycles(problem, tiling) + tiling.tile_cycles);
  return Overlapped(busy, steps * tiling.step_latency + tiling.tile_latency);
}

// The time of `tiles` as strips, in that of a whole tile. Loads set a strip's pace.
double WavesOfStrips(std::int64_t tiles, std::int64_t groups, const Tiling& tiling) {
  constexpr double kGainFromFewerProducts = 0.88;
  const double loads = (1.0 * tiling.m / tiling.strips + tiling.n) / (tiling.m + tiling.n);
  return static_cast<double>(CeilDiv(tiles * tiling.strips, groups)) * loads *
         kGainFromFewerProducts;
}

// For so many work-groups of so many steps each.
double GroupsCycles(const DeviceTraits& device, const Problem& problem, const Tiling& tiling,
                    std::int64_t groups, std::int64_t steps) {
  const std::int64_t cut = TilesToCut(groups, device.compute_units, tiling);
  const std::int64_t groups_per_unit = CeilDiv(groups - cut, device.compute_units);
  const std::int64_t resident = ResidentGroups(device, tiling);
  const std::int64_t full_waves = groups_per_unit / resident;
  const auto waves = [&](double count, std::int64_t together) {
    return count > 0 && together > 0
               ? count * WaveCycles(problem, tiling, static_cast<double>(steps), together)
               : 0;
  };
  return waves(static_cast<double>(full_waves), resident) + waves(1, groups_per_unit % resident) +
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

int ResidentGroups(const DeviceTraits& device, const Tiling& tiling) {
  const auto by_memory =
      static_cast<int>((UsableLocalMemory(device) + 1024) / std::max(tiling.local_bytes, 1));
  const auto by_registers =
      static_cast<int>(kRegistersPerQuarter / RoundUp(tiling.registers, kRegisterGranule) *
                       kQuarters / CeilDiv(tiling.threads, kWarpSize));
  return std::clamp(std::min({by_memory, by_registers, kThreadsPerUnit / tiling.threads}), 1,
                    kGroupsPerUnit);
}

double MultiplyAddsPerCycle(const DeviceTraits& device, DataType input) {
  // A CPU runs a work-group's items nearly one by one.
  if (device.kind == DeviceKind::kCpu) return 1;
  const double lanes = device.ptx_architecture > 0 ? 128 : 64;
  return NeedsFp64(input) || input == DataType::kInt8 ? lanes / 2 : lanes;
}

std::int64_t SlicesOfLastWave(const DeviceTraits& device, const Tiling& tiling,
                              const LastWave& wave, std::int64_t most) {
  const auto seconds = [&](std::int64_t slices) {
    const double cycles = static_cast<double>(CeilDiv(wave.steps, slices)) * tiling.step_cycles +
                          tiling.tile_cycles + tiling.tile_latency +
                          static_cast<double>(wave.tile_bytes) / kStoreBytesPerCycle;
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
  const std::int64_t tiles = TileCount(shape, tiling);
  const std::int64_t steps = CeilDiv(shape.k, tiling.k);
  const double cycles =
      tiling.setup_cycles + GroupsCycles(device, problem, tiling, whole_tiles, steps) +
      GroupsCycles(device, problem, tiling, (tiles - whole_tiles) * slices, CeilDiv(steps, slices));
  return Overlapped(cycles / CyclesPerSecond(device),
                    StreamSeconds(device, ByteCount(problem), kMemoryBytesPerCycle));
}

double CopyKernelSeconds(const DeviceTraits& device, double bytes) {
  return kFurtherLaunchSeconds + StreamSeconds(device, bytes, kCopyBytesPerCycle);
}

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
double CallSeconds(double kernel_seconds, int launches) {
  return kCallSeconds +
         Overlapped(kernel_seconds, (launches - 1) * (kEnqueueSeconds + kFurtherLaunchSeconds));
}

}  // namespace clgemm::autogemm
