#include "library/runtime/validate/validate.hpp"

#include <algorithm>

#include "library/runtime/validate/buffers.hpp"
#include "library/runtime/validate/checks.hpp"

namespace clgemm::runtime {

Request Validate(cl_context context, const autogemm::DeviceTraits& device, const Call& call,
                 const Options& options, const Settings& settings, Purpose purpose) {
  Request request = MakeRequest(call, options, settings.math_mode);
  CheckPrecision(device, call.input);
  CheckBuffers(context, request, purpose == Purpose::kPlan);
  if (purpose == Purpose::kEnqueue) CheckWaitList(context, options.wait_list);
  request.problem.scratch_limit =
      std::min(options.workspace != nullptr ? CheckWorkspace(context, options.workspace, request)
                                            : ScratchCap(device, settings),
               device.max_allocation_bytes);
  return request;
}

}  // namespace clgemm::runtime
