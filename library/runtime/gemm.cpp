#include "library/runtime/gemm.hpp"

#include "library/runtime/launch/svm.hpp"
#include "library/runtime/prepare/descent.hpp"
#include "library/runtime/session.hpp"
#include "library/runtime/support/recorder.hpp"
#include "library/runtime/validate/validate.hpp"

namespace clgemm::runtime {
namespace {

// A call that has passed validation, with all that it needs to go on.
struct ValidCall {
  ValidCall(cl_command_queue queue, const Call& call, const Options& options, Purpose purpose)
      : settings(CurrentSettings()),
        session(SessionOf(queue)),
        request(
            Validate(session->place.context, session->Traits(), call, options, settings, purpose)),
        demands{options.variant.empty() ? settings.variant : options.variant} {
    if (request.uses_svm) RequireSvm(session->place.device, session->Traits());
  }

  bool HasWork() const { return !request.empty && request.changes_c; }
  Descent Descend(Patience patience) const {
    return {session->ladders, request.problem, demands, settings, patience};
  }

  const Settings& settings;
  const std::shared_ptr<Session> session;
  Request request;
  select::Demands demands;
};

// A workspace is how a caller gets the same bits from every call.
Patience PatienceOf(const Options& options) {
  return options.workspace != nullptr ? Patience::kWait : Patience::kTakeInterim;
}

}  // namespace

void Gemm(cl_command_queue queue, const Call& call, const Options& options) {
  ValidCall valid(queue, call, options, Purpose::kEnqueue);
  Submission submission(valid.session->resources, queue, options,
                        ScratchCap(valid.session->Traits(), valid.settings));
  if (valid.HasWork()) {
    Descent descent = valid.Descend(PatienceOf(options));
    submission.Bind(valid.request);
    while (const auto refusal = submission.TryEnqueue(descent.Prepare()))
      descent.StepDown(*refusal);
    if (valid.settings.record) Record(valid.request.problem, valid.request.reads_c);
  }
  submission.Finish();
}

void Prepare(cl_command_queue queue, const Call& call, const Options& options) {
  const ValidCall valid(queue, call, options, Purpose::kPlan);
  if (valid.HasWork()) valid.Descend(Patience::kWait).Prepare();
}

Explanation Explain(cl_command_queue queue, const Call& call, const Options& options) {
  const ValidCall valid(queue, call, options, Purpose::kPlan);
  return valid.HasWork() ? valid.Descend(PatienceOf(options)).Explain()
                         : Explanation{"", "the call leaves C as it is", {}};
}

std::size_t WorkspaceSize(cl_command_queue queue, const Call& call, const Options& options) {
  ValidCall valid(queue, call, options, Purpose::kPlan);
  valid.request.problem.scratch_limit = valid.session->Traits().max_allocation_bytes;
  return valid.HasWork() ? valid.Descend(Patience::kWait).Explain().workspace_bytes : 0;
}

}  // namespace clgemm::runtime
