// What a GPU's driver says of kernels that it has built.
#pragma once

#include "library/runtime/prepare/kernels.hpp"
#include "library/select/ladder.hpp"

namespace clgemm::runtime {

/// Throws clgemm::Error if a kernel cannot have its work-group or, with `minds_spills`, if much of
/// its tile is not in registers. Two kinds of device are not asked: NVIDIA's driver reports 256
/// work-items for kernels that run with more, and on a CPU private memory is the stack.
void CheckKernelLimits(Kernels& source, const select::Rung& rung, const KernelList& kernels,
                       bool minds_spills);

}  // namespace clgemm::runtime
