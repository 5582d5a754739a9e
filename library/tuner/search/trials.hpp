// Carries out what the strategy decides: puts candidates to the runner and their results on the
// board, and keeps slow ones off large problems.
#pragma once

#include <vector>

#include "library/tuner/search/board.hpp"

namespace clgemm::tuner {

class Trials {
 public:
  /// No call is made that is expected to take more than `longest_call` seconds.
  Trials(Board& board, Runner& runner, double longest_call)
      : board_(board), runner_(runner), longest_call_(longest_call) {}

  Runner& GetRunner() { return runner_; }
  double Now() { return runner_.Now(); }

  void StartBuild(Candidate& candidate);
  void StartVerification(const Candidate& candidate);
  int Builds() const { return builds_; }  ///< Started and not yet collected.
  int Verifications() const { return verifications_; }
  int Requests() const { return requests_; }  ///< Of any kind, so far.

  /// Records the jobs that have ended, waiting until the deadline for one. Returns the candidates
  /// whose kernels have been built.
  std::vector<Candidate*> Collect(double deadline);
  /// Runner::AbandonJobs, and waits until nothing runs that would disturb timing.
  void AbandonJobs();

  /// Times a candidate whose kernels are built; if they are new, on smaller problems first.
  void Time(Candidate& candidate, double deadline);
  void Retime(Candidate& candidate, double deadline);

  // What things have cost so far, in seconds.
  double BuildCost() const { return build_cost_; }
  double VerificationCost() const { return verification_cost_; }
  double TimingCost(double call_seconds) const;

 private:
  Outcome Run(Candidate& candidate, const Request& request, double deadline);
  bool PassesScreening(Candidate& candidate, double deadline);

  Board& board_;
  Runner& runner_;
  double longest_call_;
  int requests_ = 0;
  int builds_ = 0;
  int verifications_ = 0;
  double build_cost_ = 1;
  double verification_cost_ = 0.2;
  double timing_overhead_ = 1e-3;
  double calls_per_timing_ = 2;  ///< Of long calls.
};

}  // namespace clgemm::tuner
