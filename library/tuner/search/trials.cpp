#include "library/tuner/search/trials.hpp"

#include <algorithm>

namespace clgemm::tuner {
namespace {

// Ratios to the time of a target's leader.
constexpr double kCutoff = 1.15;
constexpr double kHopeless = 4;

// A shorter call is mostly launch and noise, and says little of a larger problem.
constexpr double kShortestTellingCall = 1e-3;
constexpr double kLargestExtrapolation = 256;  // Beyond it, noise would become a verdict.

void Blend(double& average, double value) { average += 0.1 * (value - average); }

void Change(KernelSet& set, KernelState from, KernelState to) {
  for (KernelState* kernel : set.kernels) {
    if (*kernel == from) *kernel = to;
  }
}

Request RequestFor(Task task, const Candidate& candidate) {
  const Candidate* leader = candidate.row->leader;
  const bool is_new = !candidate.Timed() && leader != nullptr;
  return {task, candidate.row->target.key, *candidate.variant,
          is_new ? kCutoff * leader->seconds : 0};
}

}  // namespace

void Trials::StartBuild(Candidate& candidate) {
  Change(*candidate.kernels, KernelState::kUnbuilt, KernelState::kBuilding);
  runner_.Submit(RequestFor(Task::kBuild, candidate));
  ++builds_;
  ++requests_;
}

void Trials::StartVerification(const Candidate& candidate) {
  runner_.Submit(RequestFor(Task::kVerify, candidate));
  ++verifications_;
  ++requests_;
}

std::vector<Candidate*> Trials::Collect(double deadline) {
  std::vector<Candidate*> built;
  for (const Result& result : runner_.Collect(deadline)) {
    Candidate& candidate = *board_.Record(result);
    const bool ok = result.outcome.status == Status::kOk;
    if (result.request.task == Task::kVerify) {
      --verifications_;
      if (ok) Blend(verification_cost_, result.outcome.spent);
      continue;
    }
    --builds_;
    Change(*candidate.kernels, KernelState::kBuilding, KernelState::kUnbuilt);
    if (ok) {
      Blend(build_cost_, result.outcome.spent);
      built.push_back(&candidate);
    }
  }
  return built;
}

void Trials::AbandonJobs() {
  runner_.AbandonJobs();
  Collect(0);
  while (verifications_ > 0 || (builds_ > 0 && runner_.BuildsDisturbTiming())) Collect(Now() + 1);
}

Outcome Trials::Run(Candidate& candidate, const Request& request, double deadline) {
  ++requests_;
  const Result result{request, runner_.Time(request, deadline)};
  board_.Record(candidate, result);
  // The operands do not fit. Asking again would only fail again.
  if (result.outcome.status == Status::kAbandoned && Now() < deadline) candidate.dropped = true;
  return result.outcome;
}

// A very slow kernel on a large problem wastes the budget, and trips a display's watchdog.
bool Trials::PassesScreening(Candidate& candidate, double deadline) {
  const Row& row = *candidate.row;
  if (row.leader != nullptr && candidate.kernels->timed) return true;
  const double limit = row.leader != nullptr ? kHopeless * row.leader->seconds : longest_call_;
  const Space& space = board_.GetSpace();
  for (const database::EntryKey& key : space.SmallerProblems(row.target.key, *candidate.variant)) {
    const Outcome outcome =
        Run(candidate, {Task::kScreen, key, *candidate.variant, kShortestTellingCall}, deadline);
    if (outcome.status != Status::kOk) return false;
    const double scale = candidate.estimate /
                         candidate.variant->EstimateSeconds(space.Device(), space.ProblemOf(key));
    if (outcome.seconds > kShortestTellingCall && outcome.seconds * scale > limit &&
        outcome.seconds * kLargestExtrapolation > limit) {
      candidate.dropped = true;
      return false;
    }
  }
  return true;
}

void Trials::Time(Candidate& candidate, double deadline) {
  if (!PassesScreening(candidate, deadline)) return;
  const Outcome outcome = Run(candidate, RequestFor(Task::kTime, candidate), deadline);
  if (outcome.status != Status::kOk) return;
  const double running = outcome.spent - outcome.load_seconds;
  if (outcome.seconds < timing_overhead_) {
    Blend(timing_overhead_, std::clamp(running, 1e-4, 4 * timing_overhead_));
  } else if (outcome.seconds > 2 * timing_overhead_) {
    Blend(calls_per_timing_, std::clamp(running / outcome.seconds, 1.0, 3.0));
  }
}

void Trials::Retime(Candidate& candidate, double deadline) {
  Run(candidate, RequestFor(Task::kRetime, candidate), deadline);
}

double Trials::TimingCost(double call_seconds) const {
  return timing_overhead_ + calls_per_timing_ * call_seconds;
}

}  // namespace clgemm::tuner
