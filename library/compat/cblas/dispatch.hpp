// Decides where each call runs, and sees it through when the device fails.
#pragma once

#include <functional>
#include <span>

#include "library/compat/cblas/arguments.hpp"
#include "library/compat/cblas/host_blas.hpp"

namespace clgemm::cblas {

/// Makes the very same call in the BLAS underneath; empty if that lacks the function.
using PassOn = std::function<void()>;

/// Returns when the result is complete. Thread-safe; calls take turns on the device. Whatever the
/// device does not get is passed on unchanged, so that bad arguments and a library's extensions
/// mean what they always did. BLAS cannot report a failure, so one that leaves no way to the result
/// ends the program with a message.
void Serve(const Function& function, std::span<const Word> arguments, const HostBlas& blas,
           const PassOn& pass_on);

}  // namespace clgemm::cblas
