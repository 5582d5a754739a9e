// For CPUs, when C has few rows or few columns: the large input is read once, where it lies.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& StreamedFamily();

}  // namespace clgemm::autogemm
