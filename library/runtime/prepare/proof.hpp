// Catches miscompiled kernels before they touch the caller's data.
#pragma once

#include "autogemm/families/variant.hpp"
#include "library/runtime/target.hpp"

namespace clgemm::runtime {

/// Returns if `executable`, the variant's plans for the small `problem`, gives a known answer. It
/// runs on a queue of its own and, since a faulting kernel poisons its context, in a private
/// context where the driver gives one. The verdict is kept for as long as the binaries and the
/// driver stay the same. Throws clgemm::Error: kWrongResult, or the driver's code if the proof
/// could not run.
void Prove(Target& target, const autogemm::Variant& variant, const autogemm::Problem& problem,
           const Executable& executable, PastFailures past);

}  // namespace clgemm::runtime
