// One call's way down its ladder, to the highest rung that the driver takes.
#pragma once

#include <memory>
#include <vector>

#include "clgemm/clgemm.hpp"
#include "library/runtime/launch/submission.hpp"
#include "library/runtime/prepare/ladder.hpp"
#include "library/runtime/support/settings.hpp"

namespace clgemm::runtime {

/// Whether a call waits for its kernels to be built, or takes a slower one that is at hand. A named
/// variant, strict mode and CLGEMM_WAIT make any call wait.
enum class Patience { kWait, kTakeInterim };

/// The ladder remembers what fails, so later calls go straight to the rung that works.
class Descent {
 public:
  /// The arguments outlive it. Without a `ladder`, the problem's own is looked up.
  Descent(Ladders& ladders, const autogemm::Problem& problem, const select::Demands& demands,
          const Settings& settings, Patience patience, std::shared_ptr<Ladder> ladder = nullptr);

  /// Builds and proves rungs until one passes. Throws clgemm::Error if none is left or allowed.
  const Executable& Prepare();

  /// Gives up the executable that Prepare returned. Throws clgemm::Error if no other may follow.
  void StepDown(const LaunchRefusal& refusal);

  /// Builds nothing.
  Explanation Explain();

 private:
  bool IsLastChance() const;
  bool Waits() const;
  double ExpectedSeconds();
  std::shared_ptr<Order> CurrentOrder();
  Descent& Interim();
  bool InterimIsFaster();
  void SeekBetterInterim();
  const Executable* PrepareInterim();
  std::shared_ptr<const Executable> Build();

  // These are called with the ladder's mutex held.
  void GiveUp(Attempt failure, bool at_launch, bool output_modified);
  void CollectFailures();
  void ListLowerRungs();

  Ladders& ladders_;
  const autogemm::Problem* problem_;
  const select::Demands& demands_;
  const Settings& settings_;
  Patience patience_;
  std::shared_ptr<Ladder> ladder_;
  std::list<Step>::iterator step_;
  std::shared_ptr<const Executable> executable_;
  std::unique_ptr<Descent> interim_;  ///< Set if what Prepare returned is its executable.
  std::vector<Attempt> attempts_;     ///< Those of a ladder that was left for want of scratch.
  std::unique_ptr<autogemm::Problem> without_scratch_;
};

}  // namespace clgemm::runtime
