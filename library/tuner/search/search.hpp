// One tuning run within a budget: explore, re-time the finalists, verify the winners.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "library/tuner/search/strategy.hpp"

namespace clgemm::tuner {

struct Progress {
  const char* phase = "searching";
  double seconds = 0;
  Counts counts{};
  /// Of the leaders over what Gemm ran before: the weighted geometric mean, so far.
  double speedup = 1;
};

struct SearchOptions {
  double budget = 60;  ///< Seconds on the runner's clock.
  std::uint64_t seed = 1;
  std::span<const Result> history{};  ///< Of a run that was cut short.
  std::function<void(const Result&)> on_result = [](const Result&) {};
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
  /// Once true, the best so far are verified and the run ends.
  std::function<bool()> interrupted = [] { return false; };
};

/// What became of one target. Times are those of one call, and 0 if it was not measured.
struct Finding {
  Target target{};
  std::optional<autogemm::Variant> winner{};  ///< Verified, and no slower than either baseline.
  double seconds = 0;
  double current_seconds = 0;
  double untuned_seconds = 0;
  bool current_failed = false;  ///< What Gemm ran before crashed or was wrong.
  int candidates = 0;           ///< How many were timed.
};

struct SearchResult {
  std::vector<Finding> findings{};  ///< In the order of the targets.
  std::vector<Result> failures{};
  std::vector<Progress> course{};  ///< The last is the end of the run.
  int kernels = 0;                 ///< That the winners need, all together.
  /// Such as "packed for float": those of which every kernel that was tried failed.
  std::vector<std::string> broken_families{};
  bool interrupted = false;
};

SearchResult Search(const Space& space, std::vector<Target> targets, Runner& runner,
                    const SearchOptions& options, Strategy& strategy);

}  // namespace clgemm::tuner
