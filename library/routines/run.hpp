// The way into the routines.
#pragma once

#include "clgemm/routines.hpp"

namespace clgemm::routines {

/// As clgemm::Run, but any exception may leave it.
void Run(cl_command_queue queue, const RoutineCall& call, const Options& options);

}  // namespace clgemm::routines
