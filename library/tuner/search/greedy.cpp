// The strategy that clblas-tune runs. test/tuner/replay_test.cpp compares it with others.
#include <algorithm>
#include <cmath>

#include "library/tuner/search/strategy.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::size_t kNearRows = 12;
// What won on a similar shape is tried early, and a neighbour before a seed that looks as fast.
constexpr double kWinnersAdvantage = 0.85;
constexpr double kNeighboursAdvantage = 0.95;
constexpr double kLearningRate = 0.6;
constexpr double kLargestSurprise = 0.5;      // As the logarithm of a ratio.
constexpr double kWorstSharedEstimate = 1.5;  // As a multiple of the leader's.
constexpr std::size_t kPatience = 24;  // Timings after which a runner-up's neighbours are added.

class Greedy final : public Strategy {
 public:
  void Propose(Scoreboard& scoreboard, Row& row) override {
    const auto [place, is_new] = states_.try_emplace(&row);
    State& state = place->second;
    if (is_new) Start(scoreboard, row, state);
    if (row.leader == nullptr) return;
    for (; state.timings_seen < row.timed.size(); ++state.timings_seen) {
      Learn(*row.timed[state.timings_seen]);
    }
    for (auto& [other, leader] : state.near_leaders) {
      if (std::exchange(leader, other->leader) == other->leader || leader == nullptr) continue;
      AddWinner(scoreboard, row, leader->variant);
    }
    // Kernels that another row has paid for cost only a timing.
    for (; state.builds_seen < scoreboard.Built().size(); ++state.builds_seen) {
      const Candidate& built = *scoreboard.Built()[state.builds_seen];
      if (IsWorthSharing(scoreboard.GetSpace(), built, row)) scoreboard.Add(row, built.variant);
    }
    if (row.leader->expanded && !row.untimed.empty() && row.timed.size() < state.next_expansion) {
      return;
    }
    const std::vector<Candidate*> ranking = row.Ranking();
    const auto parent = std::ranges::find(ranking, false, &Candidate::expanded);
    if (parent != ranking.end()) AddNeighbours(scoreboard, **parent);
    state.next_expansion = row.timed.size() + kPatience;
  }

  double Rank(const Candidate& candidate) const override {
    const Candidate* basis = candidate.parent != nullptr ? candidate.parent : candidate.row->leader;
    if (basis == nullptr) return candidate.estimate;
    const double advantage = candidate.won_elsewhere       ? kWinnersAdvantage
                             : candidate.parent != nullptr ? kNeighboursAdvantage
                                                           : 1;
    return Predict(candidate, *basis) * advantage;
  }

 private:
  using Setting = std::pair<const autogemm::Parameter*, int>;

  struct State {
    std::vector<std::pair<const Row*, const Candidate*>> near_leaders;  // As they were last seen.
    std::size_t builds_seen = 0;
    std::size_t timings_seen = 0;
    std::size_t next_expansion = 0;
  };

  // The parameters in which two variants of one family differ: the first's value, then the other's.
  static std::vector<std::pair<Setting, Setting>> Changes(const autogemm::Variant& one,
                                                          const autogemm::Variant& other) {
    std::vector<std::pair<Setting, Setting>> changes;
    for (std::size_t index = 0; one.family == other.family && index < one.config.size(); ++index) {
      if (one.config[index] == other.config[index]) continue;
      const autogemm::Parameter* parameter = &one.family->Space()[index];
      changes.push_back({{parameter, one.config[index]}, {parameter, other.config[index]}});
    }
    return changes;
  }

  // The model is trusted only for how two variants differ, and corrected by what has been learnt.
  double Predict(const Candidate& candidate, const Candidate& basis) const {
    double effect = std::log(candidate.estimate / basis.estimate);
    for (const auto& [to, from] : Changes(candidate.variant, basis.variant))
      effect += effects_[to] - effects_[from];
    return basis.seconds * std::exp(effect);
  }

  // Blames a surprise on the values that changed, so that what helped once is tried again first.
  void Learn(const Candidate& timed) {
    const Candidate& basis = timed.parent != nullptr ? *timed.parent : *timed.row->timed.front();
    const double surprise = std::clamp(std::log(timed.seconds / Predict(timed, basis)),
                                       -kLargestSurprise, kLargestSurprise);
    const auto changes = Changes(timed.variant, basis.variant);
    for (const auto& [to, from] : changes) {
      const double step = kLearningRate * surprise / (2 * static_cast<double>(changes.size()));
      effects_[to] += step;
      effects_[from] -= step;
    }
  }

  static void Start(Scoreboard& scoreboard, Row& row, State& state) {
    for (const autogemm::Variant& hint : row.target.hints) AddWinner(scoreboard, row, hint);
    for (const autogemm::Variant& seed : row.target.seeds) scoreboard.Add(row, seed);
    std::multimap<double, const Row*> nearest;
    for (const Row& other : scoreboard.rows) {
      if (&other != &row) nearest.emplace(Distance(row.target.key, other.target.key), &other);
    }
    for (const auto& [distance, other] : nearest) {
      if (state.near_leaders.size() == kNearRows || std::isinf(distance)) break;
      state.near_leaders.emplace_back(other, nullptr);
    }
  }

  static void AddWinner(Scoreboard& scoreboard, Row& row, const autogemm::Variant& variant) {
    if (Candidate* candidate = scoreboard.Add(row, variant)) candidate->won_elsewhere = true;
  }

  // The estimate is much cheaper than a plan, and rules out most rows.
  static bool IsWorthSharing(const Space& space, const Candidate& built, const Row& row) {
    database::EntryKey key = built.row->target.key;
    key.shape = row.target.key.shape;
    return key == row.target.key && !built.variant.Refuses(space.Device(), row.problem) &&
           built.variant.EstimateSeconds(space.Device(), row.problem) <
               kWorstSharedEstimate * row.leader->estimate;
  }

  // Moves each parameter up and down, as far as the first legal value that needs a build.
  static void AddNeighbours(Scoreboard& scoreboard, Candidate& parent) {
    parent.expanded = true;
    for (std::size_t parameter = 0; parameter < parent.variant.config.size(); ++parameter) {
      for (const int direction : {-1, 1}) {
        for (autogemm::Variant moved = parent.variant; Step(moved, parameter, direction);) {
          Candidate* neighbour = scoreboard.Add(*parent.row, moved);
          if (neighbour == nullptr) continue;
          if (neighbour->parent == nullptr || parent.seconds < neighbour->parent->seconds) {
            neighbour->parent = &parent;
          }
          if (!neighbour->kernels->Built()) break;
        }
      }
    }
  }

  // False at the end of the parameter's values.
  static bool Step(autogemm::Variant& variant, std::size_t parameter, int direction) {
    const std::vector<int>& values = variant.family->Space()[parameter].values;
    const auto next =
        std::ranges::find(values, variant.config[parameter]) - values.begin() + direction;
    if (next < 0 || next >= std::ssize(values)) return false;
    variant.config[parameter] = values[static_cast<std::size_t>(next)];
    return true;
  }

  std::map<const Row*, State> states_;
  // The logarithm of how much slower than estimated a value makes a call. Reading adds a 0.
  mutable std::map<Setting, double> effects_;
};

}  // namespace

std::unique_ptr<Strategy> MakeGreedyStrategy() { return std::make_unique<Greedy>(); }

}  // namespace clgemm::tuner
