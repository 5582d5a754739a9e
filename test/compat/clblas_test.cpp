// libclBLAS through its header: results, queue arrays, wait lists and clBLAS's status codes.
#include <clBLAS.h>
#include <gtest/gtest.h>

#include <array>
#include <tuple>
#include <vector>

#include "clgemm/clgemm.h"
#include "test/compat/staged_product.hpp"
#include "test/routines/trial.hpp"

#ifndef _WIN32
extern "C" int clblasInitialized;
#endif

namespace clgemm::test {
namespace {

struct Queueing {
  std::vector<cl_command_queue> queues = {SharedDevice().queue.get()};
  std::vector<cl_event> wait_list{};
  cl_event* events = nullptr;
};

template <typename Function, typename Scalar>
clblasStatus Invoke(Function function, const Call& call, Scalar alpha, Scalar beta,
                    Queueing how = {}) {
  return function(clblasRowMajor, clblasConjTrans, clblasNoTrans, call.m, call.n, call.k, alpha,
                  call.a.buffer, call.a.offset, call.a.ld, call.b.buffer, call.b.offset, call.b.ld,
                  beta, call.c.buffer, call.c.offset, call.c.ld,
                  static_cast<cl_uint>(how.queues.size()), how.queues.data(),
                  static_cast<cl_uint>(how.wait_list.size()), how.wait_list.data(), how.events);
}

clblasStatus Sgemm(const Call& call, const Queueing& how = {}) {
  return Invoke(clblasSgemm, call, 1.5F, -0.75F, how);
}

template <typename Function, typename Scalar>
void ExpectRight(DataType type, Function function, Scalar alpha, Scalar beta) {
  const StagedProduct staged(UnevenProduct(type));
  const bool supported = SharedDevice().Supports(type);
  ASSERT_EQ(Invoke(function, staged.call(), alpha, beta),
            supported ? clblasSuccess : clblasInvalidDevice);
  EXPECT_TRUE(supported ? staged.IsRight() : testing::AssertionResult(staged.IsUntouched()));
}

TEST(Clblas, MultipliesEachTypeWithoutSetup) {
  ExpectRight(DataType::kFloat, clblasSgemm, 1.5F, -0.75F);
  ExpectRight(DataType::kDouble, clblasDgemm, 1.5, -0.75);
  ExpectRight(DataType::kComplexFloat, clblasCgemm, floatComplex(1.5F, -0.25F),
              floatComplex(-0.75F, 2));
  ExpectRight(DataType::kComplexDouble, clblasZgemm, doubleComplex(1.5, -0.25),
              doubleComplex(-0.75, 2));
}

TEST(Clblas, SetsUpAndTearsDownRepeatedly) {
  EXPECT_EQ(clblasSetup(), clblasSuccess);
  EXPECT_EQ(clblasSetup(), clblasSuccess);
  clblasTeardown();
  clblasTeardown();
  ExpectRight(DataType::kFloat, clblasSgemm, 1.5F, -0.75F);
  std::array<cl_uint, 3> version{};
  EXPECT_EQ(clblasGetVersion(version.data(), &version[1], &version[2]), clblasSuccess);
  EXPECT_EQ(version, (std::array<cl_uint, 3>{2, 12, 0}));
}

#ifndef _WIN32
TEST(Clblas, ExportsWhetherItIsSetUp) {
  ASSERT_EQ(clblasSetup(), clblasSuccess);
  EXPECT_EQ(clblasInitialized, 1);
  clblasTeardown();
  EXPECT_EQ(clblasInitialized, 0);
}
#endif

// CLBlast's programs test the table of signatures. This tests what is clBLAS's own.
TEST(Clblas, RunsTheOtherRoutines) {
  cl_command_queue queue = SharedDevice().queue.get();
  const auto expect_right = [&](const RoutineCall& call, const auto& arguments, auto function) {
    const Trial trial(call);
    const auto all =
        std::tuple_cat(arguments(trial.call), std::tuple(1U, &queue, 0U, nullptr, nullptr));
    EXPECT_EQ(std::apply(function, all), clblasSuccess);
    EXPECT_TRUE(trial.IsRight());
  };
  expect_right(
      {.routine = Routine::kTrsm,
       .side = Side::kRight,
       .triangle = Triangle::kLower,
       .diagonal = Diagonal::kUnit,
       .m = 3,
       .n = 5,
       .alpha = 2},
      [](const RoutineCall& call) {
        return std::tuple(clblasColumnMajor, clblasRight, clblasLower, clblasNoTrans, clblasUnit,
                          call.m, call.n, 2.0F, call.a.buffer, call.a.offset, call.a.ld,
                          call.b.buffer, call.b.offset, call.b.ld);
      },
      clblasStrsm);
  expect_right(
      {.routine = Routine::kAxpy, .n = 9, .alpha = 2, .x = {.increment = -2}},
      [](const RoutineCall& call) {
        return std::tuple(call.n, 2.0F, call.x.buffer, call.x.offset, -2, call.y.buffer,
                          call.y.offset, 1);
      },
      clblasSaxpy);
  expect_right(
      {.routine = Routine::kIamax, .n = 9, .first_index = 1},
      [](const RoutineCall& call) {
        return std::tuple(call.n, call.result.buffer, call.result.offset, call.x.buffer,
                          call.x.offset, 1, nullptr);
      },
      clblasiSamax);
  expect_right(
      {.routine = Routine::kScal, .type = DataType::kComplexFloat, .n = 9, .alpha = 2},
      [](const RoutineCall& call) {
        return std::tuple(call.n, 2.0F, call.x.buffer, call.x.offset, 1);
      },
      clblasCsscal);
  expect_right(
      {.routine = Routine::kHer2k,
       .type = DataType::kComplexFloat,
       .n = 4,
       .k = 1,
       .alpha = AnyScalar(1, 2),
       .beta = 3},
      [](const RoutineCall& call) {
        return std::tuple(clblasColumnMajor, clblasUpper, clblasNoTrans, call.n, call.k,
                          floatComplex(1, 2), call.a.buffer, call.a.offset, call.a.ld,
                          call.b.buffer, call.b.offset, call.b.ld, 3.0F, call.c.buffer,
                          call.c.offset, call.c.ld);
      },
      clblasCher2k);

  const Trial trial({.routine = Routine::kAsum, .n = 9});
  const auto status_of = [&](size_t n, cl_mem result, int increment) {
    return clblasSasum(n, result, 0, trial.call.x.buffer, 0, increment, nullptr, 1, &queue, 0,
                       nullptr, nullptr);
  };
  EXPECT_EQ(status_of(0, trial.call.result.buffer, 1), clblasInvalidDim);
  EXPECT_EQ(status_of(9, trial.call.result.buffer, 0), clblasInvalidIncX);
  EXPECT_EQ(status_of(99, trial.call.result.buffer, 1), clblasInsufficientMemVecX);
  EXPECT_EQ(status_of(9, nullptr, 1), clblasInvalidVecX);
}

TEST(Clblas, GivesEachQueueAnEventThatCoversTheWork) {
  const TestDevice& device = SharedDevice();
  const opencl::Queue first = opencl::CreateQueue(device.context.get(), device.id);
  const StagedProduct staged(UnevenProduct(DataType::kFloat));
  const Gate gate;
  std::array<cl_event, 2> events{};
  ASSERT_EQ(
      Sgemm(staged.call(), {{first.get(), device.queue.get()}, {gate.event()}, events.data()}),
      clblasSuccess);
  for (cl_event event : events) EXPECT_FALSE(IsComplete(event));
  gate.Open();
  EXPECT_EQ(clWaitForEvents(1, &events[1]), CL_SUCCESS);
  EXPECT_TRUE(IsComplete(events[0]));
  EXPECT_TRUE(staged.IsRight());
  for (cl_event event : events) EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS);

