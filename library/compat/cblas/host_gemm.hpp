// GEMM on the host: by the BLAS underneath this library, or else by plain loops.
#pragma once

#include "library/compat/cblas/host_call.hpp"

namespace clgemm::cblas {

bool HasHostBlas(DataType type);

void HostGemm(const HostCall& call);

}  // namespace clgemm::cblas
