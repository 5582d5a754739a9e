// Gets the routines' own kernels as products get theirs: guarded against a compiler that crashes,
// and proved before their first use.
#pragma once

#include <string>

#include "autogemm/routines/kernels.hpp"
#include "library/runtime/session.hpp"

namespace clgemm::routines {

/// `plan` comes from `kernels`. With `is_last_chance`, it is tried whatever is remembered against
/// it. Throws what runtime::CurrentFailure turns into an Attempt.
runtime::Executable PrepareKernel(runtime::Session& session, const runtime::Settings& settings,
                                  const autogemm::RoutineKernels& kernels, autogemm::Plan plan,
                                  bool is_last_chance);

/// For the helper process. False if the job is a product's. Throws as PrepareKernel does.
bool DoRoutineJob(runtime::Kernels& source, const std::string& job);

}  // namespace clgemm::routines
