#include "library/tuner/search/frontier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clgemm::tuner {
namespace {

constexpr std::size_t kNearestTargets = 16;
constexpr std::size_t kOpenPerTarget = 80;
constexpr std::size_t kParentsPerTarget = 3;

// Ratios to the time of a target's leader.
constexpr double kWorthSpreading = 1.06;
constexpr double kWorthExpanding = 1.08;
constexpr double kFamilyWorthExpanding = 1.4;

constexpr double kLeastGain = 2e-4;
constexpr double kBaselineGain = 10;  // Above any real gain, so that baselines come first.
constexpr double kHintGain = 0.05;
constexpr double kPatience = 30;  // Timings without a new leader that halve a target's priority.

bool IsBaseline(const Candidate& candidate) {
  return &candidate == candidate.row->current || &candidate == candidate.row->untuned;
}

}  // namespace

Frontier::Frontier(Board& board, std::uint64_t seed)
    : board_(board), forecaster_(board), random_(seed), fronts_(board.Rows().size()) {
  for (Row& row : board.Rows()) {
    const auto distance = [&](const Row* other) {
      return forecaster_.DistanceBetween(row, *other);
    };
    std::vector<Row*>& nearest = fronts_[row.index].nearest;
    for (Row& other : board.Rows()) {
      if (&other != &row && std::isfinite(distance(&other))) nearest.push_back(&other);
    }
    std::ranges::stable_sort(nearest, {}, distance);
    nearest.resize(std::min(nearest.size(), kNearestTargets));
  }
  // A listed shape may be nobody's near neighbour, and still has to hear of their winners.
  for (Row& row : board.Rows()) {
    for (std::size_t rank = 0; rank < std::min(fronts_[row.index].nearest.size(), kNearestTargets);
         ++rank) {
      std::vector<Row*>& back = fronts_[fronts_[row.index].nearest[rank]->index].nearest;
      if (std::ranges::find(back, &row) == back.end()) back.push_back(&row);
    }
    Seed(row);
  }
}

Frontier::Marks& Frontier::MarksOf(const Candidate& candidate) {
  if (marks_.size() <= candidate.id) marks_.resize(2 * candidate.id + 1);
  return marks_[candidate.id];
}

Candidate* Frontier::Offer(Row& row, const autogemm::Variant& variant) {
  Candidate* candidate = board_.Add(row, variant);
  if (candidate != nullptr && !candidate->Timed() && !MarksOf(*candidate).open) {
    MarksOf(*candidate).open = true;
    fronts_[row.index].open.push_back(candidate);
  }
  return candidate;
}

void Frontier::Seed(Row& row) {
  Offer(row, row.target.current);
  Offer(row, row.target.untuned);
  for (const autogemm::Variant& hint : row.target.hints) {
    if (const Candidate* candidate = Offer(row, hint)) MarksOf(*candidate).hinted = true;
  }
  for (const autogemm::Variant& seed : row.target.seeds) Offer(row, seed);
}

void Frontier::Share(const Candidate& built) {
  const database::EntryKey& key = built.row->target.key;
  for (Row& row : board_.Rows()) {
    const database::EntryKey& other = row.target.key;
    if (other.type != key.type || other.transpose_a != key.transpose_a ||
        other.transpose_b != key.transpose_b || row.leader == nullptr) {
      continue;
    }
    // The estimate is much cheaper than a plan, and rules out most targets.
    const autogemm::DeviceTraits& device = board_.GetSpace().Device();
    if (!built.variant->Refuses(device, row.problem) &&
        built.variant->EstimateSeconds(device, row.problem) < 1.5 * row.leader->estimate) {
      Offer(row, *built.variant);
    }
  }
}

void Frontier::Restart(int count) {
  for (Row& row : board_.Rows()) {
    const std::vector<Candidate*> ranking = row.Ranking();
    if (ranking.empty()) continue;
    for (auto walks = static_cast<int>(row.target.weight * count + random_.Uniform()); walks > 0;
         --walks) {
      const Candidate* start = ranking[random_.LogUniform(1, ranking.size()) - 1];
      Offer(row, board_.GetSpace().RandomWalk(row.problem, *start->variant, random_));
    }
  }
}

