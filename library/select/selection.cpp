#include "library/select/selection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "autogemm/families/registry.hpp"
#include "autogemm/parts/repack/decode.hpp"
#include "library/database/identity.hpp"
#include "library/select/prediction.hpp"

namespace clgemm::select {
namespace {

Choice ChoiceOfEntry(std::string_view how, const autogemm::DeviceTraits& device,
                     const database::Table& table, const database::Entry& entry) {
  std::string reason = std::string(how) + ToString(entry.key) + " in " + table.File();
  if (!database::IsSameDevice(table.MeasuredOn().name, database::DeviceOf(device).name)) {
    reason += ", on " + table.MeasuredOn().name + " (also " + device.architecture + ")";
  }
  return {entry.variant, std::move(reason), &entry, &table};
}

std::optional<Choice> ExactEntry(const autogemm::DeviceTraits& device,
                                 const autogemm::Problem& problem,
                                 const database::Tunings& tunings) {
  const database::EntryKey key = database::KeyOf(problem);
  for (const database::Table& table : tunings.tables) {
    const database::Entry* entry = table.Find(key);
    if (entry != nullptr && !entry->variant.Refuses(device, problem)) {
      return ChoiceOfEntry("tuned for ", device, table, *entry);
    }
  }
  return std::nullopt;
}

// A default, if by the model the neighbour's variant suits this problem clearly less than its own:
// its tiles or its waves fit badly. Ranking the defaults takes longer than a small call could gain.
std::optional<autogemm::Variant> BetterFittingDefault(const autogemm::DeviceTraits& device,
                                                      const autogemm::Problem& problem,
                                                      const database::Entry& neighbour) {
  constexpr double kClearly = 1.02;
  const autogemm::Variant& variant = neighbour.variant;
  autogemm::Problem least = problem;
  least.shape = {1, 1, 1};
  const double seconds = variant.EstimateSeconds(device, problem);
  if (seconds < 1.5 * variant.EstimateSeconds(device, least)) return std::nullopt;

  std::vector<autogemm::Variant> seeds = autogemm::RankedSeeds(device, problem);
  const double loss = seeds.empty() ? 0 : seconds / seeds[0].EstimateSeconds(device, problem);
  if (loss < kClearly) return std::nullopt;
  // It won on its own shape, so whatever the model holds against it there is the model's error.
  const autogemm::Problem own = database::ProblemOf(neighbour.key);
  const double own_loss = variant.EstimateSeconds(device, own) /
                          autogemm::RankedSeeds(device, own).at(0).EstimateSeconds(device, own);
  if (loss < kClearly * own_loss) return std::nullopt;
  return std::move(seeds[0]);
}

// A CPU's entries and seeds make few kernels as they are. Mixed inputs and FP8 have few entries.
bool HasRepertoire(const autogemm::DeviceTraits& device, const autogemm::Problem& problem) {
  return device.kind != autogemm::DeviceKind::kCpu && problem.Types().AreOrdinary();
}

std::optional<Choice> BestOfNeighbours(const autogemm::DeviceTraits& device,
                                       const autogemm::Problem& problem,
                                       const database::Tunings& tunings) {
  const std::optional<Prediction> best = PredictFromNeighbours(device, problem, tunings);
  if (!best) return std::nullopt;
  if (auto fitting = BetterFittingDefault(device, problem, *best->entry)) {
    return Choice{*std::move(fitting),
                  "the default with the lowest estimate; tuned variants fit badly"};
  }
  return ChoiceOfEntry("predicted fastest from the entry for ", device, *best->table, *best->entry);
}

struct FittedDesign {
  Candidate candidate;
  Correction correction;

