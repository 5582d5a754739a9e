// Planning that is the same for every family: cutting a product to fit, and posing a proof.
#pragma once

#include <vector>

#include "autogemm/families/variant.hpp"

namespace clgemm::autogemm {

/// Plans that together compute the problem, each within Problem::scratch_limit and the device's
/// limits on the size and time of a launch: one if it fits, else one for each block of C. They run
/// in order and reuse the same scratch. Empty if the variant cannot keep to the limit with blocks
/// of a useful size. `blocks`, if given, gets each plan's problem.
std::vector<Plan> PlanInBlocks(const DeviceTraits& device, const Problem& problem,
                               const Variant& variant, std::vector<Problem>* blocks = nullptr);

/// A small problem for which the variant plans the same kernels as for `problem`, and which covers
/// whole tiles, edges and the wrap-around of its pipeline. It has at most two items; if it is
/// listed, item i lies at i times each operand's stride.
Problem ProofProblem(const Problem& problem, const Variant& variant);

/// The problems that prove the variant's kernels for `problem`. For most that is ProofProblem. A
/// general kernel gets a few that depend only on the types, so one verdict serves all of its uses.
std::vector<Problem> ProofProblems(const DeviceTraits& device, const Problem& problem,
                                   const Variant& variant);

}  // namespace clgemm::autogemm
