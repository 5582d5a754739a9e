// The sets of routines: a right result is timed, and a nearly right one is not.
#include "bench/routines/contest.hpp"

#include <gtest/gtest.h>

#include "bench/session.hpp"

namespace clgemm::bench {
namespace {

std::vector<Workload> SmallWorkloads(std::string_view set) {
  std::vector<Workload> workloads = MakeWorkloads({.sources = {std::string(set)}});
  for (Workload& workload : workloads) {
    Call& call = workload.product.call;
    call.m = call.k = 48;
    call.n = std::min(call.n, call.m);
    testbed::MakeDense(call);
  }
  return workloads;
}

TEST(Contest, ARoutineThatLeavesOutOneElementOfAHasNoTime) {
  const Site site(opencl::ChooseDevice());
  const Contestant right = ClgemmRoutines(site.Get());
  const auto leave_out = [&](const SquareCall& call) {
    const float zero = 0;
    clEnqueueWriteBuffer(site.Get().queue, static_cast<cl_mem>(call.a), CL_TRUE, 5 * sizeof(float),
                         sizeof(float), &zero, 0, nullptr, nullptr);
    right.run(call);
  };
  const std::vector<Workload> workloads = SmallWorkloads(kRoutinesSet);
  ASSERT_EQ(workloads.size(), 5U);
  for (const Workload& workload : workloads) {
    const Result result = HoldContest(workload, {right, {kOpenBlas, right.allocate, leave_out}},
                                      site.Get().device.traits, 1e-4, 1);
    EXPECT_NE(result.Find(kClgemm), nullptr) << result.measurements[0].fault;
    EXPECT_TRUE(result.measurements[1].fault.starts_with(kWrongResultFault)) << workload.Name();
  }
}

}  // namespace
}  // namespace clgemm::bench
