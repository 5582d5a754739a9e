#include "library/runtime/prepare/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "autogemm/families/planning.hpp"
#include "autogemm/families/registry.hpp"
#include "library/runtime/choice.hpp"
#include "library/runtime/prepare/proof.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Plan;
using autogemm::Problem;

bool IsReference(const Rung& rung) {
  return rung.variant.family->GetTier() == autogemm::Tier::kReference;
}

// Returns the options that remain.
std::string SettleOptions(std::vector<Plan>& plans, bool plain) {
  std::string options;
  for (Plan& plan : plans) {
    for (autogemm::Launch& launch : plan.launches) {
      if (plain) launch.kernel.options.clear();
      if (options.empty()) options = launch.kernel.options;
    }
  }
  return options;
}

std::vector<Problem> OneOfEachShape(const std::vector<Problem>& blocks) {
  std::vector<Problem> distinct;
  for (const Problem& block : blocks) {
    if (std::ranges::count(distinct, block.shape, &Problem::shape) == 0) distinct.push_back(block);
  }
  return distinct;
}

// Drivers also say CL_OUT_OF_RESOURCES of a kernel that will never run. The next call tries again,
// but if that keeps failing, calls must not each pay for a build or a proof.
std::chrono::milliseconds PauseAfterShortages(int count) {
  constexpr int kMostDoublings = 10;
  return std::chrono::milliseconds(count < 3 ? 0 : 50 << std::min(count - 3, kMostDoublings));
}

const char* HeadlineOf(bool pinned, bool strict, bool can_step_down) {
  if (pinned) return "the variant that was asked for failed";
  if (!can_step_down) return "the driver refused the call";
  return strict ? "a variant failed, and strict mode forbids a step down"
                : "every variant failed on this device";
}

}  // namespace

LadderWalk::Step::Step(Rung its_rung, bool without_options)
    : rung(std::move(its_rung)), plain(without_options) {}

LadderWalk::LadderWalk(Rung first, bool pinned) : pinned_(pinned), complete_(pinned) {
  steps_.emplace_back(std::move(first));
}

bool LadderWalk::Run(Target& target, const Problem& problem, const Settings& settings,
                     Dispatch* dispatch, std::vector<Attempt>& attempts) {
  const std::scoped_lock lock(mutex_);
  for (auto step = steps_.begin();; ++step) {
    const bool is_last = pinned_ || settings.strict || IsReference(step->rung);
    if (step->IsHeldBack() && !is_last) continue;
    const Executable* executable = nullptr;
    try {
      executable = Prepare(target, *step, problem, settings.prove,
                           is_last ? PastFailures::kRetry : PastFailures::kBelieve);
      if (dispatch != nullptr && !dispatch->Enqueue(*executable)) return false;
      step->failure.reset();
      step->shortages = 0;
      return true;
    } catch (const std::exception&) {
      NoteFailure(*step, executable != nullptr);
    }

    const Attempt& failure = *step->failure;
    const bool enqueued = executable != nullptr && dispatch != nullptr;
    const bool modified = enqueued && dispatch->OutputModified();
    const bool can_step_down = !modified && !(enqueued && BlamesTheCall(failure));
    if (is_last || !can_step_down) {
      CollectFailures(step, attempts);
      AddStepsBelow(step, target, problem);
      throw FinalError(HeadlineOf(pinned_, settings.strict, can_step_down), target.Traits(),
                       problem, std::move(attempts), modified);
    }
    Log(LogLevel::kWarning,
        fmt::format("{} steps down from {}", Describe(problem), Describe(failure)));
    AddStepsBelow(step, target, problem);
    // Some drivers allocate a buffer only at its first launch. The rungs below may need one too.
    if (enqueued && dispatch->UsesPool(*executable) && IsAllocationFailure(failure)) {
      CollectFailures(step, attempts);
      return false;
    }
  }
}

