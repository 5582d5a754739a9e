// Register tiles fed through double-buffered local memory, for GPUs of any vendor.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& TiledFamily();

}  // namespace clgemm::autogemm
