// Keeps the builders and the timer busy with the strategy's best candidates. Each target's share of
// them follows its weight.
#pragma once

#include "library/testbed/random.hpp"
#include "library/tuner/search/strategy.hpp"

namespace clgemm::tuner {

class Explorer {
 public:
  /// No call is made that is expected to take more than `longest_call` seconds.
  Explorer(Scoreboard& scoreboard, Strategy& strategy, Runner& runner, std::uint64_t seed,
           double longest_call);

  /// Works for a moment, and starts nothing that would end after the deadline. False once nothing
  /// is left to try in that time.
  bool Step(double deadline);
  /// Whether it is still unknown how fast something is that Gemm runs today.
  bool LacksBaselines() const { return !baselines_.empty(); }

  void Submit(Task task, const Candidate& candidate);
  int Pending(Task task) { return pending_[task]; }
  /// Records the jobs that have ended, and waits until the deadline for one.
  void Collect(double deadline);
  /// Runner::AbandonJobs, and waits until nothing runs that would disturb timing.
  void AbandonJobs();

 private:
  Candidate* Choose(Task task, double deadline);
  void StartBuilds(double deadline);
  bool TimeNext(double deadline);
  Outcome Run(Candidate& candidate, const Request& request, double deadline);
  bool PassesScreening(Candidate& candidate, double deadline);

  Scoreboard& scoreboard_;
  Strategy& strategy_;
  Runner& runner_;
  testbed::Random random_;
  double longest_call_;
  std::vector<Candidate*> baselines_;  // Those that are yet to be timed.
  std::map<Task, int> pending_;
  double build_cost_ = 1;  // Seconds, on average.
  // On a CPU, where building and timing take turns.
  double turn_started_ = 0;
  double timing_until_ = 0;
};

/// Candidates that are clearly slower than the leader get a cutoff.
Request RequestFor(Task task, const Candidate& candidate);

}  // namespace clgemm::tuner
