#include "test/correctness/round.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_set>

#include "clgemm/clgemm.hpp"
#include "test/correctness/settings.hpp"
#include "test/correctness/style.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

using autogemm::Problem;
using autogemm::Shape;
using autogemm::Variant;
using testbed::Random;

/// What the round's first problem, which decides its kernels, should look like.
enum class Goal { kAnyPlan, kFewestLaunches, kMostLaunches };

const autogemm::DeviceTraits& Traits() { return SharedDevice().traits; }

/// FNV-1a, since std::hash differs between standard libraries.
std::uint64_t SeedFor(const std::string& name) {
  std::uint64_t seed = Random(GetSettings().seed).Bits();
  for (const char letter : name) seed = (seed ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return seed;
}

/// A walk through legal configurations, like the tuner's.
void Mutate(Variant& variant, const Problem& problem, Random& random) {
  const autogemm::ParameterSpace& space = variant.family->Space();
  for (std::size_t step = 0; step < space.size(); ++step) {
    const std::size_t index = random.Between(0, space.size() - 1);
    Variant neighbour = variant;
    neighbour.config[index] = random.Pick(space[index].values);
    if (!neighbour.Refuses(Traits(), problem)) variant = neighbour;
  }
}

class RoundBuilder {
 public:
  RoundBuilder(const Subject& subject, std::uint64_t round)
      : subject_(subject),
        dealer_(SeedFor(subject.FamilyName()), subject.index + round * kTurnsPerRound),
        random_(SeedFor(subject.Name()) + round) {}

  std::vector<Trial> Build() {
    const auto goal = dealer_.Deal<Goal>(
        {Goal::kAnyPlan, Goal::kFewestLaunches, Goal::kFewestLaunches, Goal::kMostLaunches});
    const bool mutated = dealer_.Deal<int>({0, 1}) == 1;
    // A family may refuse a whole style, such as unaligned operands in a listed batch.
    for (int attempt = 0; attempt < 20 && trials_.empty(); ++attempt) {
      style_ = DealStyle(subject_, dealer_, random_);
      AddFirstTrial(goal, mutated);
    }
    if (trials_.empty()) return {};

    using enum Size;
    for (const Size size :
         {kEdges, kEdges, kEdges, kEdges, kSeveralTiles, kThin, kThin, kDeep, kLarge}) {
      // A general kernel takes any other style without another build.
      if (forced_ && forced_->family->AsGeneral() != nullptr) {
        Dealer dealer(random_.Bits(), 0);
        style_ = DealStyle(subject_, dealer, random_);
      }
      AddTrialOfSize(size);
    }
    if (!forced_ || forced_->family->GetTier() == autogemm::Tier::kReference) AddScalingTrials();
    return std::move(trials_);
  }

 private:
  static constexpr std::uint64_t kTurnsPerRound = 11;

  struct Candidate {
    std::optional<Variant> forced;
    Shape footprint;
    Problem problem;
    autogemm::Plan plan;
  };

  std::optional<Variant> SampleVariant(bool mutated) {
    if (!GetSettings().variant.empty()) {
      Variant variant = autogemm::ParseVariant(GetSettings().variant);
      if (variant.family == subject_.family) return variant;
    }
    const Size size = random_.Pick({Size::kThin, Size::kSeveralTiles, Size::kDeep, Size::kLarge});
    const Problem problem = RandomProblem(style_, size, {64, 64, 64}, random_);
    const std::vector<Variant> seeds = subject_.Seeds(problem);
    if (seeds.empty()) return std::nullopt;
    Variant variant = random_.Pick(seeds);
    if (mutated) Mutate(variant, problem, random_);
    return variant;
  }

  /// Empty if the problem is refused.
  static std::optional<autogemm::Plan> PlanOf(const std::optional<Variant>& forced,
                                              const Problem& problem) {
    if (forced) {
      if (forced->Refuses(Traits(), problem)) return std::nullopt;
      return forced->MakePlan(Traits(), problem);
    }
    const testbed::Product product = testbed::ProductOf(problem);
    const Explanation selection =
        Explain(SharedDevice().queue.get(), product.ToCall(), product.ToOptions());
    return autogemm::ParseVariant(selection.variant).MakePlan(Traits(), problem);
  }

  std::optional<Candidate> DrawCandidate(Size size, bool mutated) {
    Candidate candidate{};
    candidate.footprint = {random_.Pick({4, 32, 128}), random_.Pick({4, 32, 128}), 64};
    if (subject_.family != nullptr) {
      candidate.forced = SampleVariant(mutated);
      if (!candidate.forced) return std::nullopt;
      candidate.footprint = subject_.family->Footprint(style_.problem, candidate.forced->config);
    }
    candidate.problem = RandomProblem(style_, size, candidate.footprint, random_);
    const auto plan = PlanOf(candidate.forced, candidate.problem);
    if (!plan) return std::nullopt;
    candidate.plan = *plan;
    return candidate;
  }

  void AddFirstTrial(Goal goal, bool mutated) {
    const Size size = goal == Goal::kMostLaunches ? Size::kDeep : Size::kSeveralTiles;
    std::vector<Candidate> candidates;
    for (int attempt = 0; attempt < 24; ++attempt) {
      if (auto candidate = DrawCandidate(size, mutated)) candidates.push_back(*candidate);
    }
    if (candidates.empty()) return;
    const Candidate& best = *std::ranges::min_element(candidates, {}, [&](const Candidate& one) {
      const auto launches = static_cast<int>(one.plan.launches.size());
      return goal == Goal::kAnyPlan ? 0 : goal == Goal::kFewestLaunches ? launches : -launches;
    });
    forced_ = best.forced;
    footprint_ = best.footprint;
    Add(best.problem, best.plan);
  }

  /// Prefers a problem that needs no new kernel. A GPU, where the suite is run to find faults and
  /// not to be quick, may compile a few more.
  void AddTrialOfSize(Size size) {
    constexpr int kAttempts = 60;
    constexpr std::size_t kMostKernelsOnGpu = 4;
    for (int attempt = 1; attempt <= kAttempts; ++attempt) {
      const Problem problem = RandomProblem(style_, size, footprint_, random_);
      const auto plan = PlanOf(forced_, problem);
      if (!plan) continue;
      const bool compiled = std::ranges::all_of(
          plan->launches, [&](const auto& launch) { return kernels_.contains(launch.kernel); });
      const bool may_compile = SharedDevice().IsGpu() && attempt > kAttempts / 2 &&
                               (kernels_.size() < kMostKernelsOnGpu || size == Size::kLarge);
      if (compiled || may_compile) return Add(problem, *plan);
    }
  }

  /// Calls that only scale C, for alpha 0 and for k 0.
  void AddScalingTrials() {
    for (const bool by_alpha : {true, false}) {
      Add(RandomProblem(style_, Size::kEdges, {16, 16, 16}, random_), {});
      testbed::Product& product = trials_.back().product;
      if (by_alpha) {
        product.call.alpha = 0;
        for (BatchItem<AnyScalar>& item : product.items) item.alpha = 0;
        for (Group& group : product.groups) group.alpha = 0;
      } else {
        product.call.k = 0;
        for (Group& group : product.groups) group.k = 0;
      }
    }
  }

  void Add(const Problem& problem, const autogemm::Plan& plan) {
    for (const autogemm::Launch& launch : plan.launches) kernels_.insert(launch.kernel);
    trials_.push_back(
        {RandomProduct(problem, random_), forced_ ? ToString(*forced_) : "", random_.Bits()});
  }

  const Subject& subject_;
  Dealer dealer_;
  Random random_;
  Style style_{};
  std::optional<Variant> forced_;
  Shape footprint_;
  std::unordered_set<autogemm::KernelSpec, autogemm::KernelSpecHash> kernels_;
  std::vector<Trial> trials_;
};

/// The variant with split_k at its highest, if that adds a launch to the problem's plan.
std::optional<Variant> WithSplitK(Variant variant, const Problem& problem) {
  const autogemm::ParameterSpace& space = variant.family->Space();
  const std::size_t index = autogemm::FindParameter(space, "split_k").value();
  const auto scratch_with = [&](int value) {
    variant.config[index] = value;
    return variant.MakePlan(Traits(), problem).scratch_bytes;
  };
  const std::int64_t unsplit = scratch_with(space[index].values.front());
  if (scratch_with(space[index].values.back()) == unsplit) return std::nullopt;
  return variant;
}

// The other way of adding up the slices, where there are two.
Variant WithOtherMerge(const Variant& variant, const Problem& problem) {
  const auto index = autogemm::FindParameter(variant.family->Space(), "merge");
  if (!index) return variant;
  Variant other = variant;
  other.config[*index] = other.config[*index] == 0 ? 1 : 0;
  return other.Refuses(Traits(), problem) ? variant : other;
}

// The variant set to split only the last wave, if it does so for this problem.
std::optional<Variant> WithSlicedLastWave(Variant variant, const Problem& problem) {
  const autogemm::ParameterSpace& space = variant.family->Space();
  for (const char* name : {"merge", "split_k"}) {
    const auto index = autogemm::FindParameter(space, name);
    if (!index) return std::nullopt;
    variant.config[*index] = space[*index].values.back();
  }
  if (variant.Refuses(Traits(), problem)) return std::nullopt;
  const autogemm::Plan plan = variant.MakePlan(Traits(), problem);
  if (plan.launches.back().kernel.Get("SLICES_LAST_WAVE") == 0) return std::nullopt;
  return variant;
}

// One wave of tiles and a few more, in a batch of two, with the smallest tiles of the family.
void AddLastWaveTrials(const Subject& subject, Random& random, std::vector<Trial>& trials) {
  const auto dense = [&](const Shape& shape) {
    return subject.DenseProblem(Transpose::kNo, Transpose::kYes, shape);
  };
  const Problem small = dense({15, 7, 20011});
  const std::vector<Variant> seeds = subject.Seeds(small);
  for (const Variant& seed : seeds | std::views::reverse) {
    const Shape tile = seed.family->Footprint(small, seed.config);
    const Problem problem =
        dense({tile.m * (Traits().compute_units / 2 + 2) - 1, tile.n, small.shape.k, 2});
    const std::optional<Variant> variant = WithSlicedLastWave(seed, problem);
    if (!variant) continue;
    trials.push_back({RandomProduct(problem, random), ToString(*variant), random.Bits()});
    return;
  }
}

}  // namespace

