#include "library/select/selection.hpp"

#include <algorithm>
#include <optional>

#include "autogemm/families/registry.hpp"
#include "library/select/prediction.hpp"

namespace clgemm::select {
namespace {

Rung RungOfEntry(std::string_view how, const autogemm::DeviceTraits& device,
                 const database::Table& table, const database::Entry& entry) {
  std::string reason = std::string(how) + ToString(entry.key) + " in " + table.File();
  if (table.MeasuredOn().name != device.name) {
    reason += ", on " + table.MeasuredOn().name + " (also " + device.architecture + ")";
  }
  return {entry.variant, std::move(reason), &entry, &table};
}

std::optional<Rung> ExactRung(const autogemm::DeviceTraits& device,
                              const autogemm::Problem& problem, const database::Tunings& tunings) {
  const database::EntryKey key = database::KeyOf(problem);
  for (const database::Table& table : tunings.tables) {
    const database::Entry* entry = table.Find(key);
    if (entry != nullptr && !entry->variant.Refuses(device, problem)) {
      return RungOfEntry("tuned for ", device, table, *entry);
    }
  }
  return std::nullopt;
}

// The lowest estimate first.
std::vector<autogemm::Variant> BestSeedOfEachFamily(const autogemm::DeviceTraits& device,
                                                    const autogemm::Problem& problem) {
  std::vector<autogemm::Variant> best;
  for (autogemm::Variant& seed : autogemm::RankedSeeds(device, problem)) {
    if (std::ranges::find(best, seed.family, &autogemm::Variant::family) == best.end()) {
      best.push_back(std::move(seed));
    }
  }
  return best;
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

}  // namespace

Rung FirstRung(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
               const database::Tunings& tunings) {
  if (std::optional<Rung> exact = ExactRung(device, problem, tunings)) return *std::move(exact);
  if (const std::optional<Prediction> best = PredictFromNeighbours(device, problem, tunings)) {
    if (auto fitting = BetterFittingDefault(device, problem, *best->entry)) {
      return {*std::move(fitting),
              "the default with the lowest estimate; tuned variants fit badly"};
    }
    return RungOfEntry("predicted fastest from the entry for ", device, *best->table, *best->entry);
  }
  std::vector<autogemm::Variant> seeds = autogemm::RankedSeeds(device, problem);
  if (seeds.empty()) return {autogemm::ReferenceVariant(), "no other family takes this problem"};
  return {std::move(seeds.front()), "the default with the lowest estimate; no tuned entry is near"};
}

std::vector<Rung> LowerRungs(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                             const autogemm::Variant& first) {
  const autogemm::Tier first_tier = first.family->GetTier();
  if (first_tier == autogemm::Tier::kReference) return {};
  std::vector<Rung> rungs;
  const auto add = [&](autogemm::Variant variant, const char* reason) {
    const autogemm::Tier tier = variant.family->GetTier();
    if (tier > first_tier || tier == autogemm::Tier::kReference || variant == first) return;
    if (std::ranges::find(rungs, variant, &Rung::variant) != rungs.end()) return;
    if (!variant.Refuses(device, problem)) rungs.push_back({std::move(variant), reason});
  };
  for (autogemm::Variant& seed : BestSeedOfEachFamily(device, problem)) {
    add(std::move(seed), "its family's default");
  }
  for (const autogemm::Family* family : autogemm::Families()) {
    if (std::optional<autogemm::Config> config = family->Conservative(device, problem)) {
      add({family, *std::move(config)}, "its family's most cautious configuration");
    }
  }
  std::ranges::stable_sort(rungs, std::greater<>(),
                           [](const Rung& rung) { return rung.variant.family->GetTier(); });
  rungs.push_back({autogemm::ReferenceVariant(), "the last resort"});
  return rungs;
}

std::vector<Rung> Ladder(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                         const database::Tunings& tunings) {
  Rung first = FirstRung(device, problem, tunings);
  std::vector<Rung> rungs = LowerRungs(device, problem, first.variant);
  rungs.insert(rungs.begin(), std::move(first));
  return rungs;
}

}  // namespace clgemm::select
