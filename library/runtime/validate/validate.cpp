#include "library/runtime/validate/validate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "library/runtime/validate/buffers.hpp"

namespace clgemm::runtime {

Request Validate(cl_context context, const autogemm::DeviceTraits& device, const Call& call,
                 const Options& options, const Settings& settings, Purpose purpose) {
  Request request = MakeRequest(call, options, settings.math_mode);
  if (!device.has_fp64 && autogemm::NeedsFp64(call.input)) {
    throw Error(kNoDoublePrecision,
                fmt::format("type {} needs FP64, which {} ({}) does not have",
                            autogemm::NameOf(call.input), device.name, device.platform));
  }
  CheckBuffers(context, request, purpose == Purpose::kPlan);
  if (purpose == Purpose::kEnqueue) CheckWaitList(context, options.wait_list);
  request.problem.scratch_limit =
      std::min(options.workspace != nullptr ? CheckWorkspace(context, options.workspace, request)
                                            : ScratchCap(device, settings),
               device.max_allocation_bytes);
  return request;
}

}  // namespace clgemm::runtime
