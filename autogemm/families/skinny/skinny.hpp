// For one to a few rows or columns, where memory sets the speed: streams the large input through
// registers, without local memory or barriers in the main loop.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& SkinnyFamily();

}  // namespace clgemm::autogemm
