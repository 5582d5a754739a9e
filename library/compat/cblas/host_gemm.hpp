// GEMM on the host: by the BLAS underneath this library, or else by plain loops.
#pragma once

#include <string>

#include "library/compat/cblas/host_call.hpp"

namespace clgemm::cblas {

/// Null if the BLAS underneath lacks it.
void* FindHostFunction(const std::string& name);

bool HasHostBlas(DataType type);

void HostGemm(const HostCall& call);

}  // namespace clgemm::cblas
