// The main family for CPUs: cache blocks, packed panels and a micro-kernel of vector registers.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& PackedFamily();

}  // namespace clgemm::autogemm
