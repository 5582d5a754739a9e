// clgemm's routines, on buffers of the device.
#include "bench/routines/contestant.hpp"
#include "clgemm/routines.hpp"

namespace clgemm::bench {
namespace {

RoutineCall ToRoutineCall(const SquareCall& square) {
  constexpr Routine kRoutines[] = {Routine::kGemv, Routine::kSyrk, Routine::kSymm, Routine::kTrmm,
                                   Routine::kTrsm};
  const std::size_t n = square.n;
  auto* const b = static_cast<cl_mem>(square.b);
  auto* const c = static_cast<cl_mem>(square.c);
  return {.routine = kRoutines[static_cast<int>(square.routine) - 1],
          .type = square.type,
          .triangle = Triangle::kLower,
          .m = n,
          .n = n,
          .k = n,
          .a = {static_cast<cl_mem>(square.a), n, square.a_offset},
          .b = {square.routine >= BlasRoutine::kTrmm ? c : b, n},
          .c = {c, n},
          .x = {b},
          .y = {c}};
}

}  // namespace

Contestant ClgemmRoutines(const OpenClSite& site) {
  return {kClgemm, OpenClMemory(site.queue), [queue = site.queue](const SquareCall& call) {
            Run(queue, ToRoutineCall(call));
            opencl::Check(clFinish(queue), "clFinish");
          }};
}

}  // namespace clgemm::bench
