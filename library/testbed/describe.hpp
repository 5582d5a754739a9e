// Products and verdicts in one line each, for reports of failure.
#pragma once

#include <string>

#include "library/testbed/check.hpp"
#include "library/testbed/product.hpp"

namespace clgemm::testbed {

/// "half>float row TN 35x8x4096 alpha=1 beta=0 ld=4096,8,8 ...", without what is at its default.
std::string Describe(const Product& product);

/// "3 of 280 wrong (0 NaN) in rows 0-2, columns 7: (0,7) got 1.5 expected 2 +-3e-05; ...", or
/// "280 right".
std::string Describe(const Verdict& verdict);

}  // namespace clgemm::testbed
