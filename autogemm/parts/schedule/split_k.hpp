// Split-K as a transform of a plan: a product kernel writes each slice's sums to scratch, and a
// second launch adds them in a fixed order, so that the same plan always gives the same bits.
#pragma once

#include "autogemm/model/device_traits.hpp"
#include "autogemm/model/plan.hpp"

namespace clgemm::autogemm {

/// Scratch that the partial sums of `shape` take.
std::int64_t PartialSumBytes(const Problem& problem, const Shape& shape, std::int64_t slices);

/// The problem that the product kernel solves instead: no epilogue, and a C of accumulators in
/// scratch, whose item `item * slices + slice` takes that slice. Not for listed batches.
Problem RedirectToPartialSums(const Problem& problem, std::int64_t slices, Plan& plan);

/// The plan's last launch: adds the slices in `partial_sums` and finishes `problem`'s C.
/// `deciding_slices` is the count for Problem::DecidingShape().
Launch ReducePartialSums(const DeviceTraits& device, const Problem& problem,
                         const Operand& partial_sums, std::int64_t slices,
                         std::int64_t deciding_slices);

}  // namespace clgemm::autogemm
