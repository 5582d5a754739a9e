#include "library/select/selection.hpp"

#include <optional>

#include "autogemm/families/registry.hpp"
#include "library/select/prediction.hpp"

namespace clgemm::select {
namespace {

Choice ChoiceOfEntry(std::string_view how, const autogemm::DeviceTraits& device,
                     const database::Table& table, const database::Entry& entry) {
  std::string reason = std::string(how) + ToString(entry.key) + " in " + table.File();
  if (table.MeasuredOn().name != device.name) {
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

}  // namespace

Choice BestVariant(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                   const database::Tunings& tunings) {
  if (std::optional<Choice> exact = ExactEntry(device, problem, tunings)) return *std::move(exact);
  if (const std::optional<Prediction> best = PredictFromNeighbours(device, problem, tunings)) {
    if (auto fitting = BetterFittingDefault(device, problem, *best->entry)) {
      return {*std::move(fitting),
              "the default with the lowest estimate; tuned variants fit badly"};
    }
    return ChoiceOfEntry("predicted fastest from the entry for ", device, *best->table,
                         *best->entry);
  }
  std::vector<autogemm::Variant> seeds = autogemm::RankedSeeds(device, problem);
  if (seeds.empty()) return {autogemm::ReferenceVariant(), "no other family takes this problem"};
  return {std::move(seeds.front()), "the default with the lowest estimate; no tuned entry is near"};
}

}  // namespace clgemm::select
