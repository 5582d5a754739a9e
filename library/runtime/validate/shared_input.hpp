// Makes one product of a batch that multiplies one weight by many inputs.
#pragma once

#include "autogemm/model/problem.hpp"

namespace clgemm::runtime {

/// If the items of a strided batch share A or B, and all else lies as the parts of one operand
/// would, the problem becomes that of those operands. It reads and writes the same elements.
void JoinItemsThatShareAnInput(autogemm::Problem& problem);

}  // namespace clgemm::runtime
