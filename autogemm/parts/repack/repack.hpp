// Repacking as a transform of a plan: one launch copies A, B or both into aligned scratch, turning
// them or splitting them into planes on the way.
#pragma once

#include <array>

#include "autogemm/model/plan.hpp"

namespace clgemm::autogemm {

/// What the repacking kernel asks of a device.
inline constexpr int kRepackThreads = 256;
inline constexpr int kRepackLocalBytes = 17 * 1024;

struct Repacking {
  struct Input {
    bool copied = false;
    bool k_major = false;  ///< Of the copy.
  };
  std::array<Input, 2> inputs{};
  bool into_planes = false;  ///< Those of the problem's math mode. Both inputs are copied.

  const Input& Of(Side side) const { return inputs.at(static_cast<std::size_t>(side)); }
  Input& Of(Side side) { return inputs.at(static_cast<std::size_t>(side)); }
  bool Any() const { return inputs[0].copied || inputs[1].copied; }
};

/// Scratch that the copies for `shape` take.
std::int64_t RepackedBytes(const Problem& problem, const Shape& shape, const Repacking& repacking);

/// Adds the launch, and returns the problem with its inputs in scratch. Planes lie Operand::stride
/// apart, and an item's planes follow each other. Not for listed batches.
Problem Repack(const Problem& problem, const Repacking& repacking, Plan& plan);

}  // namespace clgemm::autogemm
