#include "library/tuner/search/finals.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace clgemm::tuner {
namespace {

// A winner may be this much slower than the fastest, if that saves programs a kernel.
constexpr double kTolerance = 1.015;
constexpr double kToleranceBeforeFinals = 1.03;

constexpr std::size_t kFastestFinalists = 4;
// A ratio to the time of a target's runner-up, since its leader may have been lucky.
constexpr double kCloseRival = 1.07;

// A baseline is timed first, while the workers start. That can more than double its time, and on a
// GPU add other contexts' time slices.
bool MayBeClose(const Candidate& baseline, const Candidate& rival) {
  constexpr double kLongestStall = 0.01;
  return baseline.seconds <= 4 * rival.seconds + kLongestStall;
}

// Those within the tolerance of the best, the fastest first.
Candidates Acceptable(const Row& row, bool only_verified, double tolerance) {
  double limit = HUGE_VAL;
  for (const Candidate* baseline : {row.current, row.untuned}) {
    if (baseline == nullptr || !baseline->Usable()) continue;
    if (!baseline->Timed()) return {};
    limit = std::min(limit, baseline->FinalSeconds());
  }
  Candidates choices = row.Ranking();
  if (only_verified)
    std::erase_if(choices, [](const Candidate* choice) { return !choice->Verified(); });
  // What was tuned earlier stays unless it has had a fair contest, or is far behind.
  if (row.current != row.untuned && std::ranges::count(choices, row.current) > 0 &&
      row.current->final_timings.empty() && MayBeClose(*row.current, *choices[0])) {
    return {row.current};
  }
  // Timings from before the finals cannot be compared with theirs.
  const auto skipped_finals = [](const Candidate* choice) { return choice->final_timings.empty(); };
  if (!std::ranges::all_of(choices, skipped_finals)) {
    std::erase_if(choices, [&](const Candidate* choice) {
      return skipped_finals(choice) && choice != row.current && choice != row.untuned;
    });
  }
  choices.resize(std::min<std::size_t>(choices.size(), 32));
  std::ranges::stable_sort(choices, {}, &Candidate::FinalSeconds);
  if (!choices.empty()) limit = std::min(limit, tolerance * choices[0]->FinalSeconds());
  std::erase_if(choices, [&](const Candidate* choice) { return choice->FinalSeconds() > limit; });
  return choices;
}

// Takes the kernels that serve the most rows, until all are served. Each row then gets its fastest
// choice among all that were taken.
Candidates Cover(const Scoreboard& scoreboard, bool only_verified, double tolerance) {
  std::vector<Candidates> rows;
  for (const Row& row : scoreboard.rows) rows.push_back(Acceptable(row, only_verified, tolerance));
  std::set<const KernelState*> taken;
  const auto is_taken = [&](const Candidate* choice) {
    return std::ranges::all_of(choice->kernels->kernels,
                               [&](auto* kernel) { return taken.contains(kernel); });
  };
  for (std::vector<Candidates> open = rows;;) {
    std::erase_if(open, [&](const Candidates& row) {
      return row.empty() || std::ranges::any_of(row, is_taken);
    });
    if (open.empty()) break;
    std::map<const KernelSet*, double> scores;
    const KernelSet* best = open[0][0]->kernels;
    for (const Candidates& row : open) {
      for (const Candidate* choice : row) {
        if (*std::ranges::find(row, choice->kernels, &Candidate::kernels) != choice) continue;
        // A row with few choices counts for more, since one of them has to be taken anyway.
        scores[choice->kernels] += 1 + 1 / static_cast<double>(row.size());
        if (scores[choice->kernels] > scores[best]) best = choice->kernels;
      }
    }
    taken.insert(best->kernels.begin(), best->kernels.end());
  }
  Candidates winners;
  for (const Candidates& row : rows)
    winners.push_back(row.empty() ? nullptr : *std::ranges::find_if(row, is_taken));
  return winners;
}

}  // namespace

std::vector<Candidates> Finalists(const Scoreboard& scoreboard) {
  const Candidates covering = Cover(scoreboard, false, kToleranceBeforeFinals);
  std::vector<Candidates> all;
  for (const Row& row : scoreboard.rows) {
    const Candidates ranking = row.Ranking();
    Candidates finalists;
    for (Candidate* candidate : ranking) {
      const Candidate& runner_up = *ranking[ranking.size() > 1 ? 1 : 0];
      const bool is_baseline = candidate == row.current || candidate == row.untuned;
      // One set of kernels does not fill all the places.
      const bool has_place =
          finalists.size() < kFastestFinalists * (row.target.listed ? 2 : 1) &&
          std::ranges::count(finalists, candidate->kernels, &Candidate::kernels) < 2;
      if (is_baseline ? MayBeClose(*candidate, runner_up)
                      : candidate->seconds <= kCloseRival * runner_up.seconds &&
                            (has_place || candidate == covering[all.size()])) {
        finalists.push_back(candidate);
      }
    }
    all.push_back(std::move(finalists));
  }
  return all;
}

void Eliminate(Candidates& finalists, int rounds) {
  std::erase_if(finalists, [](const Candidate* finalist) { return !finalist->Usable(); });
  if (finalists.empty() || rounds < 2) return;
  const double best = std::ranges::min(finalists, {}, &Candidate::FinalSeconds)->FinalSeconds();
  std::erase_if(finalists, [&](const Candidate* other) {
    // Or a CPU's winner would be whoever met the quietest moment.
    const bool sets_the_bar = other->row->on_cpu && other == other->row->untuned;
    return other->FinalSeconds() > best * (kTolerance + 0.1 / rounds) && !sets_the_bar;
  });
}

Candidates ChooseWinners(const Scoreboard& scoreboard, bool only_verified) {
  return Cover(scoreboard, only_verified, kTolerance);
}

}  // namespace clgemm::tuner