  double Score() const { return candidate.seconds * correction.factor; }
};

// The best first, without those that their families refuse. Designs are fitted in the order of
// their promise, until none is left that could come within `reach` times the best one's score. Only
// the leaders get a thorough fit.
std::vector<FittedDesign> FitRepertoire(const autogemm::DeviceTraits& device,
                                        const autogemm::Problem& problem,
                                        const database::Tunings& tunings, double reach) {
  constexpr std::size_t kLeaders = 2;
  const database::Repertoire& repertoire =
      tunings.repertoires->For(device, problem, tunings.tables);
  const std::vector<Correction> corrections =
      CorrectFromNeighbours(device, problem, tunings, repertoire);
  std::vector<std::pair<double, std::size_t>> by_promise;
  for (std::size_t index = 0; index < corrections.size(); ++index) {
    by_promise.emplace_back(
        repertoire.designs[index].SecondsAtBest(problem.shape) * corrections[index].factor, index);
  }
  std::ranges::sort(by_promise);

  const auto fit = [&](Candidate& candidate, bool thorough) {
    autogemm::Variant& variant = candidate.variant;
    candidate.seconds = variant.family->FitSchedule(device, problem, variant.config, thorough);
  };
  std::vector<FittedDesign> fitted;
  fitted.reserve(by_promise.size());
  double best_score = std::numeric_limits<double>::infinity();
  for (const auto& [promise, index] : by_promise) {
    if (promise > reach * best_score) break;
    FittedDesign design{{repertoire.designs[index].variant}, corrections[index]};
    fit(design.candidate, false);
    best_score = std::min(best_score, design.Score());
    if (std::isfinite(design.Score())) fitted.push_back(std::move(design));
  }
  std::ranges::stable_sort(fitted, {}, &FittedDesign::Score);
  for (std::size_t index = 0; index < std::min(kLeaders, fitted.size()); ++index) {
    fit(fitted[index].candidate, true);
  }
  std::ranges::stable_sort(fitted, {}, &FittedDesign::Score);
  return fitted;
}

std::optional<Choice> BestOfRepertoire(const autogemm::DeviceTraits& device,
                                       const autogemm::Problem& problem,
                                       const database::Tunings& tunings) {
  for (auto& [candidate, correction] : FitRepertoire(device, problem, tunings, /*reach=*/1)) {
    if (candidate.variant.Refuses(device, problem)) continue;
    const auto [table, entry] = correction.support;
    Choice choice = entry != nullptr ? ChoiceOfEntry("predicted fastest from the entry for ",
                                                     device, *table, *entry)
                                     : Choice{.reason =
                                                  "the default with the lowest estimate; no tuned "
                                                  "entry that is near fits better"};
    choice.variant = std::move(candidate.variant);
    return choice;
  }
  return std::nullopt;
}

autogemm::Problem InNativeMode(autogemm::Problem problem) {
  problem.mode = MathMode::kFp32;
  return problem;
}

// What the default mode would run, unless the emulation is clearly faster than that.
Choice EmulatedOrNative(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                        const database::Tunings& tunings) {
  constexpr double kClearGain = 1.1;
  constexpr double kShortestEmulation = 100e-6;  // It spares small problems the estimate.
  Choice native = BestVariant(device, InNativeMode(problem), tunings);
  const double seconds = native.variant.EstimateSeconds(device, problem);
  std::optional<autogemm::Variant> emulated = autogemm::EmulatedVariant(device, problem);
  if (emulated && seconds > kShortestEmulation &&
      kClearGain * emulated->EstimateSeconds(device, problem) < seconds) {
    return {*std::move(emulated), "the emulation has a clearly lower estimate than native kernels"};
  }
  native.reason += "; emulation would not pay";
  return native;
}

}  // namespace

Choice BestVariant(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                   const database::Tunings& tunings) {
  if (std::optional<Choice> exact = ExactEntry(device, problem, tunings)) return *std::move(exact);
  if (problem.mode == MathMode::kEmulated) return EmulatedOrNative(device, problem, tunings);
  if (problem.shape.k > 0) {
    std::optional<Choice> predicted = HasRepertoire(device, problem)
                                          ? BestOfRepertoire(device, problem, tunings)
                                          : BestOfNeighbours(device, problem, tunings);
    if (predicted) return *std::move(predicted);
  }
  std::vector<autogemm::Variant> seeds = autogemm::RankedSeeds(device, problem);
  if (seeds.empty()) return {autogemm::ReferenceVariant(), "no other family takes this problem"};
  // Where the model prefers to decode the inputs, the entries for their new type know the rest
  // best.
  if (seeds.front().family->NeedsDecoding(device, problem)) {
    Choice rest = BestVariant(device, autogemm::AsDecoded(problem), tunings);
    if (rest.variant.family->NeedsDecoding(device, problem) &&
        !rest.variant.Refuses(device, problem)) {
      rest.reason.insert(0, "after decoding, ");
      return rest;
    }
  }
  return {std::move(seeds.front()), "the default with the lowest estimate; no tuned entry is near"};
}

std::vector<Candidate> Candidates(const autogemm::DeviceTraits& device,
                                  const autogemm::Problem& problem,
                                  const database::Tunings& tunings) {
  constexpr double kReach = 1.5;
  if (problem.mode == MathMode::kEmulated)
    return Candidates(device, InNativeMode(problem), tunings);
  std::vector<Candidate> candidates;
  if (problem.shape.k == 0) return candidates;
  if (!HasRepertoire(device, problem)) {
    for (autogemm::Variant& seed : autogemm::RankedSeeds(device, problem)) {
      if (seed.family->GetTier() == autogemm::Tier::kReference) continue;
      const double seconds = seed.EstimateSeconds(device, problem);
      candidates.push_back({std::move(seed), seconds});
    }
    return candidates;
  }
  for (auto& [candidate, correction] : FitRepertoire(device, problem, tunings, kReach)) {
    if (!candidate.variant.Refuses(device, problem)) candidates.push_back(std::move(candidate));
  }
  return candidates;
}

}  // namespace clgemm::select