  staged.Reset();
  ASSERT_EQ(Sgemm(staged.call(), {{first.get(), device.queue.get()}}), clblasSuccess);
  EXPECT_TRUE(staged.IsRight()) << "the second queue did not wait for the first";
}

TEST(Clblas, OnlyScalesWhenKIsZero) {
  testbed::Product product = UnevenProduct(DataType::kFloat);
  product.call.k = 0;
  const StagedProduct staged(product);
  ASSERT_EQ(Sgemm(staged.call()), clblasSuccess);
  EXPECT_TRUE(staged.IsRight());
}

TEST(Clblas, RefusesWithItsOwnCodes) {
  const StagedProduct staged(UnevenProduct(DataType::kFloat));
  const auto status_after = [&](auto change) {
    Call call = staged.call();
    change(call);
    return static_cast<int>(Sgemm(call));
  };
  EXPECT_EQ(status_after([](Call& call) { call.m = 0; }), -1017);
  EXPECT_EQ(status_after([](Call& call) { call.n = 0; }), -1017);
  for (int i = 0; i < 3; ++i) {
    const testbed::Role role = testbed::kRoles[i];
    EXPECT_EQ(status_after([&](Call& call) { MatrixOf(call, role).buffer = nullptr; }), -1022 + i);
    EXPECT_EQ(status_after([&](Call& call) { MatrixOf(call, role).ld = 5; }), -1016 + i);
    EXPECT_EQ(status_after([&](Call& call) { MatrixOf(call, role).offset = 999; }), -1011 + i);
  }
#ifndef CLGEMM_STATIC  // Otherwise the drop-in has a copy of clgemm to itself.
  EXPECT_EQ(clgemm_last_error()->status, clblasInsufficientMemMatC);
#endif

  const TestDevice other;
  cl_command_queue queue = SharedDevice().queue.get();
  EXPECT_EQ(Sgemm(staged.call(), {.queues = {}}), clblasInvalidValue);
  EXPECT_EQ(Sgemm(staged.call(), {{nullptr}}), clblasInvalidCommandQueue);
  EXPECT_EQ(Sgemm(staged.call(), {{queue, nullptr}}), clblasInvalidCommandQueue);
  EXPECT_EQ(Sgemm(staged.call(), {{queue, other.queue.get()}}), clblasInvalidContext);
  EXPECT_TRUE(staged.IsUntouched());
}

}  // namespace
}  // namespace clgemm::test
