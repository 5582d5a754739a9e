// What to try next on one target. The rest of the search shares out the budget, builds, times and
// chooses the winners in the same way for any strategy.
#pragma once

#include <memory>

#include "library/tuner/search/scoreboard.hpp"

namespace clgemm::tuner {

class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Adds candidates to the row. It is called before each choice among them.
  virtual void Propose(Scoreboard& scoreboard, Row& row) = 0;
  /// Of a row's untimed candidates, the one with the lowest rank is built or timed first.
  virtual double Rank(const Candidate& candidate) const = 0;
};

/// Starts from the seeds, and moves on to the neighbours of whatever is fastest.
std::unique_ptr<Strategy> MakeGreedyStrategy();

}  // namespace clgemm::tuner
