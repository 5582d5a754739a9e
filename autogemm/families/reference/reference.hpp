// The ladder's last rung: one work-item for each element of C, in scalar OpenCL C 1.1.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& ReferenceFamily();

}  // namespace clgemm::autogemm
