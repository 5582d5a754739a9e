// Catches miscompiled kernels before they touch the caller's data.
#pragma once

#include "library/runtime/prepare/kernels.hpp"
#include "library/select/ladder.hpp"

namespace clgemm::runtime {

/// Returns if the rung's kernels, `built`, give the known answers to its small problems. They run
/// on a queue of their own and, since a faulting kernel poisons its context, in a private context
/// where the driver gives one. The verdict is kept for as long as the binaries and the driver stay
/// the same. Throws clgemm::Error: kWrongResult, or the driver's code if the proof could not run.
void Prove(Kernels& kernels, const select::Rung& rung, const KernelList& built, PastFailures past);

}  // namespace clgemm::runtime
