#include "autogemm/parts/cpu/processor.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clgemm::autogemm {
namespace {

constexpr std::int64_t kKiB = 1024;

}  // namespace

int NativeVectorBytes(const DeviceTraits& device) {
  const auto floats = static_cast<unsigned>(std::clamp(device.float_vector_width, 4, 16));
  return static_cast<int>(std::bit_floor(floats)) * 4;
}

int VectorRegisters(const DeviceTraits& device) {
  return NativeVectorBytes(device) == 64 || device.architecture == "cpu-neon" ? 32 : 16;
}

int LocalBytes(const DeviceTraits& device) {
  // Drivers take some of what they report for alignment.
  return static_cast<int>(std::clamp(device.local_memory_bytes, kKiB, 2048 * kKiB) - kKiB);
}

// PoCL reports the size of L2 as that of local memory.
int CoreCacheBytes(const DeviceTraits& device) {
  return static_cast<int>(std::clamp(device.local_memory_bytes, 256 * kKiB, 2048 * kKiB));
}

double CyclesToSeconds(const DeviceTraits& device, double cycles) {
  return cycles / (std::max(device.clock_mhz, 100) * 1e6);
}

double StepCycles(int sums, int loads) {
  constexpr double kPerCycle = 2;  // Multiply-adds, and loads.
  constexpr double kLatency = 4;
  constexpr double kContentionPerLoad = 0.1;
  return std::max({sums / kPerCycle, loads / kPerCycle, kLatency}) + kContentionPerLoad * loads;
}

bool FitsInCoreCache(const DeviceTraits& device, const Problem& problem) {
  return ByteCount(problem) < 0.5 * CoreCacheBytes(device);
}

double FetchCycles(const DeviceTraits& device, const Problem& problem, double bytes) {
  // Bytes for each cycle. Beyond L2, a few cores already use up much of what there is.
  constexpr double kFromCoreCache = 24;
  constexpr double kFromSharedCache = 14;
  constexpr double kFromMemory = 7;
  if (FitsInCoreCache(device, problem)) return bytes / kFromCoreCache;
  const double crowding = std::sqrt(std::max(device.compute_units / 4.0, 1.0));
  const bool is_cached = ByteCount(problem) < 0.25 * static_cast<double>(device.cache_bytes);
  return bytes * crowding / (is_cached ? kFromSharedCache : kFromMemory);
}

double OverlappedCycles(double x, double y) { return std::sqrt(x * x + y * y + 0.25 * x * y); }

}  // namespace clgemm::autogemm
