// The strategy that clblas-tune runs. test/tuner/replay_test.cpp compares it with others.
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "library/tuner/search/strategy.hpp"

namespace clgemm::tuner {
namespace {

constexpr int kNearRows = 12;
constexpr int kLeaps = 4;
constexpr double kWinnersAdvantage = 0.85;  // What won on a similar shape is tried early.

void AddWinner(Scoreboard& scoreboard, Row& row, const autogemm::Variant& variant) {
  if (Candidate* candidate = scoreboard.Add(row, variant)) candidate->won_elsewhere = true;
}

// Its kernels are built, so they often cost those rows only a timing.
void OfferLeaderToNearRows(Scoreboard& scoreboard, const Row& row) {
  std::multimap<double, Row*> nearest;
  for (Row& other : scoreboard.rows) {
    if (&other != &row) nearest.emplace(Distance(row.target.key, other.target.key), &other);
  }
  for (int offers = 0; const auto& [distance, other] : nearest) {
    if (++offers > kNearRows || std::isinf(distance)) break;
    AddWinner(scoreboard, *other, row.leader->variant);
  }
}

void AddNeighbour(Scoreboard& scoreboard, const Candidate& parent, const autogemm::Variant& moved) {
  Candidate* added = scoreboard.Add(*parent.row, moved);
  if (added != nullptr && (added->parent == nullptr || parent.seconds < added->parent->seconds))
    added->parent = &parent;
}

struct Step {
  std::size_t parameter;
  int value;
};

// Some changes pay only together, as a larger tile does with more elements for each work-item. A
// leap takes two of the steps, and the model picks a few.
void AddLeaps(Scoreboard& scoreboard, const Candidate& parent, const std::vector<Step>& steps) {
  const autogemm::DeviceTraits& device = scoreboard.GetSpace().Device();
  std::map<double, autogemm::Variant> leaps;  // One for each estimate.
  for (const Step& second : steps) {
    for (const Step& first : steps) {
      if (first.parameter >= second.parameter) continue;
      autogemm::Variant leap = parent.variant;
      leap.config[first.parameter] = first.value;
      leap.config[second.parameter] = second.value;
      if (!leap.Refuses(device, parent.row->problem))
        leaps.emplace(leap.EstimateSeconds(device, parent.row->problem), leap);
    }
  }
  for (int count = 0; const auto& [estimate, leap] : leaps) {
    if (++count <= kLeaps) AddNeighbour(scoreboard, parent, leap);
  }
}

// A neighbour has another value for one parameter, or has two doubled or halved.
void AddNeighbours(Scoreboard& scoreboard, Candidate& parent) {
  parent.expanded = true;
  std::vector<Step> doubled_or_halved;
  for (std::size_t index = 0; index < parent.variant.config.size(); ++index) {
    const int old = parent.variant.config[index];
    autogemm::Variant moved = parent.variant;
    for (const int value : moved.family->Space()[index].values) {
      moved.config[index] = value;
      AddNeighbour(scoreboard, parent, moved);
      if (value != old && (value == 2 * old || 2 * value == old))
        doubled_or_halved.push_back({index, value});
    }
  }
  AddLeaps(scoreboard, parent, doubled_or_halved);
}

// The fastest candidate whose neighbours are still to come. Those that differ from an earlier one
// only in what the model ignores come last: their neighbours would cost builds and lose again.
Candidate* RunnerUp(const Row& row) {
  std::set<double> estimates;
  for (const Candidate* candidate : row.timed) {
    if (candidate->expanded) estimates.insert(candidate->estimate);
  }
  std::vector<Candidate*> ranking = row.Ranking();
  std::erase_if(ranking, std::mem_fn(&Candidate::expanded));
  const auto next = std::ranges::min_element(ranking, {}, [&](const Candidate* candidate) {
    return estimates.contains(candidate->estimate);
  });
  return next == ranking.end() ? nullptr : *next;
}

class Greedy final : public Strategy {
 public:
  void Propose(Scoreboard& scoreboard, Row& row) override {
    if (!std::exchange(row.seeded, true)) {
      for (const autogemm::Variant& hint : row.target.hints) AddWinner(scoreboard, row, hint);
      for (const autogemm::Variant& seed : row.target.seeds) scoreboard.Add(row, seed);
    }
    if (row.leader != nullptr && !row.leader->expanded) {
      AddNeighbours(scoreboard, *row.leader);
      OfferLeaderToNearRows(scoreboard, row);
    }
    // A runner-up follows once nothing that waits to be tried is expected to beat it.
    const auto may_be_beaten = [&](const Candidate& timed) {
      return std::ranges::any_of(row.untimed, [&](const Candidate* candidate) {
        return candidate->Usable() && Rank(*candidate) < timed.seconds;
      });
    };
    while (row.leader != nullptr && !may_be_beaten(*row.leader)) {
      Candidate* next = RunnerUp(row);
      if (next == nullptr || may_be_beaten(*next)) return;
      AddNeighbours(scoreboard, *next);
    }
  }

  // The model is trusted only for how a candidate differs from one that has been timed.
  double Rank(const Candidate& candidate) const override {
    const Candidate* basis = candidate.parent != nullptr ? candidate.parent : candidate.row->leader;
    if (basis == nullptr) return candidate.estimate;
    const double advantage = candidate.won_elsewhere ? kWinnersAdvantage : 1;
    return advantage * basis->seconds * candidate.estimate / basis->estimate;
  }
};

}  // namespace

std::unique_ptr<Strategy> MakeGreedyStrategy() { return std::make_unique<Greedy>(); }

}  // namespace clgemm::tuner
