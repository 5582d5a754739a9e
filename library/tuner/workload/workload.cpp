#include "library/tuner/workload/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <stdexcept>

#include "autogemm/families/registry.hpp"
#include "library/select/selection.hpp"

namespace clgemm::tuner {
namespace {

using database::EntryKey;

constexpr double kListedShare = 0.6;  // Of the weight, where there are built-in shapes too.
// Of an even share. A rare call is still worth its defaults and its neighbours' winners.
constexpr double kLeastWeight = 0.02;
constexpr double kBudgetPerBuiltinCall = 500;
constexpr double kAffordableCall = 0.02;
constexpr std::size_t kHintsPerTarget = 3;
constexpr double kFarthestHint = 4;

std::optional<std::string> WhyNotOnDevice(const Space& space, const testbed::Product& product,
                                          double memory_share) {
  const autogemm::DeviceTraits& device = space.Device();
  const Call& call = product.call;
  if (autogemm::NeedsFp64(call.input) && !device.has_fp64) return "the device has no FP64";
  try {
    space.ProblemOf(product);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  const auto bytes = [&](testbed::Role role, DataType type) {
    return static_cast<double>(testbed::ExtentOf(product, role)) * autogemm::SizeOf(type);
  };
  const double a = bytes(testbed::Role::kA, call.input);
  const double b = bytes(testbed::Role::kB, testbed::InputTypesOf(call).b);
  const double c = bytes(testbed::Role::kC, call.output);
  if (std::max({a, b, c}) > static_cast<double>(device.max_allocation_bytes) ||
      a + b + c > memory_share * static_cast<double>(device.global_memory_bytes)) {
    return fmt::format("its {:.3g} GB of operands do not fit the device", (a + b + c) / 1e9);
  }
  return std::nullopt;
}

double UntunedSeconds(const Space& space, const EntryKey& key) {
  const autogemm::Problem problem = space.ProblemOf(key);
  return space.Untuned(problem).EstimateSeconds(space.Device(), problem);
}

template <typename T>
std::vector<T> Applicable(const std::optional<T>& named, const std::vector<T>& wanted, T usual) {
  if (!named) return wanted.empty() ? std::vector{usual} : wanted;
  if (wanted.empty() || std::ranges::count(wanted, *named) > 0) return {*named};
  return {};
}

std::vector<std::pair<autogemm::InputTypes, MathMode>> PrecisionsOf(
    const ListedShape& row, const WorkloadRequest& request) {
  std::vector<std::pair<autogemm::InputTypes, MathMode>> precisions;
  std::vector<autogemm::InputTypes> types = request.types;
  for (autogemm::InputTypes& type : types) type = row.InOwnOrder(type);
  for (const autogemm::InputTypes type : Applicable(row.type, types, {DataType::kFloat})) {
    const auto applies = [&](MathMode mode) { return autogemm::AppliesTo(mode, type.Plain()); };
    // A type that has none of the modes that were asked for is tuned as it is.
    std::vector<MathMode> wanted = request.modes;
    std::erase_if(wanted, std::not_fn(applies));
    const bool names_mode = row.mode && applies(*row.mode);
    for (const MathMode mode :
         Applicable(names_mode ? row.mode : std::nullopt, wanted, MathMode::kFp32)) {
      precisions.emplace_back(type, mode == MathMode::kDefault ? MathMode::kFp32 : mode);
    }
  }
  return precisions;
}

void Normalise(std::span<Target> targets, double total) {
  double sum = 0;
  for (const Target& target : targets) sum += target.weight;
  for (Target& target : targets) target.weight *= total / sum;
}

void AddListedCalls(const Space& space, const WorkloadRequest& request, Workload& workload) {
  for (const ListedShape& row : request.listed) {
    for (const auto& [type, mode] : PrecisionsOf(row, request)) {
      const EntryKey key{type, mode, row.transpose_a, row.transpose_b, row.shape};
      workload.calls[{key, row.details}] += static_cast<double>(row.count.value_or(0));
    }
  }
  std::erase_if(workload.calls, [&](const auto& counted) {
    const auto& [key, details] = counted.first;
    const auto reason = WhyNotOnDevice(space, ProductOf(key, details), 0.9);
    if (reason) workload.notes.push_back("Left out " + ToString(key) + ": " + *reason);
    return reason.has_value();
  });
}

// Counted calls weigh by their time; a shape without a count weighs as much as their average.
std::vector<Target> ListedTargets(const Space& space, const CallCounts& calls) {
  std::map<EntryKey, std::pair<Target, double>> by_key;  // With the count of its details.
  for (const auto& [call, count] : calls) {
    // Groups get the variant of a batch of their typical size, and have no entries of their own.
    if (call.second.only_scales || call.second.grouping != autogemm::Grouping::kNone) continue;
    const EntryKey key = database::KeyOf(database::ProblemOf(call.first));
    auto& [target, most] = by_key.try_emplace(key, Target{key, 0, true}, -1).first->second;
    if (count > 0) target.weight += count * UntunedSeconds(space, key);
    if (count > most) std::tie(target.details, most) = std::pair(call.second, count);
  }
  std::vector<Target> targets;
  for (const auto& [key, found] : by_key) targets.push_back(found.first);
  std::ranges::stable_sort(targets, std::greater<>(), &Target::weight);
  const auto counted = std::ranges::find(targets, 0, &Target::weight) - targets.begin();
  if (counted > 0) Normalise(targets, static_cast<double>(counted));
  for (Target& target : targets)
    target.weight = target.weight > 0 ? std::max(target.weight, kLeastWeight) : 1;
  std::ranges::stable_sort(targets, std::greater<>(), &Target::weight);
  return targets;
}

void AddBuiltinTargets(const Space& space, const WorkloadRequest& request, double budget,
                       Workload& workload) {
  const auto precisions = Precisions(request);
  const double share = budget / static_cast<double>(precisions.size());
  const double longest_call = std::max(share / kBudgetPerBuiltinCall, kAffordableCall);
  const auto affordable = [&](const EntryKey& key) {
    return !WhyNotOnDevice(space, ProductOf(key, {}), 0.2) &&
           UntunedSeconds(space, key) < longest_call;
  };
  for (const auto& [type, mode] : precisions) {
    if (autogemm::NeedsFp64(type.a) && !space.Device().has_fp64) {
      workload.notes.push_back(
          fmt::format("Left out {}: the device has no FP64", autogemm::NameOf(type)));
      continue;
    }
    for (Target& target : BuiltinTargets(space.Device(), type, mode, share)) {
      // A slow device gets a smaller shape of the same proportions and alignment.
      autogemm::Shape& shape = target.key.shape;
      while (!affordable(target.key) &&
             std::max({shape.m, shape.n, shape.k / autogemm::BlockLengthOf(type.Weights())}) >=
                 128) {
        shape = {Halved(shape.m), Halved(shape.n), Halved(shape.k), shape.batch};
        target.key = WithWholeBlocks(target.key);
      }
      if (!affordable(target.key) ||
          std::ranges::count(workload.targets, target.key, &Target::key) > 0)
        continue;
      workload.targets.push_back(target);
      workload.calls.try_emplace({target.key, {}});
    }
  }
}

// The winners of the nearest entries, also of other types of the same size.
std::vector<autogemm::Variant> Hints(const Space& space, const database::Tunings& tunings,
                                     const EntryKey& key) {
  std::multimap<double, const autogemm::Variant*> nearest;
  for (const database::Table& table : tunings.tables) {
    for (const database::Table::Row& row : table.Rows()) {
      const double distance = Distance(key, row.entry.key);
      if (distance < kFarthestHint) nearest.emplace(distance, &row.entry.variant);
    }
  }
  const autogemm::Problem problem = space.ProblemOf(key);
  std::vector<autogemm::Variant> hints;
  for (const auto& [distance, variant] : nearest) {
    if (hints.size() == kHintsPerTarget) break;
    if (std::ranges::count(hints, *variant) == 0 && !variant->Refuses(space.Device(), problem)) {
      hints.push_back(*variant);
    }
  }
  return hints;
}

void AddStartingPoints(const Space& space, const database::Tunings& tunings, Target& target) {
  const autogemm::Problem problem = space.ProblemOf(target.key, target.details);
  target.untuned = space.Untuned(problem);
  target.current = select::BestVariant(space.Device(), problem, tunings).variant;
  target.seeds = autogemm::RankedSeeds(space.Device(), problem);
  // These are for a driver that refuses the families that suit its device.
  for (const autogemm::Family* family : autogemm::Families()) {
    if (auto cautious = family->Conservative(space.Device(), problem))
      target.seeds.push_back({family, *cautious});
  }
  target.hints = Hints(space, tunings, target.key);
}

}  // namespace

std::vector<std::pair<autogemm::InputTypes, MathMode>> Precisions(const WorkloadRequest& request) {
  return PrecisionsOf({}, request);
}

Workload MakeWorkload(const Space& space, const database::Tunings& tunings,
                      const WorkloadRequest& request, double budget) {
  Workload workload;
  AddListedCalls(space, request, workload);
  workload.targets = ListedTargets(space, workload.calls);
  const std::size_t listed = std::min(workload.targets.size(), kMaxListedTargets);
  if (listed < workload.targets.size()) {
    workload.notes.push_back(
        fmt::format("Only the {} shapes that take the most time are tuned", listed));
  }
  workload.targets.resize(listed);
  if (request.builtin) AddBuiltinTargets(space, request, budget, workload);
  Normalise(std::span(workload.targets).first(listed), kListedShare);
  Normalise(std::span(workload.targets).subspan(listed), 1 - kListedShare);
  Normalise(workload.targets, 1);
  for (Target& target : workload.targets) AddStartingPoints(space, tunings, target);
  return workload;
}

}  // namespace clgemm::tuner
