// The one interface of a kernel family. Nothing outside a family switches on its name.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "autogemm/model/device_traits.hpp"
#include "autogemm/model/parameter_space.hpp"
#include "autogemm/model/plan.hpp"

namespace clgemm::autogemm {

/// Why something cannot run; empty if it can.
using Refusal = std::optional<std::string>;

class GeneralFamily;

/// How a kernel takes the planes of halves that an emulated product of floats has. Its sums must be
/// rounded as FP32's are, at least every 64 steps of k.
enum class PlaneIntake : std::uint8_t {
  kNone,
  kEndToEnd,  ///< As an ordinary product of three times the depth, with the constant ROUNDS_SUMS.
  kTogether,  ///< As kHalfPlanes.
};

/// Where a block of C stands among those that have the same columns. They run one after another on
/// the same scratch.
enum class PlaceInColumn : std::uint8_t { kOnly, kFirst, kLater };

/// Families are never destroyed, because a program may still multiply while it exits.
class Family {
 public:
  virtual ~Family() = default;

  virtual std::string_view Name() const = 0;
  /// That of its product kernel at the least; see TierOf.
  virtual Tier GetTier() const = 0;
  virtual const ParameterSpace& Space() const = 0;
  /// Null unless one of its kernels takes every problem of a pair of types.
  virtual const GeneralFamily* AsGeneral() const { return nullptr; }

  /// Asked about inputs that are not ordinary: whether its kernels read them as they are stored.
  /// If not, a Variant has them decoded into scratch, and the family sees only what is left.
  /// Portable kernels convert each element to float, so they take FP8 as it is.
  virtual bool ReadsAsStored(const DeviceTraits& /*device*/, const Problem& problem) const {
    return !problem.Types().AreMixed() && GetTier() == Tier::kPortable;
  }
  bool NeedsDecoding(const DeviceTraits& device, const Problem& problem) const {
    return !problem.Types().AreOrdinary() && !ReadsAsStored(device, problem);
  }

  virtual PlaneIntake GetPlaneIntake() const {
    return GetTier() == Tier::kPortable ? PlaneIntake::kEndToEnd : PlaneIntake::kNone;
  }

  /// `config` holds values of Space(). The functions below take only what this has accepted.
  virtual Refusal Refuses(const DeviceTraits& device, const Problem& problem,
                          const Config& config) const = 0;

  /// Configurations worth trying for the problem's types on this device, the most widely useful
  /// first; none if the family does not suit the device. Some may be refused.
  virtual std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const = 0;

  /// A configuration that asks little of a device and no scratch, for the ladder's lower rungs.
  virtual std::optional<Config> Conservative(const DeviceTraits& /*device*/,
                                             const Problem& /*problem*/) const {
    return std::nullopt;
  }

  /// A model of the whole call's time: tile waste, waves, alignment, memory traffic and launches.
  /// It ranks seeds, and carries a measured time from one shape to another.
  virtual double EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                                 const Config& config) const = 0;

  /// A design is a configuration whose schedule is left open. This puts the parameters that only
  /// schedule the work back to their defaults.
  virtual Config DesignOf(Config config) const { return config; }

  /// Gives a design the schedule that suits the problem, among those that need few further kernels.
  /// Returns its estimate, or infinity if the family refuses it. Unless `thorough`, it tries just
  /// enough schedules to tell the promising designs from the rest.
  virtual double FitSchedule(const DeviceTraits& device, const Problem& problem, Config& design,
                             bool /*thorough*/) const {
    return Refuses(device, problem, design) ? std::numeric_limits<double>::infinity()
                                            : EstimateSeconds(device, problem, design);
  }

  /// The m and n of one tile, and the k after which every buffer of its pipeline has been used.
  virtual Shape Footprint(const Problem& problem, const Config& config) const = 0;

  /// Choices of kernel that depend on size must be made from Problem::DecidingShape().
  virtual Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const = 0;

  /// For a family that needs much scratch: the blocks into which C is best cut to keep to the
  /// limit, and a block's plan, which may use what the first in its column has left in scratch.
  virtual Shape LargestBlock(const DeviceTraits& /*device*/, const Problem& problem,
                             const Config& /*config*/) const {
    return problem.shape;
  }
  virtual Plan PlanBlock(const DeviceTraits& device, const Problem& block, const Config& config,
                         PlaceInColumn /*place*/) const {
    return MakePlan(device, block, config);
  }

 protected:
  /// The named parameters as given, and the rest at their defaults.
  Config ConfigOf(std::initializer_list<std::pair<std::string_view, int>> values) const {
    Config config = DefaultConfig(Space());
    for (const auto& [name, value] : values) config[FindParameter(Space(), name).value()] = value;
    return config;
  }
};

/// The first values of a Config, as a struct whose ints are in the order of the space.
template <typename Named>
Named ConfigAs(const Config& config) {
  Named named;
  std::memcpy(&named, config.data(), sizeof(named));
  return named;
}

}  // namespace clgemm::autogemm
