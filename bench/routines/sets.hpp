// The sets of BLAS routines on square matrices. A workload's section names its routine, and its
// product is the one that checks the result.
#pragma once

#include <optional>
#include <vector>

#include "bench/workload.hpp"

namespace clgemm::bench {

inline constexpr std::string_view kRoutinesSet = "routines";
/// GEMM from pageable host memory, through the BLAS front.
inline constexpr std::string_view kHostSet = "host";

enum class BlasRoutine { kGemm, kGemv, kSyrk, kSymm, kTrmm, kTrsm };

/// Empty for a workload of any other set.
std::optional<BlasRoutine> RoutineOf(const Workload& workload);

/// Half of the product's arithmetic for a routine that skips a triangle, else all.
double ShareOfFlops(const Workload& workload);

/// Throws std::invalid_argument unless the selection has float or double.
void AddRoutineSet(std::string_view set, const Selection& selection,
                   std::vector<Workload>& workloads);

}  // namespace clgemm::bench
