// Decoding as a transform of a plan: a launch copies an input into scratch in a type that every
// family takes. It is how mixed inputs and FP8 reach the kernels that cannot read them as stored.
#pragma once

#include <optional>
#include <string>

#include "autogemm/model/device_traits.hpp"
#include "autogemm/model/plan.hpp"

namespace clgemm::autogemm {

/// Why the inputs cannot be decoded; empty if they can.
std::optional<std::string> WhyNotDecoded(const Problem& problem);

/// The problem that is left once the inputs lie decoded in scratch, from byte `start` on. Its
/// scratch limit is what they leave.
Problem AsDecoded(const Problem& problem, std::int64_t start = 0);

/// Scratch that the decoded inputs take for `shape`.
std::int64_t DecodedBytes(const Problem& problem, const Shape& shape);

double DecodeSeconds(const DeviceTraits& device, const Problem& problem);

/// Puts the decoding before a plan for AsDecoded(problem, plan.scratch_bytes).
void PrependDecoding(const DeviceTraits& device, const Problem& problem, Plan& plan);

}  // namespace clgemm::autogemm
