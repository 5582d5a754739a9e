#include "library/tuner/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "library/tuner/search/explorer.hpp"
#include "library/tuner/search/finals.hpp"

namespace clgemm::tuner {
namespace {

// Shares of the budget.
constexpr double kLongestCall = 0.1;
constexpr double kCheckpoint = 0.35;
constexpr double kCheckpointLength = 0.04;
constexpr double kMostForFinals = 0.14;
constexpr double kLeastForVerifying = 0.02;
constexpr double kMostForVerifying = 0.1;
constexpr double kHardEnd = 1.08;

constexpr std::size_t kLeastLeadersChecked = 4;
constexpr int kPlannedRounds = 3;
constexpr double kLongerFinalsOnCpu = 2;  // Each finalist has to meet a quiet moment.
constexpr int kMostRounds = 13;
constexpr double kSecondsAfterInterrupt = 10;
constexpr double kReportInterval = 0.25;

class Run {
 public:
  Run(Space& space, std::vector<Target> targets, Runner& runner, const SearchOptions& options)
      : options_(options),
        board_(space, std::move(targets)),
        trials_(board_, runner, kLongestCall * options.budget) {
    for (const Result& result : options.history) {
      // Final timings are only comparable within one run.
      if (result.request.task != Task::kRetime) board_.Record(result);
    }
  }

  SearchResult Go() {
    Explore();
    trials_.AbandonJobs();
    RetimeFinalists(options_.budget - VerifyingReserve());
    double end = kHardEnd * options_.budget;
    if (options_.interrupted()) end = std::min(end, trials_.Now() + kSecondsAfterInterrupt);
    // Each failure brings up another winner.
    while (Verify(ChooseWinners(board_, [](const Candidate&) { return true; }), end) &&
           trials_.Now() < end) {
    }
    return Conclude();
  }

 private:
  void Explore() {
    Explorer explorer(board_, trials_, options_.seed);
    bool checked = false;
    while (!options_.interrupted()) {
      const double deadline = options_.budget - FinalsReserve() - VerifyingReserve();
      if (trials_.Now() >= deadline || !explorer.Step(deadline)) return;
      Report(Phase::kSearching);
      // A kernel that is fast because it is wrong must not lead the search for long.
      const bool between_batches =
          trials_.Builds() == 0 || !trials_.GetRunner().BuildsDisturbTiming();
      if (!checked && between_batches && trials_.Now() > kCheckpoint * options_.budget) {
        checked = true;
        Verify(MainLeaders(), trials_.Now() + kCheckpointLength * options_.budget);
      }
    }
  }

  // One leader for each worker, of the cores that lead the most.
  std::vector<Candidate*> MainLeaders() {
    std::vector<Candidate*> leaders;
    std::map<const Core*, double> led;
    for (const Row& row : board_.Rows()) {
      if (row.leader == nullptr) continue;
      if (!led.contains(row.leader->core)) leaders.push_back(row.leader);
      led[row.leader->core] += row.target.weight;
    }
    std::ranges::stable_sort(leaders, std::greater<>(),
                             [&](const Candidate* leader) { return led[leader->core]; });
    const auto workers = static_cast<std::size_t>(trials_.GetRunner().Workers());
    leaders.resize(std::min(leaders.size(), std::max<std::size_t>(workers, kLeastLeadersChecked)));
    return leaders;
  }

  double FinalsReserve() const {
    constexpr double kUsualFinalists = 4;
    double round = 0;
    for (const Row& row : board_.Rows()) {
      if (row.leader != nullptr) round += kUsualFinalists * trials_.TimingCost(row.leader->seconds);
    }
    return std::min(2 * kPlannedRounds * round, kMostForFinals * options_.budget) *
           (board_.GetSpace().OnCpu() ? kLongerFinalsOnCpu : 1);
  }

  double VerifyingReserve() {
    const double jobs =
        std::ceil(static_cast<double>(board_.Rows().size()) / trials_.GetRunner().Workers());
    return std::clamp(jobs * trials_.VerificationCost(), kLeastForVerifying * options_.budget,
                      kMostForVerifying * options_.budget);
  }

