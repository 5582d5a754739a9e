#include "library/tuner/search/explorer.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace clgemm::tuner {
namespace {

constexpr double kShortestStep = 0.3;
constexpr double kWorkPerSurvey = 10;  // So that surveying takes a tenth of the time at most.
constexpr int kRestartsPerStep = 4;
constexpr int kRestartsWhenIdle = 64;
constexpr int kIdleStepsToGiveUp = 8;
constexpr std::size_t kTimingsPerLeaderCheck = 16;
constexpr double kLastSecondsForTiming = 1;
constexpr double kGraceSeconds = 0.5;  // Stopping a timing means starting a new worker.

constexpr auto kByPriority = [](const auto& one, const auto& other) {
  return one.first < other.first;
};

}  // namespace

// The root keeps cheap targets, where forecasts are mostly noise, from starving the large ones.
double Explorer::Priority(const Prospect& prospect) const {
  return prospect.value / std::sqrt(trials_.TimingCost(prospect.seconds));
}

// A build is worth what it promises on all targets together.
void Explorer::MakeAgenda() {
  struct Wish {
    Prospect best;
    double total = 0;
    const Row* last_row = nullptr;
  };
  std::vector<Wish> wishes;
  std::unordered_map<const KernelSet*, std::size_t> places;
  ready_.clear();
  for (const Prospect& prospect : frontier_.Survey()) {
    const Candidate& candidate = *prospect.candidate;
    if (candidate.kernels->Built()) {
      ready_.emplace_back(Priority(prospect), prospect);
      continue;
    }
    const auto [place, is_new] = places.try_emplace(candidate.kernels, wishes.size());
    Wish& wish = is_new ? wishes.emplace_back() : wishes[place->second];
    // Each target's best comes first, and counts alone.
    if (std::exchange(wish.last_row, candidate.row) == candidate.row) continue;
    wish.total += prospect.value;
    if (prospect.value > wish.best.value) wish.best = prospect;
  }
  std::ranges::make_heap(ready_, kByPriority);

  to_build_.clear();
  for (const Wish& wish : wishes) {
    const int unbuilt = std::max(wish.best.candidate->kernels->Count(KernelState::kUnbuilt), 1);
    to_build_.push_back({wish.best.candidate, wish.total / unbuilt, wish.best.seconds});
  }
  std::ranges::stable_sort(to_build_, {}, &Prospect::value);
}

bool Explorer::HasTimeToBuild(int turns, double deadline) const {
  return trials_.Now() + turns * trials_.BuildCost() < deadline - kLastSecondsForTiming;
}

void Explorer::StartBuilds(double deadline) {
  // A short queue keeps workers busy during a long timing, or while the slowest of a batch ends.
  const int workers = trials_.GetRunner().Workers();
  const int limit = workers + (trials_.GetRunner().BuildsDisturbTiming() ? workers : workers / 8);
  while (trials_.Builds() < limit && !to_build_.empty()) {
    Candidate& candidate = *to_build_.back().candidate;
    const int turns = 1 + trials_.Builds() / workers;
    const bool has_time = HasTimeToBuild(turns, deadline);
    if (!has_time && candidate.row->leader != nullptr) return;
    to_build_.pop_back();
    const KernelSet& set = *candidate.kernels;
    if (candidate.Usable() && !set.Built() && set.Count(KernelState::kBuilding) == 0) {
      trials_.StartBuild(candidate);
    }
  }
}

void Explorer::CollectBuilds(double wait_until) {
  for (Candidate* built : trials_.Collect(wait_until)) {
    frontier_.Share(*built);
    const Prospect prospect = frontier_.Appraise(*built);
    ready_.emplace_back(Priority(prospect), prospect);
    std::ranges::push_heap(ready_, kByPriority);
  }
}

// One lucky or unlucky timing must not decide who leads.
void Explorer::Time(Candidate& candidate, double deadline) {
  const Row& row = *candidate.row;
  trials_.Time(candidate, deadline + kGraceSeconds);
  if (row.leader == nullptr || !candidate.Timed()) return;
  const bool due = (row.leader->timings.size() == 1 && row.timed.size() > 1) ||
                   row.timed.size() % kTimingsPerLeaderCheck == 0;
  if (due && trials_.Now() + trials_.TimingCost(row.leader->seconds) < deadline) {
    trials_.Time(*row.leader, deadline + kGraceSeconds);
  }
}

bool Explorer::TimeNext(double least_rate, double deadline) {
  while (!ready_.empty()) {
    std::ranges::pop_heap(ready_, kByPriority);
    const auto [old_priority, old] = ready_.back();
    ready_.pop_back();
    // Timings since the survey may have changed its worth.
    const Prospect prospect = frontier_.Appraise(*old.candidate);
    const double cost = trials_.TimingCost(prospect.seconds);
    if (prospect.value <= least_rate * cost) continue;
    if (old.candidate->row->leader != nullptr && trials_.Now() + cost > deadline) continue;
    if (const double priority = Priority(prospect); priority < 0.7 * old_priority) {
      ready_.emplace_back(priority, prospect);
      std::ranges::push_heap(ready_, kByPriority);
      continue;
    }
    Time(*prospect.candidate, deadline);
    return true;
  }
  return false;
}

void Explorer::OverlappedStep(double end, double deadline) {
  do {
    StartBuilds(deadline);
    const bool timed = TimeNext(0, deadline);
    if (!timed && trials_.Builds() == 0) return;
    CollectBuilds(timed ? 0 : end);
  } while (trials_.Now() < end);
}

// Times while that gains more each second than building would, and else builds a batch.
void Explorer::AlternatingStep(double end, double deadline) {
  if (trials_.Builds() == 0) {
    const bool can_build = !to_build_.empty() && HasTimeToBuild(1, deadline);
    const double build_rate =
        can_build ? to_build_.back().value * trials_.GetRunner().Workers() / trials_.BuildCost()
                  : 0;
    int timed = 0;
    while ((timed == 0 || trials_.Now() < end) && TimeNext(build_rate, deadline)) ++timed;
    if (timed > 0) return;
    StartBuilds(deadline);
  }
  while (trials_.Builds() > 0 && trials_.Now() < end) CollectBuilds(end);
  // A slow build must not use up the time in which the rest of its batch would be timed.
  if (!ready_.empty() && trials_.Now() > deadline - kLastSecondsForTiming) {
    trials_.AbandonJobs();
  }
}

bool Explorer::Step(double deadline) {
  const double start = trials_.Now();
  const bool waiting = trials_.GetRunner().BuildsDisturbTiming() && trials_.Builds() > 0;
  if (!waiting) {
    frontier_.Restart(idle_steps_ > 0 ? kRestartsWhenIdle : kRestartsPerStep);
    MakeAgenda();
  }
  const double surveyed = trials_.Now();
  const double end =
      std::min(deadline, surveyed + std::max(kShortestStep, kWorkPerSurvey * (surveyed - start)));
  const int requests = trials_.Requests();
  if (trials_.GetRunner().BuildsDisturbTiming()) {
    AlternatingStep(end, deadline);
  } else {
    OverlappedStep(end, deadline);
  }
  const bool worked = waiting || trials_.Requests() > requests || trials_.Builds() > 0;
  idle_steps_ = worked ? 0 : idle_steps_ + 1;
  return idle_steps_ < kIdleStepsToGiveUp;
}

}  // namespace clgemm::tuner
