#include "library/runtime/prepare/descent.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "library/runtime/prepare/proof.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

// Drivers also say CL_OUT_OF_RESOURCES of a kernel that will never run. The next call tries again,
// but if that keeps failing, calls must not each pay for a build or a proof.
std::chrono::milliseconds PauseAfterShortages(int count) {
  constexpr int kMostDoublings = 10;
  return std::chrono::milliseconds(count < 3 ? 0 : 50 << std::min(count - 3, kMostDoublings));
}

const char* HeadlineOf(bool named, bool strict, bool can_step_down) {
  if (named) return "the variant that was asked for failed";
  if (!can_step_down) return "the driver refused the call";
  return strict ? "a variant failed, and strict mode forbids a step down"
                : "every variant failed on this device";
}

}  // namespace

Descent::Descent(Ladders& ladders, const autogemm::Problem& problem, const select::Demands& demands,
                 const Settings& settings, std::shared_ptr<Ladder> ladder)
    : ladders_(ladders),
      problem_(&problem),
      demands_(demands),
      settings_(settings),
      ladder_(ladder ? std::move(ladder) : ladders.For(problem, demands, settings.strict)),
      step_(ladder_->steps.begin()) {}

const Executable& Descent::Prepare() {
  std::unique_lock lock(ladder_->mutex);
  for (;; ++step_) {
    if (step_->IsHeldBack() && !IsLastChance()) continue;
    if (step_->executable == nullptr || (settings_.prove && !step_->proved)) {
      lock.unlock();
      try {
        executable_ = Build();
      } catch (const std::exception&) {
        lock.lock();
        GiveUp(CurrentFailure(), false, false);
        continue;
      }
      lock.lock();
      step_->executable = executable_;
      step_->proved = settings_.prove;
      step_->shortages = 0;
    }
    step_->failure.reset();
    return *(executable_ = step_->executable);
  }
}

void Descent::StepDown(const LaunchRefusal& refusal) {
  if (refusal.failure) {
    const std::scoped_lock lock(ladder_->mutex);
    GiveUp(*refusal.failure, true, refusal.output_modified);
    // Some drivers allocate a buffer only at its first launch, and the rungs below may need one
    // too.
    if (!refusal.uses_pool || !IsAllocationFailure(*refusal.failure)) return void(++step_);
    CollectFailures();
  }
  if (IsLogged(LogLevel::kWarning)) {
    Log(LogLevel::kWarning,
        fmt::format("{} runs a plan that needs no scratch, since {}", Describe(*problem_),
                    refusal.failure ? "the driver gave none" : "the rest is in use"));
  }
  without_scratch_ = std::make_unique<autogemm::Problem>(*problem_);
  without_scratch_->scratch_limit = 0;
  problem_ = without_scratch_.get();
  ladder_ = ladders_.For(*problem_, demands_, settings_.strict);
  step_ = ladder_->steps.begin();
}

Explanation Descent::Explain() {
  const std::scoped_lock lock(ladder_->mutex);
  ListLowerRungs();
  const Step& top = *step_;
  while (step_->IsHeldBack() && !IsLastChance()) ++step_;
  const select::Rung& rung = step_->rung;
  Explanation explanation{ToString(rung.variant), rung.reason, {}};
  if (&top != &*step_) {
    explanation.reason +=
        fmt::format(", after {} failed: {}", top.failure->variant, top.failure->reason);
  }
  for (auto step = step_; step != ladder_->steps.end(); ++step) {
    if (step == step_ || !step->rung.plain) {
      explanation.ladder.push_back(ToString(step->rung.variant));
    }
  }
  if (rung.planning_failure) std::rethrow_exception(rung.planning_failure);
  for (const autogemm::Plan& plan : rung.plans) explanation.launches += plan.launches.size();
  explanation.workspace_bytes = static_cast<std::size_t>(rung.ScratchBytes());
  return explanation;
}

// Such a rung is tried whatever is remembered against it.
bool Descent::IsLastChance() const {
  return settings_.strict || demands_.NamesVariant() || step_->rung.IsReference();
}

std::shared_ptr<const Executable> Descent::Build() const {
  const select::Rung& rung = step_->rung;
  if (rung.planning_failure) std::rethrow_exception(rung.planning_failure);
  const PastFailures past = IsLastChance() ? PastFailures::kRetry : PastFailures::kBelieve;
  const KernelList kernels = ladders_.kernels.For(rung.plans, past);
  if (settings_.prove) Prove(ladders_.kernels, rung, past);
  return std::make_shared<const Executable>(
      Executable{rung.plans, {kernels.begin(), kernels.end()}, rung.ScratchBytes()});
}

void Descent::GiveUp(Attempt failure, bool at_launch, bool output_modified) {
  const select::Rung& rung = step_->rung;
  failure.variant = ToString(rung.variant);
  if (failure.source_path.empty() && failure.options.empty()) {
    failure.options = rung.CompilerOptions();
  }
  const bool blames_the_call = at_launch && BlamesTheCall(failure);
  step_->retry_at = Step::Clock::now();
  if (!IsLasting(failure)) {
    if (!at_launch) step_->retry_at += PauseAfterShortages(++step_->shortages);
  } else if (!blames_the_call) {
    step_->retry_at += cache::kRefusalLifetime;
  }
  step_->failure = failure;

  ListLowerRungs();
  const auto next = std::next(step_);
  const bool options_may_be_to_blame = !failure.options.empty() && !demands_.NamesVariant();
  if (options_may_be_to_blame && (next == ladder_->steps.end() || !next->rung.plain)) {
    select::Rung plain{rung.variant, "the same without compiler options", rung.portable, true};
    if (PlanRung(ladders_.Traits(), *problem_, plain)) ladder_->steps.insert(next, {plain});
  }

  const bool can_step_down = !output_modified && !blames_the_call;
  if (IsLastChance() || !can_step_down) {
    CollectFailures();
    throw FinalError(HeadlineOf(demands_.NamesVariant(), settings_.strict, can_step_down),
                     ladders_.Traits(), *problem_, std::move(attempts_), output_modified);
  }
  Log(LogLevel::kWarning,
      fmt::format("{} steps down from {}", Describe(*problem_), Describe(failure)));
}

void Descent::CollectFailures() {
  for (auto step = ladder_->steps.begin(); step != std::next(step_); ++step) {
    if (step->failure) attempts_.push_back(*step->failure);
  }
}

void Descent::ListLowerRungs() {
  if (ladder_->complete || demands_.NamesVariant()) return;
  std::vector<select::Rung> rungs;
  try {
    rungs = LowerRungs(ladders_.Traits(), *problem_, ladder_->steps.front().rung);
  } catch (const std::exception& error) {
    Log(LogLevel::kWarning, fmt::format("the lower rungs could not be chosen: {}", error.what()));
    rungs = {select::TopRung(ladders_.Traits(), *problem_, {"reference"}, {})};
  }
  for (select::Rung& rung : rungs) ladder_->steps.push_back({std::move(rung)});
  ladder_->complete = true;
}

}  // namespace clgemm::runtime
