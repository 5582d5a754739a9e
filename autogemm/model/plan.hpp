// What a family asks the executor to do: plain data.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "autogemm/model/arithmetic.hpp"
#include "autogemm/model/kernel_spec.hpp"
#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

struct Argument {
  enum class Kind {
    kBuffer,  ///< `value` is a Slot.
    kLong,    ///< `value` as cl_long.
    kLane,    ///< kLanes of these in a row are one cl_long16; see AppendNumbers.
    kInt,     ///< `value` as cl_int.
    // The rest have the type AccumulatorOf(the call's output).
    kAlpha,
    kBeta,
    kScalar,  ///< `value`, converted.
  };

  static constexpr std::size_t kLanes = 16;
  static constexpr Slot kNoOrigin = Slot::kScratch;  ///< Whose origin is always 0.

  Kind kind = Kind::kLong;
  std::int64_t value = 0;
  /// The executor adds this buffer's origin to `value`, so that one plan serves matrices wherever
  /// they lie.
  Slot origin = kNoOrigin;

  static Argument Buffer(Slot slot) { return {Kind::kBuffer, static_cast<std::int64_t>(slot)}; }
  static Argument Long(std::int64_t value) { return {Kind::kLong, value}; }
  static Argument Offset(Slot slot, std::int64_t value) { return {Kind::kLong, value, slot}; }
  bool operator==(const Argument&) const = default;
};

/// Launches have one dimension, because some devices keep the others small.
struct Launch {
  KernelSpec kernel;
  std::int64_t work_items = 0;
  int group_size = 0;  ///< Divides work_items; 0 leaves it to the driver.
  std::vector<Argument> arguments;
};

/// Each launch waits for the one before. Only the last writes C, so a plan that is refused midway
/// can be replaced by another without beta being applied twice. Scratch starts out as garbage.
struct Plan {
  static constexpr std::int64_t kRegionAlignment = 256;

  std::vector<Launch> launches;
  std::int64_t scratch_bytes = 0;
  /// On a CPU: the first launch is long enough that it pays to wait for every core.
  bool wants_every_core = false;

  /// Reserves a region of scratch and returns its offset, in elements.
  std::int64_t ReserveScratch(std::int64_t elements, int element_size) {
    const std::int64_t start = RoundUp(scratch_bytes, kRegionAlignment);
    scratch_bytes = start + elements * element_size;
    return start / element_size;
  }
};

/// The highest of its kernels' tiers, which may be above that of its family.
inline Tier TierOf(const Plan& plan) {
  Tier tier = Tier::kReference;
  for (const Launch& launch : plan.launches) tier = std::max(tier, TierOf(launch.kernel));
  return tier;
}

}  // namespace clgemm::autogemm
