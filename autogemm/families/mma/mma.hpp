// NVIDIA's tensor cores through mma.sync, fed by cp.async and ldmatrix: sm_80 and later.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& MmaFamily();

}  // namespace clgemm::autogemm
