// A problem in words, for logs and errors.
#pragma once

#include <string>

#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

/// "float NT 128x64x32", with whatever else decides the kernels.
std::string Describe(const Problem& problem);

}  // namespace clgemm::autogemm
