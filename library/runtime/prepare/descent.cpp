#include "library/runtime/prepare/descent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "library/runtime/prepare/crash_guard.hpp"
#include "library/runtime/prepare/kernel_limits.hpp"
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

constexpr select::Demands kInterimDemands{.interim = true};

// Estimates are rough. Even where they see no gain, a tuned kernel is taken to save this share.
constexpr double kLeastGain = 0.1;

// Looking for a ready kernel that beats the general one takes some 100 us, so a call must lose
// more.
constexpr double kLossWorthASearch = 200e-6;

// The most that a call waits for the helper to build the general kernel. Then the reference runs.
constexpr double kSecondsToAwaitInterim = 10;

const char* HeadlineOf(bool named, bool strict, bool can_step_down) {
  if (named) return "the variant that was asked for failed";
  if (!can_step_down) return "the driver refused the call";
  return strict ? "a variant failed, and strict mode forbids a step down"
                : "every variant failed on this device";
}

}  // namespace

Descent::Descent(Ladders& ladders, const autogemm::Problem& problem, const select::Demands& demands,
                 const Settings& settings, Patience patience, std::shared_ptr<Ladder> ladder)
    : ladders_(ladders),
      problem_(&problem),
      demands_(demands),
      settings_(settings),
      patience_(patience),
      ladder_(ladder ? std::move(ladder) : ladders.For(problem, demands, settings.strict)),
      step_(ladder_->steps.begin()) {}

