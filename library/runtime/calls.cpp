#include "library/runtime/calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "library/opencl/events.hpp"
#include "library/runtime/registry.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"
#include "library/runtime/support/recorder.hpp"
#include "library/runtime/validate/buffers.hpp"

namespace clgemm::runtime {
namespace {

// A call that has passed validation.
class CheckedCall {
 public:
  CheckedCall(cl_command_queue queue, const Call& call, const Options& options, bool enqueues)
      : queue_(queue),
        options_(options),
        settings_(CurrentSettings()),
        routed_(TargetOf(queue)),
        target_(routed_->target),
        request_(MakeRequest(call, options, settings_.math_mode)) {
    const autogemm::DeviceTraits& device = target_.Traits();
    if (!device.has_fp64 && autogemm::NeedsFp64(call.input)) {
      throw Error(kNoDoublePrecision,
                  fmt::format("type {} needs FP64, which {} ({}) does not have",
                              autogemm::NameOf(call.input), device.name, device.platform));
    }
    cl_context context = target_.Place().context;
    CheckBuffers(context, request_, !enqueues);
    if (enqueues) CheckWaitList(context, options.wait_list);
    LimitScratch(options.workspace != nullptr ? CheckWorkspace(context, options.workspace, request_)
                                              : ScratchCap(target_.Traits(), settings_));
  }

  bool HasWork() const { return !request_.empty && request_.changes_c; }

  void LimitScratch(std::int64_t bytes) {
    request_.problem.scratch_limit = std::min(bytes, target_.Traits().max_allocation_bytes);
  }

  void Enqueue() {
    Dispatch dispatch(target_, queue_, request_, options_, ScratchCap(target_.Traits(), settings_));
    std::vector<Attempt> attempts;
    if (!Walk(&dispatch, attempts)) {
      if (IsLogged(LogLevel::kWarning)) {
        Log(LogLevel::kWarning,
            fmt::format("{} runs a plan that needs no scratch, since {}",
                        Describe(request_.problem),
                        attempts.empty() ? "the rest is in use" : "the driver gave none"));
      }
      LimitScratch(0);
      Walk(&dispatch, attempts);
    }
    if (settings_.record) Record(request_.problem);
    dispatch.Finish();
  }

  // The queue and the event still honour the wait list.
  void EnqueueNothing() const {
    if (options_.event == nullptr && options_.wait_list.empty()) return;
    opencl::Event marker = opencl::EnqueueMarker(queue_, target_.ApiVersion(), options_.wait_list);
    if (options_.event != nullptr) *options_.event = marker.release();
  }

  void Prepare() const {
    std::vector<Attempt> attempts;
    if (HasWork()) Walk(nullptr, attempts);
  }

  Explanation Explain() const {
    if (HasWork()) return FindLadder()->Explain(target_, request_.problem);
    return {"", "the call leaves C as it is", {}};
  }

 private:
  std::shared_ptr<LadderWalk> FindLadder() const {
    const bool from_settings = options_.variant.empty() && settings_.variant != nullptr;
    return routed_->routes.For(target_.Device(), request_.problem,
                               from_settings ? *settings_.variant : options_.variant,
                               settings_.strict);
  }

  bool Walk(Dispatch* dispatch, std::vector<Attempt>& attempts) const {
    return FindLadder()->Run(target_, request_.problem, settings_, dispatch, attempts);
  }

  cl_command_queue queue_;
  const Options& options_;
  const Settings settings_;
  const std::shared_ptr<RoutedTarget> routed_;
  Target& target_;
  Request request_;
};

}  // namespace

void Gemm(cl_command_queue queue, const Call& call, const Options& options) {
  CheckedCall checked(queue, call, options, true);
  if (checked.HasWork()) {
    checked.Enqueue();
  } else {
    checked.EnqueueNothing();
  }
}

void Prepare(cl_command_queue queue, const Call& call, const Options& options) {
  CheckedCall(queue, call, options, false).Prepare();
}

Explanation Explain(cl_command_queue queue, const Call& call, const Options& options) {
  return CheckedCall(queue, call, options, false).Explain();
}

std::size_t WorkspaceSize(cl_command_queue queue, const Call& call, const Options& options) {
  CheckedCall checked(queue, call, options, false);
  const auto plan_within = [&](std::size_t bytes) {
    checked.LimitScratch(static_cast<std::int64_t>(bytes));
    const Explanation plan = checked.Explain();
    return std::tuple(plan.workspace_bytes, plan.launches, plan.variant);
  };
  const auto best = plan_within(INT64_MAX);
  const std::size_t used = std::get<0>(best);
  // A family may want more room than it ends up using, and choose a lesser plan without it.
  const auto suffices = [&](std::size_t bytes) {
    try {
      return plan_within(bytes) == best;
    } catch (const Error& error) {
      // A variant that was asked for by name may have no lesser plan.
      if (error.code() != kInvalidArgument && error.code() != kInvalidWorkspace) throw;
      return false;
    }
  };
  std::size_t margin = 0;
  while (used > 0 && margin < INT64_MAX / 4 && !suffices(used + margin)) {
    margin = std::max<std::size_t>(2 * margin, 4096);
  }
  return used + margin;
}

}  // namespace clgemm::runtime
