#include "bench/routines/sets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace clgemm::bench {
namespace {

// In the order of BlasRoutine.
constexpr auto kRoutineNames =
    std::to_array<std::string_view>({"GEMM", "GEMV", "SYRK", "SYMM", "TRMM", "TRSM"});

Workload SquareWorkload(std::string_view set, BlasRoutine routine, DataType type, std::size_t n) {
  Call call{.input = type,
            .output = type,
            .layout = Layout::kColumnMajor,
            .transpose_b = routine == BlasRoutine::kSyrk ? Transpose::kYes : Transpose::kNo,
            .m = n,
            .n = routine == BlasRoutine::kGemv ? 1 : n,
            .k = n};
  testbed::MakeDense(call);
  return {std::string(set), std::string(kRoutineNames[static_cast<std::size_t>(routine)]), {call}};
}

}  // namespace

std::optional<BlasRoutine> RoutineOf(const Workload& workload) {
  if (workload.set != kRoutinesSet && workload.set != kHostSet) return std::nullopt;
  return static_cast<BlasRoutine>(std::ranges::find(kRoutineNames, workload.section) -
                                  kRoutineNames.begin());
}

double ShareOfFlops(const Workload& workload) {
  using enum BlasRoutine;
  const std::optional<BlasRoutine> routine = RoutineOf(workload);
  return routine == kSyrk || routine == kTrmm || routine == kTrsm ? 0.5 : 1;
}

void AddRoutineSet(std::string_view set, const Selection& selection,
                   std::vector<Workload>& workloads) {
  using enum BlasRoutine;
  using Orders = std::vector<std::size_t>;
  const std::size_t before = workloads.size();
  for (const auto [types, output] : selection.types) {
    const DataType type = output;
    if (types != type || (type != DataType::kFloat && type != DataType::kDouble)) continue;
    if (set == kHostSet) {
      workloads.push_back(SquareWorkload(set, kGemm, type, selection.on_gpu ? 8192 : 1536));
      continue;
    }
    for (const std::size_t n : selection.on_gpu ? Orders{1024, 4096} : Orders{1536}) {
      for (const BlasRoutine routine : {kGemv, kSyrk, kSymm, kTrmm, kTrsm}) {
        workloads.push_back(SquareWorkload(set, routine, type, n));
      }
    }
  }
  if (workloads.size() == before) {
    throw std::invalid_argument(fmt::format("the set {} needs the type float or double", set));
  }
}

}  // namespace clgemm::bench
