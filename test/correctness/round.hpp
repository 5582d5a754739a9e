// One round of the random suite: a sampled configuration, and problems that reuse its kernels,
// since compiling a kernel costs far more than checking a result.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "library/testbed/product.hpp"
#include "test/correctness/subject.hpp"

namespace clgemm::test {

struct Trial {
  testbed::Product product;
  std::string variant;  ///< As Options::variant.
  std::uint64_t data_seed = 0;
};

/// Depends only on its arguments, the Settings and the device. Empty if the family refused every
/// problem that was drawn.
std::vector<Trial> DrawRound(const Subject& subject, std::uint64_t round);

/// Problems of one tile and a deep k that the family does split, with epilogues and in both
/// layouts. Random rounds seldom get there on a device with few compute units. Empty if it splits
/// none.
std::vector<Trial> DrawSplitKRound(const Subject& subject);

}  // namespace clgemm::test
