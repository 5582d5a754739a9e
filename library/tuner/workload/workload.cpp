#include "library/tuner/workload/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "autogemm/families/registry.hpp"
#include "library/select/selection.hpp"
#include "library/tuner/workload/builtin.hpp"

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

// In floating point, since a list may hold any number.
std::optional<std::string> WhyNotOnDevice(const autogemm::DeviceTraits& device, const EntryKey& key,
                                          double memory_share) {
  if (autogemm::NeedsFp64(key.type) && !device.has_fp64) return "the device has no FP64";
  const auto bytes = [&](std::int64_t rows, std::int64_t columns, DataType type) {
    return static_cast<double>(rows) * static_cast<double>(columns) *
           static_cast<double>(key.shape.batch) * autogemm::SizeOf(type);
  };
  const double a = bytes(key.shape.m, key.shape.k, key.type);
  const double b = bytes(key.shape.k, key.shape.n, key.type);
  const double c = bytes(key.shape.m, key.shape.n, autogemm::DefaultOutputOf(key.type));
  if (std::max({a, b, c}) > static_cast<double>(device.max_allocation_bytes) ||
      a + b + c > memory_share * static_cast<double>(device.global_memory_bytes)) {
    return fmt::format("its {:.3g} GB of operands do not fit the device", (a + b + c) / 1e9);
  }
  return std::nullopt;
}

double UntunedSeconds(const Space& space, const EntryKey& key) {
  const autogemm::Problem problem = space.ProblemOf(key);
  return select::BestVariant(space.Device(), problem, {})
      .variant.EstimateSeconds(space.Device(), problem);
}

template <typename T>
std::vector<T> Applicable(const std::optional<T>& named, const std::vector<T>& wanted, T usual) {
  if (!named) return wanted.empty() ? std::vector{usual} : wanted;
  if (wanted.empty() || std::ranges::count(wanted, *named) > 0) return {*named};
  return {};
}

std::vector<std::pair<DataType, MathMode>> PrecisionsOf(const ListedShape& row,
                                                        const WorkloadRequest& request) {
  std::vector<std::pair<DataType, MathMode>> precisions;
  for (const DataType type : Applicable(row.type, request.types, DataType::kFloat)) {
    if (type != DataType::kFloat) {
      precisions.emplace_back(type, MathMode::kFp32);
      continue;
    }
    for (const MathMode mode : Applicable(row.mode, request.modes, MathMode::kFp32)) {
      precisions.emplace_back(type, mode == MathMode::kDefault ? MathMode::kFp32 : mode);
    }
  }
  return precisions;
}

void Normalise(std::vector<Target>& targets, double total) {
  double sum = 0;
  for (const Target& target : targets) sum += target.weight;
  for (Target& target : targets) target.weight *= total / sum;
}

// Counted rows weigh by their time; a row without a count weighs as much as their average.
void Weigh(const Space& space, const std::map<EntryKey, double>& calls, Workload& workload) {
  double total = 0;
  double counted = 0;
  for (const auto& [key, count] : calls) {
    const double weight = count > 0 ? count * UntunedSeconds(space, key) : 0;
    workload.targets.push_back({.key = key, .weight = weight, .listed = true});
    total += weight;
    if (count > 0) ++counted;
  }
  const double average = counted > 0 ? total / counted : 1;
  for (Target& target : workload.targets) {
    target.weight = target.weight > 0 ? std::max(target.weight, kLeastWeight * average) : average;
  }
}

Workload ListedWorkload(const Space& space, const WorkloadRequest& request) {
  const auto real = [](Transpose transpose) {
    return transpose == Transpose::kNo ? Transpose::kNo : Transpose::kYes;
  };
  std::map<EntryKey, double> calls;
  for (const ListedShape& row : request.listed) {
    for (const auto& [type, mode] : PrecisionsOf(row, request)) {
      calls[{type, mode, real(row.transpose_a), real(row.transpose_b), row.shape}] +=
          static_cast<double>(row.count.value_or(0));
    }
  }
  Workload workload;
  std::erase_if(calls, [&](const auto& call) {
    const auto reason = WhyNotOnDevice(space.Device(), call.first, 0.9);
    if (reason) workload.notes.push_back("Left out " + ToString(call.first) + ": " + *reason);
    return reason.has_value();
  });
  Weigh(space, calls, workload);
  std::ranges::stable_sort(workload.targets, std::greater<>(), &Target::weight);
  if (workload.targets.size() > kMaxListedTargets) {
    workload.notes.push_back(fmt::format("Of {} shapes, the {} that take the most time are tuned",
                                         workload.targets.size(), kMaxListedTargets));
    workload.targets.resize(kMaxListedTargets);
  }
  return workload;
}

std::vector<Target> BuiltinWorkload(const Space& space, const WorkloadRequest& request,
                                    double budget, Workload& workload) {
  const auto precisions = Precisions(request);
  const double share = budget / static_cast<double>(precisions.size());
  const double longest_call = std::max(share / kBudgetPerBuiltinCall, kAffordableCall);
  std::set<EntryKey> taken;
  for (const Target& target : workload.targets) taken.insert(target.key);
  const auto affordable = [&](const EntryKey& key) {
    return !WhyNotOnDevice(space.Device(), key, 0.2) && UntunedSeconds(space, key) < longest_call;
  };
  std::vector<Target> targets;
  for (const auto& [type, mode] : precisions) {
    if (autogemm::NeedsFp64(type) && !space.Device().has_fp64) {
      workload.notes.push_back(
          fmt::format("Left out {}: the device has no FP64", autogemm::NameOf(type)));
      continue;
    }
    for (Target& target : BuiltinTargets(space.Device(), type, mode, share)) {
      // A slow device gets a smaller shape of the same proportions and alignment.
      autogemm::Shape& shape = target.key.shape;
      while (!affordable(target.key) && std::max({shape.m, shape.n, shape.k}) >= 128) {
        shape = {Halved(shape.m), Halved(shape.n), Halved(shape.k), shape.batch};
      }
      if (affordable(target.key) && taken.insert(target.key).second) targets.push_back(target);
    }
  }
  return targets;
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
  const autogemm::Problem problem = space.ProblemOf(target.key);
  target.untuned = select::BestVariant(space.Device(), problem, {}).variant;
  target.current = select::BestVariant(space.Device(), problem, tunings).variant;
  target.seeds = autogemm::RankedSeeds(space.Device(), problem);
  target.hints = Hints(space, tunings, target.key);
}

}  // namespace

std::vector<std::pair<DataType, MathMode>> Precisions(const WorkloadRequest& request) {
  return PrecisionsOf({}, request);
}

Workload MakeWorkload(const Space& space, const database::Tunings& tunings,
                      const WorkloadRequest& request, double budget) {
  Workload workload = ListedWorkload(space, request);
  if (request.builtin) {
    const bool alone = workload.targets.empty();
    std::vector<Target> builtin = BuiltinWorkload(space, request, budget, workload);
    Normalise(workload.targets, kListedShare);
    Normalise(builtin, alone ? 1 : 1 - kListedShare);
    std::ranges::move(builtin, std::back_inserter(workload.targets));
  }
  Normalise(workload.targets, 1);
  for (Target& target : workload.targets) AddStartingPoints(space, tunings, target);
  return workload;
}

}  // namespace clgemm::tuner
