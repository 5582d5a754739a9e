// The ladder's last rung: one work-item for each element of C, in scalar OpenCL C 1.1.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

/// Past this many elements of C, each work-item computes several.
inline constexpr std::int64_t kMaxReferenceWorkItems = std::int64_t{1} << 24;

const Family& ReferenceFamily();

}  // namespace clgemm::autogemm
