#include "library/tuner/search/space.hpp"

#include <algorithm>

#include "autogemm/families/planning.hpp"

namespace clgemm::tuner {
namespace {

using autogemm::Problem;
using autogemm::Shape;
using autogemm::Variant;

constexpr std::size_t kDoubleStepsKept = 8;
constexpr double kSmallestScreenFlops = 1 << 24;
constexpr int kHalvingsPerScreen = 4;

void Mix(std::uint64_t& hash, std::int64_t value) {
  hash = testbed::Random(hash ^ static_cast<std::uint64_t>(value)).Bits();
}

// Moves a parameter to the next value up or down. False at the end of its list.
bool Step(Variant& variant, std::size_t parameter, int direction) {
  const std::vector<int>& values = variant.family->Space()[parameter].values;
  const auto next =
      std::ranges::find(values, variant.config[parameter]) - values.begin() + direction;
  if (next < 0 || next >= std::ssize(values)) return false;
  variant.config[parameter] = values[static_cast<std::size_t>(next)];
  return true;
}

Shape Shrunk(Shape shape, bool depth_only) {
  for (int halving = 0; halving < kHalvingsPerScreen; ++halving) {
    if (shape.batch > 3 && !depth_only) {
      shape.batch /= 2;
      continue;
    }
    std::int64_t& outer = shape.m > shape.n ? shape.m : shape.n;
    std::int64_t& longest = depth_only || shape.k >= outer ? shape.k : outer;
    longest = Halved(longest);
  }
  return shape;
}

}  // namespace

std::int64_t Halved(std::int64_t extent) {
  constexpr std::int64_t kGranule = autogemm::kMaxAlignment;
  return extent < 4 * kGranule ? extent : extent / (2 * kGranule) * kGranule + extent % kGranule;
}

Problem Space::ProblemOf(const database::EntryKey& key) const {
  Problem problem = database::ProblemOf(key);
  problem.scratch_limit = scratch_limit_;
  return problem;
}

std::optional<Work> Space::WorkOf(const Problem& problem, const Variant& variant) const {
  if (variant.Refuses(device_, problem)) return std::nullopt;
  Work work;
  for (autogemm::Plan& plan : autogemm::PlanInBlocks(device_, problem, variant)) {
    for (autogemm::Launch& launch : plan.launches) {
      Mix(work.signature, static_cast<std::int64_t>(autogemm::KernelSpecHash()(launch.kernel)));
      Mix(work.signature, launch.work_items);
      Mix(work.signature, launch.group_size);
      for (const auto& argument : launch.arguments) Mix(work.signature, argument.value);
      if (std::ranges::find(work.kernels, launch.kernel) == work.kernels.end()) {
        work.kernels.push_back(std::move(launch.kernel));
      }
    }
  }
  if (work.kernels.empty()) return std::nullopt;
  return work;
}

bool Space::SharesKernels(const Problem& problem, const Problem& other,
                          const Variant& variant) const {
  const std::optional<Work> have = WorkOf(problem, variant);
  const std::optional<Work> need = WorkOf(other, variant);
  return have && need && std::ranges::all_of(need->kernels, [&](const auto& kernel) {
           return std::ranges::find(have->kernels, kernel) != have->kernels.end();
         });
}

std::vector<database::EntryKey> Space::SmallerProblems(const database::EntryKey& key,
                                                       const Variant& variant) const {
  const Problem problem = ProblemOf(key);
  std::vector<database::EntryKey> chain;
  database::EntryKey last = key;
  const auto shrink = [&](bool depth_only) {
    database::EntryKey next = last;
    next.shape = Shrunk(last.shape, depth_only);
    if (next == last || !SharesKernels(problem, ProblemOf(next), variant)) return false;
    last = next;
    return true;
  };
  while (autogemm::FlopCount(ProblemOf(last)) > kSmallestScreenFlops &&
         (shrink(false) || shrink(true))) {
    chain.insert(chain.begin(), last);
  }
  return chain;
}

// Whether over a third of the parameter's further values need only the kernels of an earlier one.
bool Space::KeepsKernels(const Problem& problem, Variant variant, std::size_t parameter) const {
  int balance = 0;
  std::vector<std::vector<autogemm::KernelSpec>> seen;
  for (const int value : variant.family->Space()[parameter].values) {
    variant.config[parameter] = value;
    std::optional<Work> work = WorkOf(problem, variant);
    if (!work) continue;
    if (!seen.empty()) balance += std::ranges::count(seen, work->kernels) > 0 ? 2 : -1;
    seen.push_back(std::move(work->kernels));
  }
  return balance > 0;
}

const std::vector<bool>& Space::FreeParameters(const Problem& problem, const Variant& variant) {
  std::vector<bool>& free = free_parameters_[variant.family];
  while (free.size() < variant.config.size()) {
    // A kernel may ignore a parameter for one orientation of its inputs.
    bool keeps = true;
    for (const Transpose transpose : {Transpose::kNo, Transpose::kYes}) {
      const Problem large =
          ProblemOf({problem.InputType(), problem.mode, transpose, transpose, {2048, 2048, 2048}});
      keeps = keeps && KeepsKernels(WorkOf(large, variant) ? large : problem, variant, free.size());
    }
    free.push_back(keeps);
  }
  return free;
}

Variant Space::CoreOf(const Problem& problem, const Variant& variant) {
  const std::vector<bool>& free = FreeParameters(problem, variant);
  Variant core = variant;
  for (std::size_t index = 0; index < free.size(); ++index) {
    if (free[index]) core.config[index] = variant.family->Space()[index].default_value;
  }
  return core;
}

std::vector<Variant> Space::DoubleSteps(const Problem& problem, const Variant& variant,
                                        const std::vector<std::size_t>& parameters) const {
  std::multimap<double, Variant> by_estimate;
  for (std::size_t first = 0; first < parameters.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      for (const auto& [one, other] : {std::pair{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
        Variant moved = variant;
        if (Step(moved, parameters[first], one) && Step(moved, parameters[second], other) &&
            !moved.Refuses(device_, problem)) {
          const double estimate = moved.EstimateSeconds(device_, problem);
          by_estimate.emplace(estimate, std::move(moved));
        }
      }
    }
  }
  std::vector<Variant> best;
  for (auto& [estimate, moved] : by_estimate) {
    if (best.size() < kDoubleStepsKept) best.push_back(std::move(moved));
  }
  return best;
}

std::vector<Variant> Space::Neighbours(const Problem& problem, const Variant& variant) {
  const std::vector<bool>& free = FreeParameters(problem, variant);
  const double estimate = variant.EstimateSeconds(device_, problem);
  std::vector<Variant> neighbours;
  // Parameters that the model or the constraints tie to others, so that one step is not enough.
  std::vector<std::size_t> coupled;
  for (std::size_t parameter = 0; parameter < free.size(); ++parameter) {
    bool is_coupled = false;
    for (const int direction : {-1, 1}) {
      for (Variant moved = variant; Step(moved, parameter, direction);) {
        const bool legal = !moved.Refuses(device_, problem);
        is_coupled = is_coupled || !legal || moved.EstimateSeconds(device_, problem) != estimate;
        if (legal) neighbours.push_back(moved);
        if (legal && !free[parameter]) break;
      }
    }
    if (is_coupled) coupled.push_back(parameter);
  }
  std::ranges::move(DoubleSteps(problem, variant, coupled), std::back_inserter(neighbours));
  return neighbours;
}

Variant Space::RandomWalk(const Problem& problem, Variant variant, testbed::Random& random) const {
  if (variant.config.empty()) return variant;
  for (std::size_t hops = random.Between(2, 6); hops > 0; --hops) {
    // Two steps at a time get past values that are legal only together.
    Variant moved = variant;
    for (std::size_t steps = random.Between(1, 2); steps > 0; --steps) {
      const std::size_t parameter = random.Between(0, moved.config.size() - 1);
      Step(moved, parameter, random.Pick({-1, 1}));
    }
    if (!moved.Refuses(device_, problem)) variant = std::move(moved);
  }
  return variant;
}

}  // namespace clgemm::tuner