std::vector<Trial> DrawRound(const Subject& subject, std::uint64_t round) {
  return RoundBuilder(subject, round).Build();
}

std::vector<Trial> DrawSplitKRound(const Subject& subject) {
  Random random(SeedFor(subject.Name()));
  std::vector<Trial> trials;
  for (const std::int64_t k : {8191, 20011}) {
    Problem problem = subject.DenseProblem(Transpose::kNo, Transpose::kYes, {15, 7, k});
    problem.epilogue.bias = Bias::kPerColumn;
    problem.epilogue.activation = Activation::kRelu;
    // Whichever kernel adds up the slices has the whole epilogue. That is one more to compile.
    if (k > 8191 && (!GetSettings().quick || subject.FamilyName() == "packed")) {
      problem.epilogue.row_scales = problem.epilogue.addend = true;
      problem.addend.ld = problem.c.ld + 2;
    }
    for (const Variant& seed : subject.Seeds(problem)) {
      std::optional<Variant> variant = WithSplitK(seed, problem);
      if (!variant) continue;
      for (const Layout layout : {Layout::kColumnMajor, Layout::kRowMajor}) {
        testbed::Product product = RandomProduct(problem, random);
        while (product.call.layout != layout) product = RandomProduct(problem, random);
        trials.push_back({product, ToString(*variant), random.Bits()});
        variant = WithOtherMerge(*variant, problem);
      }
      break;
    }
  }
  AddLastWaveTrials(subject, random, trials);
  return trials;
}

}  // namespace clgemm::test
