// What the CPU families assume of a processor. OpenCL tells little, so most of it follows from the
// vector width. Speeds need only be roughly right: they rank variants, and measurements scale them.
#pragma once

#include <cstdint>

#include "autogemm/model/device_traits.hpp"
#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

inline constexpr int kCacheLine = 64;

/// Cycles that a core spends on a block of C, whatever its size.
inline constexpr double kBlockOverhead = 200;

/// For a shorter call, spreading the driver's threads over the cores costs more than it gains.
inline constexpr double kShortCallSeconds = 45e-6;

/// 16, 32 or 64.
int NativeVectorBytes(const DeviceTraits& device);

int VectorRegisters(const DeviceTraits& device);

/// The local memory that a CPU kernel declares. Drivers keep it for each thread, so it is a private
/// buffer that needs no allocation.
int LocalBytes(const DeviceTraits& device);

/// What a core can expect to keep in its L2 cache.
int CoreCacheBytes(const DeviceTraits& device);

double CyclesToSeconds(const DeviceTraits& device, double cycles);

/// Cycles of one step of a register tile with `sums` independent multiply-adds and `loads` loads.
double StepCycles(int sums, int loads);

bool FitsInCoreCache(const DeviceTraits& device, const Problem& problem);

/// Cycles for a core to fetch `bytes` of the problem's operands from beyond its own caches.
double FetchCycles(const DeviceTraits& device, const Problem& problem, double bytes);

/// Two costs that run side by side, though not perfectly.
double OverlappedCycles(double x, double y);

}  // namespace clgemm::autogemm
