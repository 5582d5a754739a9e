// Picks each target's winner: re-times the closest rivals in turn, so that drift hits all alike,
// and then takes as few different kernels as are needed to be within noise of the best everywhere.
#pragma once

#include <functional>
#include <vector>

#include "library/tuner/search/board.hpp"

namespace clgemm::tuner {

/// A winner may be this much slower than the fastest, if that saves programs a kernel.
inline constexpr double kCoverTolerance = 1.015;

/// For each row, the candidates worth re-timing: the fastest few, what a covering set would take,
/// and the baselines unless they are far behind.
std::vector<std::vector<Candidate*>> Finalists(const Board& board);

/// Drops the finalists that are clearly beaten after `rounds` rounds, and all of them once more
/// rounds would change nothing.
void Eliminate(std::vector<Candidate*>& finalists, int rounds);

/// For each row, its winner among the eligible candidates. It is never slower than a usable
/// baseline, and is null where that cannot be promised.
std::vector<Candidate*> ChooseWinners(const Board& board,
                                      const std::function<bool(const Candidate&)>& eligible);

}  // namespace clgemm::tuner
