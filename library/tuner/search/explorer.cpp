#include "library/tuner/search/explorer.hpp"

#include <algorithm>
#include <cmath>

namespace clgemm::tuner {
namespace {

// Ratios to the time of a target's leader.
constexpr double kCutoff = 1.15;
constexpr double kHopeless = 4;

// In seconds.
constexpr double kLongestWait = 0.25;
constexpr double kLastTimings = 1;  // No build runs this close to the deadline.
constexpr double kGrace = 0.5;      // Stopping a timing means starting a new worker.
// A shorter call is mostly launch and noise, and says little of a larger problem.
constexpr double kShortestTellingCall = 1e-3;
constexpr double kLargestExtrapolation = 256;  // Beyond it, noise would become a verdict.

bool IsReadyFor(Task task, const Candidate& candidate) {
  const KernelSet& set = *candidate.kernels;
  return set.Built() == (task == Task::kTime) && set.Count(KernelState::kBuilding) == 0 &&
         candidate.Usable();
}

}  // namespace

Request RequestFor(Task task, const Candidate& candidate) {
  const Row& row = *candidate.row;
  const bool is_new = !candidate.Timed() && row.leader != nullptr;
  return {task,
          row.target.key,
          candidate.variant,
          is_new ? kCutoff * row.leader->seconds : 0,
          row.target.details,
          candidate.estimate};
}

Explorer::Explorer(Scoreboard& scoreboard, Strategy& strategy, Runner& runner, std::uint64_t seed,
                   double longest_call)
    : scoreboard_(scoreboard),
      strategy_(strategy),
      runner_(runner),
      random_(seed),
      longest_call_(longest_call) {
  for (const Row& row : scoreboard.rows)
    baselines_.insert(baselines_.end(), {row.current, row.untuned});
}

void Explorer::Submit(Task task, const Candidate& candidate) {
  if (task == Task::kBuild)
    candidate.kernels->Change(KernelState::kUnbuilt, KernelState::kBuilding);
  runner_.Submit(RequestFor(task, candidate));
  ++pending_[task];
}

void Explorer::Collect(double deadline) {
  for (const Result& result : runner_.Collect(deadline)) {
    scoreboard_.Record(result);
    --pending_[result.request.task];
    if (result.request.task == Task::kBuild && result.outcome.status == Status::kOk) {
      build_cost_ += 0.2 * (result.outcome.spent - build_cost_);
    }
  }
}

void Explorer::AbandonJobs() {
  runner_.AbandonJobs();
  Collect(0);
  while (Pending(Task::kVerify) > 0 ||
         (Pending(Task::kBuild) > 0 && scoreboard_.GetSpace().OnCpu())) {
    Collect(runner_.Now() + 1);
  }
}

// Baselines come first, since no target gets a winner without them. Then rows are drawn by lot.
Candidate* Explorer::Choose(Task task, double deadline) {
  for (Candidate* baseline : baselines_) {
    if (!baseline->Timed() && IsReadyFor(task, *baseline)) return baseline;
  }
  // The root gives a large problem more of the timer than a small one, but fewer timings.
  const auto odds = [&](const Row& row) {
    return row.target.weight / (task == Task::kTime ? std::sqrt(row.TimingCost()) : 1);
  };
  std::deque<Row>& rows = scoreboard_.rows;
  double lot = 0;
  for (const Row& row : rows) lot += odds(row);
  lot *= random_.Uniform();
  std::size_t first = 0;
  while (first + 1 < rows.size() && (lot -= odds(rows[first])) > 0) ++first;

  for (std::size_t turn = 0; turn < rows.size(); ++turn) {
    Row& row = rows[(first + turn) % rows.size()];
    const double cost = task == Task::kTime ? row.TimingCost() : build_cost_ + kLastTimings;
    if (row.leader != nullptr && runner_.Now() + cost > deadline) continue;
    strategy_.Propose(scoreboard_, row);
    Candidate* best = nullptr;
    double lowest = 0;
    for (Candidate* candidate : row.untimed) {
      if (!IsReadyFor(task, *candidate)) continue;
      const double rank = strategy_.Rank(*candidate);
      if (best == nullptr || rank < lowest) std::tie(best, lowest) = std::pair(candidate, rank);
    }
    if (best != nullptr) return best;
  }
  return nullptr;
}

void Explorer::StartBuilds(double deadline) {
  // A short queue keeps a GPU's builders busy during a long timing.
  while (Pending(Task::kBuild) < runner_.Workers() + runner_.Workers() / 8) {
    const Candidate* candidate = Choose(Task::kBuild, deadline);
    if (candidate == nullptr) return;
    Submit(Task::kBuild, *candidate);
  }
}

Outcome Explorer::Run(Candidate& candidate, const Request& request, double deadline) {
  const Result result{request, runner_.Time(request, deadline + kGrace)};
  scoreboard_.Record(candidate, result);
  // The operands do not fit. Asking again would only fail again.
  if (result.outcome.status == Status::kAbandoned && runner_.Now() < deadline)
    candidate.dropped = true;
  return result.outcome;
}

// A very slow kernel on a large problem wastes the budget, and trips a display's watchdog.
bool Explorer::PassesScreening(Candidate& candidate, double deadline) {
  const Row& row = *candidate.row;
  const double limit = row.leader != nullptr ? kHopeless * row.leader->seconds : longest_call_;
  if (candidate.kernels->seconds_per_flop * FlopCount(row.problem) < limit) return true;
  const Space& space = scoreboard_.GetSpace();
  const CallDetails& details = row.target.details;
  const autogemm::Variant& variant = candidate.variant;
  for (const auto& key : space.SmallerProblems(row.target.key, details, variant)) {
    const double estimate = variant.EstimateSeconds(space.Device(), space.ProblemOf(key, details));
    const Outcome outcome =
        Run(candidate, {Task::kScreen, key, variant, kShortestTellingCall, details, estimate},
            deadline);
    if (outcome.status != Status::kOk) return false;
    const double scale = std::min(candidate.estimate / estimate, kLargestExtrapolation);
    candidate.dropped = outcome.seconds > kShortestTellingCall && outcome.seconds * scale > limit;
    if (candidate.dropped) return false;
  }
  return true;
}

bool Explorer::TimeNext(double deadline) {
  Candidate* candidate = Choose(Task::kTime, deadline);
  if (candidate == nullptr) return false;
  if (PassesScreening(*candidate, deadline))
    Run(*candidate, RequestFor(Task::kTime, *candidate), deadline);
  // One lucky timing must not decide who leads.
  const Row& row = *candidate->row;
  if (row.timed.size() > 1 && row.leader != nullptr && row.leader->timings.size() == 1 &&
      runner_.Now() + row.TimingCost() < deadline) {
    Run(*row.leader, RequestFor(Task::kTime, *row.leader), deadline);
  }
  return true;
}

bool Explorer::Step(double deadline) {
  std::erase_if(baselines_, [](const Candidate* baseline) {
    return baseline == nullptr || baseline->Timed() || !baseline->Usable();
  });
  const double now = runner_.Now();
  const double wait_until = std::min(deadline, now + kLongestWait);
  if (!scoreboard_.GetSpace().OnCpu()) {
    StartBuilds(deadline);
    const bool timed = TimeNext(deadline);
    const bool busy = timed || Pending(Task::kBuild) > 0;
    if (busy) Collect(timed ? 0 : wait_until);
    return busy;
  }
  // The compiler and the kernels share a CPU's cores, so each has them for as long as the other.
  if (Pending(Task::kBuild) > 0) {
    Collect(wait_until);
    timing_until_ = 2 * runner_.Now() - turn_started_;
    // A slow build must not use up the time in which the others would be timed.
    if (now > deadline - kLastTimings && Choose(Task::kTime, deadline) != nullptr) AbandonJobs();
    return true;
  }
  if (now < timing_until_ && TimeNext(deadline)) return true;
  turn_started_ = now;
  StartBuilds(deadline);
  return Pending(Task::kBuild) > 0 || TimeNext(deadline);
}

}  // namespace clgemm::tuner
