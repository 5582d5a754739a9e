// Hopper's wgmma, fed by the TMA. Its build has two stages; see parts/ptx/sm90a.cl.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

const Family& HopperFamily();

}  // namespace clgemm::autogemm