void Frontier::SpreadGoodTimings(Row& row) {
  Front& front = fronts_[row.index];
  for (; front.timings_seen < row.timed.size(); ++front.timings_seen) {
    const Candidate& candidate = *row.timed[front.timings_seen];
    if (!candidate.Usable() || candidate.seconds > kWorthSpreading * row.leader->seconds) continue;
    // A core is spread at its best only: its free parameters are explored on each target anyway.
    const bool outdone = std::ranges::any_of(row.timed, [&](const Candidate* other) {
      return other->core == candidate.core && other->seconds < candidate.seconds;
    });
    if (outdone) continue;
    for (Row* other : front.nearest) Offer(*other, *candidate.variant);
  }
}

// The best of each of the fastest cores, and of each family that is not far behind.
void Frontier::ExpandBest(Row& row) {
  std::vector<const Candidate*> parents;
  for (const Candidate* candidate : row.Ranking()) {
    const double ratio = candidate->seconds / row.leader->seconds;
    if (ratio > kFamilyWorthExpanding) break;
    const bool new_core = std::ranges::count(parents, candidate->core, &Candidate::core) == 0;
    const bool new_family = std::ranges::none_of(parents, [&](const Candidate* parent) {
      return parent->variant->family == candidate->variant->family;
    });
    if (new_family || (new_core && ratio < kWorthExpanding && parents.size() < kParentsPerTarget)) {
      parents.push_back(candidate);
    }
  }
  for (const Candidate* parent : parents) {
    if (std::exchange(MarksOf(*parent).expanded, true)) continue;
    for (const auto& neighbour : board_.GetSpace().Neighbours(row.problem, *parent->variant)) {
      Offer(row, neighbour);
    }
  }
}

Prospect Frontier::Appraise(Candidate& candidate) {
  if (candidate.Timed() || !candidate.Usable()) return {&candidate};
  const Row& row = *candidate.row;
  const Forecast forecast = forecaster_.Predict(candidate);
  const double seconds = std::exp(forecast.mean);
  const double trust = std::pow(board_.Reliability(candidate.variant->family), 3);
  if (IsBaseline(candidate))
    return {&candidate, trust * row.target.weight * kBaselineGain, seconds};

  double gain = 0;
  if (row.leader == nullptr) {
    const double to_beat = row.untuned != nullptr ? row.untuned->estimate : candidate.estimate;
    const bool orphan = row.untuned == nullptr || !row.untuned->Usable();
    gain = orphan ? to_beat / candidate.estimate : forecast.ExpectedGain(to_beat);
  } else {
    const auto since_lead = row.timed.end() - std::ranges::find(row.timed, row.leader);
    gain = forecast.ExpectedGain(row.leader->seconds) /
           (1 + static_cast<double>(since_lead) / kPatience);
  }
  if (MarksOf(candidate).hinted) gain += kHintGain;
  return {&candidate, gain < kLeastGain ? 0 : trust * row.target.weight * gain, seconds};
}

// Whatever is closed here can be offered again later.
std::vector<Prospect> Frontier::KeepBest(Row& row) {
  std::vector<Candidate*>& open = fronts_[row.index].open;
  std::vector<Prospect> prospects;
  for (Candidate* candidate : open) {
    MarksOf(*candidate).open = false;
    if (const Prospect prospect = Appraise(*candidate); prospect.value > 0) {
      prospects.push_back(prospect);
    }
  }
  // A built candidate costs far less to try than one that is not.
  std::ranges::stable_sort(prospects, std::greater<>(), [](const Prospect& prospect) {
    return prospect.value * (prospect.candidate->kernels->Count(KernelState::kUnbuilt) > 0 ? 1 : 4);
  });
  prospects.resize(std::min(prospects.size(), kOpenPerTarget));
  open.clear();
  for (const Prospect& prospect : prospects) {
    MarksOf(*prospect.candidate).open = true;
    open.push_back(prospect.candidate);
  }
  return prospects;
}

std::vector<Prospect> Frontier::Survey() {
  for (Row& row : board_.Rows()) {
    if (row.leader == nullptr) continue;
    SpreadGoodTimings(row);
    ExpandBest(row);
  }
  std::vector<Prospect> prospects;
  for (Row& row : board_.Rows()) {
    // Seeds that looked hopeless beside a leader that has since failed get another chance.
    if (row.leader == nullptr && !row.timed.empty()) Seed(row);
    std::ranges::copy(KeepBest(row), std::back_inserter(prospects));
  }
  return prospects;
}

}  // namespace clgemm::tuner
