// The strategy. Builders and the timer are two scarce things, and each is always given the work
// that promises the most gain for its cost.
#pragma once

#include <vector>

#include "library/tuner/search/frontier.hpp"
#include "library/tuner/search/trials.hpp"

namespace clgemm::tuner {

class Explorer {
 public:
  Explorer(Board& board, Trials& trials, std::uint64_t seed)
      : trials_(trials), frontier_(board, seed) {}

  /// Surveys the frontier and works on its best for a moment. Starts nothing that would end after
  /// the deadline. False once nothing is left to try.
  bool Step(double deadline);

 private:
  void MakeAgenda();
  bool HasTimeToBuild(int turns, double deadline) const;
  void StartBuilds(double deadline);
  void CollectBuilds(double wait_until);
  /// False if nothing that is built gains at least `least_rate` each second.
  bool TimeNext(double least_rate, double deadline);
  void Time(Candidate& candidate, double deadline);
  double Priority(const Prospect& prospect) const;
  void OverlappedStep(double end, double deadline);
  void AlternatingStep(double end, double deadline);

  Trials& trials_;
  Frontier frontier_;
  std::vector<std::pair<double, Prospect>> ready_;  ///< A heap, by priority.
  std::vector<Prospect> to_build_;                  ///< One for each set of kernels, the best last.
  int idle_steps_ = 0;
};

}  // namespace clgemm::tuner
