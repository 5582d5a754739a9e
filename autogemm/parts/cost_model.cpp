#include "autogemm/parts/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "autogemm/model/arithmetic.hpp"
#include "autogemm/parts/ptx/architectures.hpp"

namespace clgemm::autogemm {
namespace {

constexpr double kCallSeconds = 6e-6;
constexpr double kFurtherLaunchSeconds = 2.5e-6;

// For each compute unit and cycle. OpenCL reports no bandwidth, but it grows with both.
constexpr double kMemoryBytesPerCycle = 11;
constexpr double kCacheBytesPerCycle = 45;
constexpr double kStoreBytesPerCycle = 24;

constexpr int kRegistersPerUnit = 65536;
constexpr int kThreadsPerUnit = 2048;
constexpr int kGroupsPerUnit = 32;

double CyclesPerSecond(const DeviceTraits& device) { return std::max(device.clock_mhz, 100) * 1e6; }

double MemorySeconds(const DeviceTraits& device, double bytes) {
  return bytes / (kMemoryBytesPerCycle * device.compute_units * CyclesPerSecond(device));
}

// Limits overlap, but not perfectly: two that are equal cost a fifth more than one.
double Overlapped(double x, double y) { return std::sqrt(std::hypot(x * x, y * y)); }

// The time of `tiles` as strips, in that of a whole tile. A strip reuses its operands less.
double WavesOfStrips(std::int64_t tiles, std::int64_t groups, const Tiling& tiling) {
  constexpr double kStripOverhead = 1.45;
  return static_cast<double>(CeilDiv(tiles * tiling.strips, groups)) * kStripOverhead / tiling.strips;
}

}  // namespace

std::int64_t TilesToCut(std::int64_t tiles, std::int64_t groups, const Tiling& tiling) {
  return WavesOfStrips(tiles % groups, groups, tiling) < 0.9 ? tiles % groups : 0;
}

int ResidentGroups(const DeviceTraits& device, const Tiling& tiling) {
  const auto by_memory =
      static_cast<int>((UsableLocalMemory(device) + 1024) / std::max(tiling.local_bytes, 1));
  const int by_registers = kRegistersPerUnit / (tiling.threads * tiling.registers);
  return std::clamp(std::min({by_memory, by_registers, kThreadsPerUnit / tiling.threads}), 1,
                    kGroupsPerUnit);
}

double MultiplyAddsPerCycle(const DeviceTraits& device, DataType input) {
  // A CPU runs a work-group's items nearly one by one.
  if (device.kind == DeviceKind::kCpu) return 1;
  const double lanes = device.ptx_architecture > 0 ? 128 : 64;
  return NeedsFp64(input) || input == DataType::kInt8 ? lanes / 2 : lanes;
}

double TileKernelSeconds(const DeviceTraits& device, const Problem& problem, const Tiling& tiling,
                         std::int64_t slices) {
  const Shape& shape = problem.shape;
  const std::int64_t groups =
      CeilDiv(shape.m, tiling.m) * CeilDiv(shape.n, tiling.n) * shape.batch * slices;
  const std::int64_t cut = TilesToCut(groups, device.compute_units, tiling);
  const std::int64_t groups_per_unit = CeilDiv(groups - cut, device.compute_units);
  const double strip_waves = WavesOfStrips(cut, device.compute_units, tiling);
  const auto waves = static_cast<double>(CeilDiv(groups_per_unit, ResidentGroups(device, tiling))) + strip_waves;
  const auto steps = static_cast<double>(CeilDiv(CeilDiv(shape.k, tiling.k), slices));

  const auto rows = static_cast<double>(std::min<std::int64_t>(tiling.m, shape.m));
  const auto columns = static_cast<double>(std::min<std::int64_t>(tiling.n, shape.n));
  const double load_cycles =
      (rows + columns) * tiling.k * SizeOf(problem.input) / kCacheBytesPerCycle;
  const double store_cycles = rows * columns * SizeOf(problem.output) / kStoreBytesPerCycle;
  const double busy = (static_cast<double>(groups_per_unit) + strip_waves) *
                      (steps * Overlapped(tiling.step_cycles, load_cycles) + store_cycles);
  const double waiting = waves * steps * tiling.step_latency;
  const double cycles =
      tiling.setup_cycles + waves * tiling.tile_latency + Overlapped(busy, waiting);
  return kCallSeconds +
         Overlapped(cycles / CyclesPerSecond(device), MemorySeconds(device, ByteCount(problem)));
}

double CopyKernelSeconds(const DeviceTraits& device, double bytes) {
  return kFurtherLaunchSeconds + MemorySeconds(device, bytes);
}

}  // namespace clgemm::autogemm
