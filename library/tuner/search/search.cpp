#include "library/tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "library/tuner/search/explorer.hpp"
#include "library/tuner/search/finals.hpp"

namespace clgemm::tuner {
namespace {

// Shares of the budget, or of what is left of it.
constexpr double kLongestCall = 0.1;
constexpr double kMostForFinals = 0.14;
constexpr double kForVerifying = 0.08;
constexpr double kWorthAnotherPass = 0.05;
constexpr double kHardEnd = 1.08;

constexpr double kUsualFinalTimings = 24;  // For each target.
constexpr int kMostRounds = 9;
constexpr double kSecondsAfterInterrupt = 10;
constexpr double kReportInterval = 0.25;

class Run {
 public:
  Run(const Space& space, std::vector<Target> targets, Runner& runner, const SearchOptions& options,
      Strategy& strategy)
      : options_(options),
        runner_(runner),
        scoreboard_(space, std::move(targets)),
        explorer_(scoreboard_, strategy, runner, options.seed, kLongestCall * options.budget) {
    for (const Result& result : options.history) {
      // Final timings are only comparable within one run.
      if (result.request.task != Task::kRetime) scoreboard_.Record(result);
    }
    scoreboard_.on_result = options.on_result;
  }

  // Time that the finals and the checks did not need goes into another pass.
  SearchResult Go() {
    for (bool again = true; again;) {
      const double left = options_.budget - runner_.Now();
      const double finals_end = options_.budget - kForVerifying * left;
      again = false;
      while (!options_.interrupted()) {
        const double deadline = finals_end - FinalsReserve(left);
        if (runner_.Now() >= deadline || !explorer_.Step(deadline)) break;
        again = true;
        Report("searching");
      }
      explorer_.AbandonJobs();
      RetimeFinalists(finals_end);
      double end = kHardEnd * options_.budget;
      if (options_.interrupted()) end = std::min(end, runner_.Now() + kSecondsAfterInterrupt);
      // Each failure brings up another winner.
      while (VerifyWinners(end) && runner_.Now() < end) {
      }
      again = again && runner_.Now() < (1 - kWorthAnotherPass) * options_.budget;
    }
    return Conclude();
  }

 private:
  double FinalsReserve(double left) const {
    if (explorer_.LacksBaselines()) return 0;
    double seconds = 0;
    for (const Row& row : scoreboard_.rows) seconds += kUsualFinalTimings * row.TimingCost();
    // A later pass has few new contests. On a CPU, each finalist has to meet a quiet moment.
    return std::min(seconds, kMostForFinals * left) * left / options_.budget *
           (scoreboard_.GetSpace().OnCpu() ? 2 : 1);
  }

  void RetimeFinalists(double deadline) {
    std::vector<Candidates> contests = Finalists(scoreboard_);
    // A contest of an earlier pass stands, unless a newcomer has taken the lead.
    std::erase_if(contests, [](const Candidates& finalists) {
      return finalists.empty() || !finalists.front()->final_timings.empty();
    });
    for (int round = 0; round < kMostRounds; ++round) {
      for (Candidates& finalists : contests) {
        Eliminate(finalists, round);
        if (finalists.size() < 2 || options_.interrupted()) continue;
        const double cost = finalists[0]->row->TimingCost() * static_cast<double>(finalists.size());
        if (runner_.Now() + 2 * cost > deadline) continue;
        // Whoever runs first finds other data in the cache and the device at another temperature.
        std::ranges::rotate(finalists, finalists.begin() + 1);
        for (Candidate* finalist : finalists) {
          const Request request = RequestFor(Task::kRetime, *finalist);
          if (finalist->Usable())
            scoreboard_.Record({request, runner_.Time(request, options_.budget)});
        }
        Report("re-timing");
      }
    }
  }

  // Checks each variant's kernels once, on the cheapest target. False if nothing was learnt.
  bool VerifyWinners(double deadline) {
    Candidates winners = ChooseWinners(scoreboard_, false);
    std::erase_if(winners,
                  [](const Candidate* winner) { return winner == nullptr || winner->Verified(); });
    std::ranges::stable_sort(winners, {}, [](const Candidate* winner) {
      return std::pair(!winner->row->target.listed, winner->seconds);
    });
    const auto settled = [&] {
      return scoreboard_.counts.verifications + std::ssize(scoreboard_.failures);
    };
    const auto settled_before = settled();
    std::set<std::pair<const KernelSet*, autogemm::Config>> started;
    for (const Candidate* winner : winners) {
      if (started.emplace(winner->kernels, winner->variant.config).second)
        explorer_.Submit(Task::kVerify, *winner);
    }
    while (explorer_.Pending(Task::kVerify) > 0 && runner_.Now() < deadline) {
      explorer_.Collect(std::min(deadline, runner_.Now() + kReportInterval));
      Report("verifying");
    }
    explorer_.AbandonJobs();
    return settled() > settled_before;
  }

  Progress Measure(const char* phase) {
    double gain = 0;
    for (const Row& row : scoreboard_.rows) {
      if (row.leader != nullptr && row.current != nullptr && row.current->Timed()) {
        gain += row.target.weight * std::log(row.current->seconds / row.leader->seconds);
      }
    }
    return {phase, runner_.Now(), scoreboard_.counts, std::exp(gain)};
  }

  void Report(const char* phase) {
    if (!course_.empty() && runner_.Now() < course_.back().seconds + kReportInterval) return;
    options_.on_progress(course_.emplace_back(Measure(phase)));
  }

  SearchResult Conclude() {
    const auto seconds_of = [](const Candidate* candidate) {
      return candidate != nullptr && candidate->Timed() && candidate->Usable()
                 ? candidate->FinalSeconds()
                 : 0;
    };
    course_.push_back(Measure("verifying"));
    SearchResult result{
        .failures = scoreboard_.failures, .course = course_, .interrupted = options_.interrupted()};
    std::set<const KernelState*> kernels;
    for (const Candidate* winner : ChooseWinners(scoreboard_, true)) {
      const Row& row = scoreboard_.rows[result.findings.size()];
      result.findings.push_back(
          {.target = row.target,
           .seconds = seconds_of(winner),
           .current_seconds = seconds_of(row.current),
           .untuned_seconds = seconds_of(row.untuned),
           .current_failed = row.current != nullptr && row.current->kernels->faulty,
           .candidates = static_cast<int>(row.timed.size())});
      if (winner == nullptr) continue;
      result.findings.back().winner = winner->variant;
      kernels.insert(winner->kernels->kernels.begin(), winner->kernels->kernels.end());
    }
    result.kernels = static_cast<int>(kernels.size());
    for (const auto& [family, record] : scoreboard_.families) {
      if (record.worked || record.failed == 0) continue;
      result.broken_families.push_back(
          std::string(family.first).append(" for ").append(autogemm::NameOf(family.second)));
    }
    return result;
  }

  const SearchOptions& options_;
  Runner& runner_;
  Scoreboard scoreboard_;
  Explorer explorer_;
  std::vector<Progress> course_;
};

}  // namespace

SearchResult Search(const Space& space, std::vector<Target> targets, Runner& runner,
                    const SearchOptions& options, Strategy& strategy) {
  return Run(space, std::move(targets), runner, options, strategy).Go();
}

}  // namespace clgemm::tuner