const Executable* LadderWalk::Prepare(Target& target, Step& step, const Problem& problem,
                                      bool prove, PastFailures past) {
  const bool needs_proof = prove && !step.proved;
  if (step.executable && !needs_proof) return &*step.executable;

  const autogemm::Variant& variant = step.rung.variant;
  const auto build = [&](std::vector<Plan> plans) {
    step.options = SettleOptions(plans, step.plain);
    return target.Build(std::move(plans), past);
  };
  std::vector<Problem> blocks;
  Executable executable = build(autogemm::PlanInBlocks(target.Traits(), problem, variant, &blocks));
  if (executable.plans.empty()) {
    throw Error(kInvalidWorkspace,
                fmt::format("it needs more than {} bytes of scratch", problem.scratch_limit));
  }
  if (needs_proof) {
    // A block may get other kernels than the whole would, and those at the edges others again.
    for (const Problem& block : OneOfEachShape(blocks)) {
      const Problem small = autogemm::ProofProblem(block, variant);
      Prove(target, variant, small, build({variant.MakePlan(target.Traits(), small)}), past);
    }
    step.proved = true;
  }
  return &step.executable.emplace(std::move(executable));
}

void LadderWalk::NoteFailure(Step& step, bool was_prepared) {
  Attempt failure = CurrentFailure();
  failure.variant = ToString(step.rung.variant);
  if (failure.source_path.empty() && failure.options.empty()) failure.options = step.options;
  step.retry_at = Clock::now();
  if (!IsLasting(failure)) {
    if (!was_prepared) step.retry_at += PauseAfterShortages(++step.shortages);
  } else if (!was_prepared || !BlamesTheCall(failure)) {
    step.retry_at += cache::kRefusalLifetime;
  }
  step.failure = std::move(failure);
}

void LadderWalk::AddStepsBelow(StepIterator step, const Target& target, const Problem& problem) {
  if (pinned_) return;
  if (!complete_) AddLowerRungs(target, problem);
  const auto next = std::next(step);
  const bool options_may_be_to_blame = step->failure && !step->failure->options.empty();
  if (options_may_be_to_blame && (next == steps_.end() || !next->plain)) {
    steps_.emplace(next, Rung{step->rung.variant, "the same without compiler options"}, true);
  }
}

void LadderWalk::AddLowerRungs(const Target& target, const Problem& problem) {
  const Rung& first = steps_.front().rung;
  std::vector<Rung> rungs;
  try {
    rungs = select::LowerRungs(target.Traits(), problem, first.variant);
  } catch (const std::exception& error) {
    Log(LogLevel::kWarning, fmt::format("the lower rungs could not be chosen: {}", error.what()));
    rungs = {{autogemm::ReferenceVariant(), "the last resort"}};
  }
  for (Rung& rung : rungs) {
    if (FitsScratch(target.Traits(), problem, rung.variant)) steps_.emplace_back(std::move(rung));
  }
  complete_ = true;
}

void LadderWalk::CollectFailures(StepIterator last, std::vector<Attempt>& attempts) {
  for (auto step = steps_.begin(); step != std::next(last); ++step) {
    if (step->failure) attempts.push_back(*step->failure);
  }
}

Explanation LadderWalk::Explain(const Target& target, const Problem& problem) {
  const std::scoped_lock lock(mutex_);
  if (!complete_) AddLowerRungs(target, problem);
  const auto chosen =
      std::find_if_not(steps_.begin(), std::prev(steps_.end()), std::mem_fn(&Step::IsHeldBack));
  Explanation explanation;
  explanation.variant = ToString(chosen->rung.variant);
  explanation.reason = chosen->rung.reason;
  if (const Step& first = steps_.front(); chosen != steps_.begin() && first.failure) {
    explanation.reason +=
        fmt::format(", after {} failed: {}", first.failure->variant, first.failure->reason);
  }
  for (auto step = chosen; step != steps_.end(); ++step) {
    if (step == chosen || !step->plain) explanation.ladder.push_back(ToString(step->rung.variant));
  }
  for (const Plan& plan : autogemm::PlanInBlocks(target.Traits(), problem, chosen->rung.variant)) {
    explanation.launches += plan.launches.size();
    explanation.workspace_bytes =
        std::max(explanation.workspace_bytes, static_cast<std::size_t>(plan.scratch_bytes));
  }
  return explanation;
}

}  // namespace clgemm::runtime
