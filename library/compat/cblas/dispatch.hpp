// Decides where each call runs, and sees it through when the device fails.
#pragma once

#include "library/compat/cblas/host_call.hpp"

namespace clgemm::cblas {

/// Returns when C holds the result. Thread-safe; calls take turns on the device. BLAS cannot report
/// a failure, so one that leaves no way to the result ends the program with a message.
void Dispatch(const HostCall& call) noexcept;

}  // namespace clgemm::cblas
