// From a caller's arguments to a Request: a canonical problem, and the buffers and scalars for it.
#pragma once

#include "library/runtime/support/settings.hpp"
#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

/// A call that only plans may leave its buffers null, and its wait list is ignored.
enum class Purpose { kEnqueue, kPlan };

/// Throws clgemm::Error, naming the caller's argument and the numbers.
Request Validate(cl_context context, const autogemm::DeviceTraits& device, const Call& call,
                 const Options& options, const Settings& settings, Purpose purpose);

}  // namespace clgemm::runtime
