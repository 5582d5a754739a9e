#include "library/tuner/search/finals.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace clgemm::tuner {
namespace {

constexpr std::size_t kFastestFinalists = 3;
// Ratios to the time of a target's runner-up, since its leader may have been lucky.
constexpr double kCloseRival = 1.07;
constexpr double kCloseBaseline = 4;  // A busy host can more than double one timing.
constexpr double kLooseCoverTolerance = 1.03;

constexpr double kSteady = 1.006;    // Timings this close together need no repeats.
constexpr double kNoisyCall = 1e-4;  // Seconds. A shorter call is mostly launch, which varies.

using Choices = std::vector<Candidate*>;

// Those within the tolerance of the best, the fastest first.
Choices Acceptable(const Row& row, const std::function<bool(const Candidate&)>& eligible,
                   double tolerance) {
  double limit = std::numeric_limits<double>::infinity();
  for (const Candidate* baseline : {row.current, row.untuned}) {
    if (baseline == nullptr || !baseline->Usable()) continue;
    if (!baseline->Timed()) return {};
    limit = std::min(limit, baseline->FinalSeconds());
  }
  Choices choices = row.Ranking();
  std::erase_if(choices, [&](const Candidate* candidate) { return !eligible(*candidate); });
  // Timings from before the finals cannot be compared with theirs.
  const auto skipped_finals = [](const Candidate* choice) { return choice->final_timings.empty(); };
  if (!std::ranges::all_of(choices, skipped_finals)) {
    std::erase_if(choices, [&](const Candidate* choice) {
      return skipped_finals(choice) && choice != row.current && choice != row.untuned;
    });
  }
  if (choices.empty()) return {};
  choices.resize(std::min<std::size_t>(choices.size(), 32));
  std::ranges::stable_sort(choices, {}, &Candidate::FinalSeconds);
  limit = std::min(limit, tolerance * choices.front()->FinalSeconds());
  std::erase_if(choices, [&](const Candidate* choice) { return choice->FinalSeconds() > limit; });
  // What Gemm runs now stays if it wins, or if it was tuned and has had no fair contest.
  const bool defends = row.current != nullptr && row.current != row.untuned &&
                       row.current->Usable() && row.current->final_timings.empty() &&
                       eligible(*row.current);
  if (defends && !choices.empty() &&
      row.current->seconds <= kCloseBaseline * choices.front()->seconds) {
    return {row.current};
  }
  if (!choices.empty() && choices.front() == row.current) choices.resize(1);
  return choices;
}

// The core that serves the most of the rows that are still open; ties go to the faster.
const Core* MostUsefulCore(const std::vector<Choices>& open) {
  std::unordered_map<const Core*, double> scores;
  const Core* best = nullptr;
  for (const Choices& choices : open) {
    for (auto choice = choices.begin(); choice != choices.end(); ++choice) {
      const Core* core = (*choice)->core;
      if (std::ranges::find(choices, core, &Candidate::core) != choice) continue;
      const double score = scores[core] +=
          choices.front()->FinalSeconds() / (*choice)->FinalSeconds();
      if (best == nullptr || score > scores[best]) best = core;
    }
  }
  return best;
}

// Greedy set cover. Each row then takes its fastest choice among all the cores that were taken.
Choices Cover(const Board& board, const std::function<bool(const Candidate&)>& eligible,
              double tolerance) {
  std::vector<Choices> rows;
  for (const Row& row : board.Rows()) rows.push_back(Acceptable(row, eligible, tolerance));
  std::set<const Core*> taken;
  for (const Choices& choices : rows) {
    if (choices.size() == 1) taken.insert(choices.front()->core);
  }
  const auto is_taken = [&](const Candidate* choice) { return taken.contains(choice->core); };
  for (std::vector<Choices> open = rows;;) {
    std::erase_if(open, [&](const Choices& choices) {
      return choices.empty() || std::ranges::any_of(choices, is_taken);
    });
    if (open.empty()) break;
    taken.insert(MostUsefulCore(open));
  }
  Choices winners;
  for (const Choices& choices : rows) {
    winners.push_back(choices.empty() ? nullptr : *std::ranges::find_if(choices, is_taken));
  }
  return winners;
}

}  // namespace

std::vector<Choices> Finalists(const Board& board) {
  const Choices covering = Cover(
      board, [](const Candidate&) { return true; }, kLooseCoverTolerance);
  std::vector<Choices> all;
  for (const Row& row : board.Rows()) {
    Choices& finalists = all.emplace_back();
    if (row.leader == nullptr) continue;
    const Choices ranking = row.Ranking();
    const double bar = ranking[ranking.size() > 1 ? 1 : 0]->seconds;
    const auto admit = [&](Candidate* candidate, double ratio) {
      if (candidate != nullptr && candidate->Timed() && candidate->Usable() &&
          candidate->seconds <= ratio * bar &&
          std::ranges::find(finalists, candidate) == finalists.end()) {
        finalists.push_back(candidate);
      }
    };
    // More for a target that counts for much or costs little, and no core fills all the places.
    const bool heavy = row.target.weight * static_cast<double>(board.Rows().size()) > 2;
    const bool wide = heavy || row.target.listed || row.leader->seconds < kNoisyCall;
    const std::size_t places = wide ? 2 * kFastestFinalists : kFastestFinalists;
    for (Candidate* candidate : ranking) {
      if (finalists.size() == places) break;
      if (std::ranges::count(finalists, candidate->core, &Candidate::core) < 2) {
        admit(candidate, kCloseRival);
      }
    }
    admit(covering[row.index], kCloseRival);
    admit(row.current, kCloseBaseline);
    admit(row.untuned, kCloseBaseline);
  }
  return all;
}

void Eliminate(Choices& finalists, int rounds) {
  std::erase_if(finalists, [](const Candidate* finalist) { return !finalist->Usable(); });
  if (finalists.empty() || rounds < 2) return;
  const double best = std::ranges::min(finalists, {}, &Candidate::FinalSeconds)->FinalSeconds();
  const double limit = best * (kCoverTolerance + 0.1 / rounds);
  std::erase_if(finalists, [&](const Candidate* other) {
    // Or the winner would be whoever met the quietest moment.
    const bool sets_the_bar = other->row->on_cpu && other == other->row->untuned;
    return other->FinalSeconds() > limit && !sets_the_bar;
  });
  const auto is_steady = [](const Candidate* finalist) {
    if (finalist->final_timings.size() < 2) return false;
    const auto [fastest, slowest] = std::ranges::minmax(finalist->final_timings);
    return slowest < kSteady * fastest;
  };
  if (std::ranges::all_of(finalists, is_steady)) finalists.clear();
}

Choices ChooseWinners(const Board& board, const std::function<bool(const Candidate&)>& eligible) {
  return Cover(board, eligible, kCoverTolerance);
}

}  // namespace clgemm::tuner
