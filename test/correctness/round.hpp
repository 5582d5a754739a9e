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

}  // namespace clgemm::test
