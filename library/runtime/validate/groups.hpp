// Validates a call whose items differ in size.
#pragma once

#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

/// For a call with groups or row counts. Throws clgemm::Error, naming the group.
Request MakeGroupedRequest(const Call& call, const Epilogue& epilogue, MathMode mode);

}  // namespace clgemm::runtime
