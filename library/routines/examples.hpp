// Small problems with known answers, which between them reach each branch of a routine's kernel.
#pragma once

#include <string_view>
#include <vector>

#include "autogemm/routines/kernels.hpp"
#include "library/runtime/prepare/proof.hpp"

namespace clgemm::routines {

/// `entry` is the name of one of the three kernels' functions.
std::vector<runtime::Example> ExamplesFor(const autogemm::RoutineKernels& kernels,
                                          std::string_view entry);

}  // namespace clgemm::routines
