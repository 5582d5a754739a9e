// GEMM on the host, for what cannot be passed on as it came: a block of a call, or a call through
// an interface that the BLAS underneath lacks.
#pragma once

#include "library/compat/cblas/host_blas.hpp"
#include "library/compat/cblas/host_call.hpp"

namespace clgemm::cblas {

/// By plain loops if `blas` has no function, and if the call only scales C.
void HostGemm(const HostCall& call, const HostBlas& blas);

}  // namespace clgemm::cblas