const Executable& Descent::Prepare() {
  std::unique_lock lock(ladder_->mutex);
  for (;; ++step_) {
    if (step_->IsHeldBack() && !IsLastChance()) continue;
    if (step_->executable == nullptr || (settings_.prove && !step_->proved)) {
      lock.unlock();
      if (const Executable* interim = PrepareInterim()) return *interim;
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
    interim_.reset();
    return *(executable_ = step_->executable);
  }
}

void Descent::StepDown(const LaunchRefusal& refusal) {
  if (interim_ != nullptr) return interim_->StepDown(refusal);
  if (refusal.failure) {
    const std::scoped_lock lock(ladder_->mutex);
    GiveUp(*refusal.failure, true, refusal.output_modified);
    // Some drivers allocate a buffer only at its first launch. The rungs below may need one too.
    if (!refusal.uses_pool || !IsAllocationFailure(*refusal.failure)) {
      ++step_;
      return;
    }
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
  std::unique_lock lock(ladder_->mutex);
  ListLowerRungs();
  const Step& top = *step_;
  bool ready = true;
  for (;; ++step_) {
    if (step_->IsHeldBack() && !IsLastChance()) continue;
    if (step_->executable != nullptr) break;
    // Other processes may have built the kernels, or have failed to.
    KnownDevice& device = *ladders_.device;
    Compiler::Survey survey = device.compiler.LookUp(step_->rung.Kernels(), settings_.prove);
    ready = survey.IsSettled();
    if (!ready) survey.failure = FindBan(device.compiler, device.backlog, survey.key, settings_);
    if (!survey.failure || IsLastChance()) break;
    GiveUp(*survey.failure, false, false);
  }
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
  if (Waits() || step_->executable != nullptr) return explanation;
  lock.unlock();
  if (ready && !InterimIsFaster()) {
    CurrentOrder()->settled = true;
  } else {
    explanation.interim = Interim().Explain().variant;
  }
  return explanation;
}

// Such a rung is tried whatever is remembered against it.
bool Descent::IsLastChance() const {
  return settings_.strict || demands_.NamesVariant() || step_->rung.IsReference();
}

bool Descent::Waits() const {
  return patience_ == Patience::kWait || settings_.wait || settings_.strict ||
         demands_.NamesVariant();
}

std::shared_ptr<Order> Descent::CurrentOrder() {
  std::unique_lock lock(ladder_->mutex);
  if (step_->order != nullptr) return step_->order;
  lock.unlock();
  auto order = ladders_.device->backlog.OrderFor(*problem_, step_->rung, settings_.prove);
  lock.lock();
  return step_->order = std::move(order);
}

Descent& Descent::Interim() {
  if (interim_ != nullptr) return *interim_;
  const std::scoped_lock lock(ladder_->mutex);
  if (ladder_->interim == nullptr) {
    ladder_->interim = std::make_shared<Ladder>(
        select::TopRung(ladders_.Traits(), *problem_, kInterimDemands, {}));
  }
  interim_ = std::make_unique<Descent>(ladders_, *problem_, kInterimDemands, settings_,
                                       Patience::kWait, ladder_->interim);
  return *interim_;
}

// A rung below the top may well be slower than the general kernel, which then stays.
bool Descent::InterimIsFaster() {
  return step_ != ladder_->steps.begin() && Interim().ExpectedSeconds() < step_->rung.seconds;
}

void Descent::SeekBetterInterim() {
  const double seconds = Interim().ExpectedSeconds();
  if (seconds - step_->rung.seconds < kLossWorthASearch) return;
  const int arrivals = ladders_.device->backlog.arrivals;
  std::unique_lock lock(ladder_->mutex);
  if (std::exchange(ladder_->arrivals_seen, arrivals) == arrivals) return;
  lock.unlock();
  if (auto rung = ladders_.FindReadyRunnerUp(*problem_, demands_, seconds, settings_.prove)) {
    lock.lock();
    ladder_->interim = std::make_shared<Ladder>(*std::move(rung));
    interim_.reset();
  }
}

// Null if the call should get its own rung's kernels now.
const Executable* Descent::PrepareInterim() {
  if (Waits() || step_->rung.planning_failure) return nullptr;
  const std::shared_ptr<Order> order = CurrentOrder();
  if (step_ != ladder_->steps.begin() || !order->settled) {
    try {
      SeekBetterInterim();
      const double own = step_->rung.seconds;
      const double loss = std::max(Interim().ExpectedSeconds() - own, kLeastGain * own);
      if (InterimIsFaster() || !ladders_.device->backlog.ChargeLoss(order, loss, settings_)) {
        return &interim_->Prepare();
      }
    } catch (const Error& error) {
      Log(LogLevel::kInfo, fmt::format("no interim kernel runs: {}", error.what()));
    }
  }
  return nullptr;
}

double Descent::ExpectedSeconds() {
  const std::scoped_lock lock(ladder_->mutex);
  while (step_->IsHeldBack() && !IsLastChance()) ++step_;
  return step_->rung.seconds;
}

std::shared_ptr<const Executable> Descent::Build() {
  const select::Rung& rung = step_->rung;
  if (rung.planning_failure) std::rethrow_exception(rung.planning_failure);
  const PastFailures past = IsLastChance() ? PastFailures::kRetry : PastFailures::kBelieve;
  const std::shared_ptr<Order> order = CurrentOrder();
  KnownDevice& device = *ladders_.device;
  const double longest_wait = demands_.interim ? kSecondsToAwaitInterim : LongestWait(settings_);
  const std::shared_ptr<void> guard =
      IsLastChance()
          ? nullptr
          : GuardAgainstCrashes(device.compiler, device.backlog, order, longest_wait, settings_);
  // Only for general kernels, of which there are few: each context takes much of a GPU's memory.
  ProofContext context(ladders_.kernels.Place().device,
                       /*early=*/demands_.interim && settings_.prove && !order->settled);
  const KernelList kernels = ladders_.kernels.For(rung.plans, past);
  // A kernel that spills is only slow, so it costs one rung and never the whole ladder.
  const bool minds_spills = step_ == ladder_->steps.begin() && !demands_.interim && !IsLastChance();
  CheckKernelLimits(ladders_.kernels, rung, kernels, minds_spills);
  if (settings_.prove) Prove(ladders_.kernels, rung, kernels, past, std::move(context));
  order->loaded = true;
  if (!order->settled.exchange(true)) ++device.backlog.arrivals;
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
  if (step_->order != nullptr && !at_launch && IsLasting(failure)) step_->order->failed = true;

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
  if (ladder_->complete) return;
  std::vector<select::Rung> rungs;
  try {
    rungs = LowerRungs(ladders_.Traits(), *problem_, demands_, ladder_->steps.front().rung);
  } catch (const std::exception& error) {
    Log(LogLevel::kWarning, fmt::format("the lower rungs could not be chosen: {}", error.what()));
    rungs = {select::TopRung(ladders_.Traits(), *problem_, {"reference"}, {})};
  }
  for (select::Rung& rung : rungs) ladder_->steps.push_back({std::move(rung)});
  ladder_->complete = true;
}

}  // namespace clgemm::runtime
