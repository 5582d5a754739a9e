// Writes the tensor-core instructions as OpenCL C functions, whose lists of operands no macro can
// spell. Both are a KernelTemplate::generate, and read INPUT_TYPE.
#pragma once

#include <string>

#include "autogemm/model/kernel_spec.hpp"

namespace clgemm::autogemm {

/// Mma(sums, a, b): one mma.sync of MMA_M rows and depth MMA_K, on registers in the instruction's
/// order.
std::string EmitMma(const KernelSpec& spec);

/// StartTileProduct(sums, b, a, accumulate): one wgmma for 64 columns and TILE_M rows of C.
/// StartStripProduct: the same for 64 rows.
/// HoldSums(sums): keeps the compiler from moving uses of the sums across this point.
/// HoldTerms(terms): for FP8, the same for the sums of one wgmma.
std::string EmitWgmma(const KernelSpec& spec);

}  // namespace clgemm::autogemm
