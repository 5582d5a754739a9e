// Picks each target's winner: re-times the closest rivals in turn, so that drift hits all alike,
// and then takes as few kernels as are needed to be within noise of the best everywhere.
#pragma once

#include "library/tuner/search/scoreboard.hpp"

namespace clgemm::tuner {

using Candidates = std::vector<Candidate*>;

/// For each row, those worth re-timing: the fastest few, the one that would save a kernel, and the
/// baselines unless they are far behind.
std::vector<Candidates> Finalists(const Scoreboard& scoreboard);

/// Drops the finalists that are clearly beaten after `rounds` rounds.
void Eliminate(Candidates& finalists, int rounds);

/// For each row, its winner. It is never slower than a usable baseline, and is null where that
/// cannot be promised.
Candidates ChooseWinners(const Scoreboard& scoreboard, bool only_verified);

}  // namespace clgemm::tuner
