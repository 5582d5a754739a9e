// Walks down the variants of one problem until the driver takes one, and remembers how that went.
#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "clgemm/clgemm.hpp"
#include "library/runtime/launch/dispatch.hpp"
#include "library/select/selection.hpp"

namespace clgemm::runtime {

using select::Rung;

/// Thread-safe.
class LadderWalk {
 public:
  /// With `pinned`, `first` is all there is.
  LadderWalk(Rung first, bool pinned);

  /// Enqueues the problem or, without a dispatch, only builds and proves its kernels. Returns
  /// false, with C untouched, if the library's scratch could not be had. `attempts` holds what has
  /// failed for this call elsewhere, and then gains what failed here. Throws clgemm::Error.
  bool Run(Target& target, const autogemm::Problem& problem, const Settings& settings,
           Dispatch* dispatch, std::vector<Attempt>& attempts);

  Explanation Explain(const Target& target, const autogemm::Problem& problem);

 private:
  using Clock = std::chrono::steady_clock;

  struct Step {
    explicit Step(Rung its_rung, bool without_options = false);
    bool IsHeldBack() const { return failure && Clock::now() < retry_at; }

    Rung rung;
    bool plain;           ///< Built without the options that its family asks for.
    std::string options;  ///< Those that it was built with.
    bool proved = false;
    std::optional<Attempt> failure;
    int shortages = 0;  ///< In a row.
    Clock::time_point retry_at;
    std::optional<Executable> executable;
  };
  using StepIterator = std::list<Step>::iterator;

  static const Executable* Prepare(Target& target, Step& step, const autogemm::Problem& problem,
                                   bool prove, PastFailures past);
  static void NoteFailure(Step& step, bool was_prepared);
  void AddStepsBelow(StepIterator step, const Target& target, const autogemm::Problem& problem);
  void AddLowerRungs(const Target& target, const autogemm::Problem& problem);
  void CollectFailures(StepIterator last, std::vector<Attempt>& attempts);

  std::mutex mutex_;
  const bool pinned_;
  bool complete_;  ///< The rungs below the first are listed only once they are needed.
  std::list<Step> steps_;
};

}  // namespace clgemm::runtime