  void RetimeFinalists(double deadline) {
    std::vector<std::vector<Candidate*>> contests = Finalists(board_);
    std::erase_if(contests, [](const auto& finalists) { return finalists.empty(); });
    std::ranges::stable_sort(contests, std::greater<>(), [](const auto& finalists) {
      return finalists.front()->row->target.weight;
    });
    for (int round = 0; round < kMostRounds; ++round) {
      for (std::vector<Candidate*>& finalists : contests) {
        if (options_.interrupted()) return;
        Eliminate(finalists, round);
        if (finalists.size() < 2) continue;
        const double cost = 2 * trials_.TimingCost(finalists.front()->seconds);
        if (trials_.Now() + cost * static_cast<double>(finalists.size()) > deadline) continue;
        // Whoever runs first finds other data in the cache and the device at another temperature.
        std::ranges::rotate(finalists, finalists.begin() + 1);
        for (Candidate* finalist : finalists) {
          if (finalist->Usable()) trials_.Retime(*finalist, options_.budget);
        }
        Report(Phase::kRetiming);
      }
    }
  }

  // Checks each variant's kernels once, on the cheapest target. False if there was nothing to do.
  bool Verify(std::vector<Candidate*> candidates, double deadline) {
    std::erase_if(candidates, [&](const Candidate* candidate) {
      return candidate == nullptr || board_.Verified(*candidate);
    });
    std::ranges::stable_sort(candidates, {}, [](const Candidate* candidate) {
      return std::pair(!candidate->row->target.listed, candidate->seconds);
    });
    const auto settled = [&] {
      return board_.GetCounts().verifications + std::ssize(board_.Failures());
    };
    const auto settled_before = settled();
    std::set<std::pair<const autogemm::Variant*, const KernelSet*>> started;
    for (const Candidate* candidate : candidates) {
      if (started.emplace(candidate->variant, candidate->kernels).second) {
        trials_.StartVerification(*candidate);
      }
    }
    while (trials_.Verifications() > 0 && trials_.Now() < deadline) {
      trials_.Collect(std::min(deadline, trials_.Now() + kReportInterval));
      Report(Phase::kVerifying);
    }
    if (trials_.Verifications() > 0) trials_.AbandonJobs();
    return settled() > settled_before;
  }

  Progress Measure(Phase phase) {
    double gain = 0;
    for (const Row& row : board_.Rows()) {
      if (row.leader != nullptr && row.current != nullptr && row.current->Timed()) {
        gain += row.target.weight * std::log(row.current->seconds / row.leader->seconds);
      }
    }
    return {phase, trials_.Now(), board_.GetCounts(), static_cast<int>(board_.Failures().size()),
            std::exp(gain)};
  }

  void Report(Phase phase) {
    if (!course_.empty() && trials_.Now() < course_.back().seconds + kReportInterval) return;
    options_.on_progress(course_.emplace_back(Measure(phase)));
  }

  SearchResult Conclude() {
    const std::vector<Candidate*> winners =
        ChooseWinners(board_, [&](const Candidate& other) { return board_.Verified(other); });
    const auto seconds_of = [](const Candidate* candidate) {
      const bool known = candidate != nullptr && candidate->Timed() && candidate->Usable();
      return known ? candidate->FinalSeconds() : 0;
    };
    SearchResult result{.failures = board_.Failures(), .interrupted = options_.interrupted()};
    std::set<const Core*> cores;
    for (const Row& row : board_.Rows()) {
      const Candidate* winner = winners[row.index];
      result.findings.push_back(
          {.target = row.target,
           .seconds = seconds_of(winner),
           .current_seconds = seconds_of(row.current),
           .untuned_seconds = seconds_of(row.untuned),
           .current_failed = row.current != nullptr && row.current->kernels->faulty,
           .candidates = static_cast<int>(row.timed.size())});
      if (winner == nullptr) continue;
      result.findings.back().winner = *winner->variant;
      cores.insert(winner->core);
    }
    result.cores = static_cast<int>(cores.size());
    course_.push_back(Measure(Phase::kVerifying));
    result.course = std::move(course_);
    return result;
  }

  const SearchOptions& options_;
  Board board_;
  Trials trials_;
  std::vector<Progress> course_;
};

}  // namespace

SearchResult Search(Space& space, std::vector<Target> targets, Runner& runner,
                    const SearchOptions& options) {
  return Run(space, std::move(targets), runner, options).Go();
}

}  // namespace clgemm::tuner
