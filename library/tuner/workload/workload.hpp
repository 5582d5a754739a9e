// From what the user asked for to weighted targets, each with the variants to start from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "library/database/tunings.hpp"
#include "library/tuner/search/space.hpp"
#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm::tuner {

inline constexpr std::size_t kMaxListedTargets = 1000;

struct WorkloadRequest {
  std::vector<ListedShape> listed{};
  bool builtin = false;
  /// These apply to rows that name none, and leave out rows that name another. If empty, they are
  /// float and fp32 for the first purpose, and leave out nothing.
  std::vector<autogemm::InputTypes> types{};
  std::vector<MathMode> modes{};
};

/// How often each call is made, or 0 if nobody said. These keys keep their conjugation.
using CallCounts = std::map<std::pair<database::EntryKey, CallDetails>, double>;

struct Workload {
  CallCounts calls{};  ///< All that the device can run, however many.
  /// The database has one entry for a key, so each is timed in the form that is called most.
  std::vector<Target> targets{};
  std::vector<std::string> notes{};  ///< What was left out, and why.
};

/// The pairs of type and mode that the built-in shapes are tuned for.
std::vector<std::pair<autogemm::InputTypes, MathMode>> Precisions(const WorkloadRequest& request);

/// Shapes with a weight, spread so that any shape has a near one, and as many as suit the budget in
/// seconds. Those of a smaller budget are among those of a larger one.
std::vector<Target> BuiltinTargets(const autogemm::DeviceTraits& device, autogemm::InputTypes type,
                                   MathMode mode, double budget);

/// Listed shapes weigh as much as the time that their calls take, or alike if they have no counts.
/// The budget, in seconds, decides how many built-in shapes there are.
Workload MakeWorkload(const Space& space, const database::Tunings& tunings,
                      const WorkloadRequest& request, double budget);

}  // namespace clgemm::tuner
