// Seeded random calls of every routine, through each form of the API, with and without scratch.
// CLGEMM_TEST_ROUNDS sets how many each routine gets.
#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <string>

#include "clgemm/routines.h"
#include "library/opencl/info.hpp"
#include "library/platform/system.hpp"
#include "test/routines/trial.hpp"
#include "test/support/scoped.hpp"

namespace clgemm::test {
namespace {

void RunUntyped(cl_command_queue queue, const RoutineCall& call) { Run(queue, call); }

void RunTyped(cl_command_queue q, const RoutineCall& call) {
  using T = std::complex<float>;
  const auto& [routine, type, layout, side, part, op, op_b, diagonal, m, n, k, any_alpha, any_beta,
               any_a, any_b, any_c, any_x, any_y, result, first_index] = call;
  const T alpha(any_alpha);
  const T beta(any_beta);
  const Matrix<T> a{any_a.buffer, any_a.ld, any_a.offset};
  const Matrix<T> b{any_b.buffer, any_b.ld, any_b.offset};
  const Matrix<T> c{any_c.buffer, any_c.ld, any_c.offset};
  const Vector<T> x{any_x.buffer, any_x.increment, any_x.offset};
  const Vector<T> y{any_y.buffer, any_y.increment, any_y.offset};
  using enum Routine;
  // clang-format off
  switch (routine) {
    case kSwap: return Swap(q, n, x, y);
    case kScal: return Scal(q, n, alpha, x);
    case kCopy: return Copy(q, n, x, y);
    case kAxpy: return Axpy(q, n, alpha, x, y);
    case kDot: return Dot(q, n, x, y, {result.buffer, result.offset});
    case kDotc: return Dotc(q, n, x, y, {result.buffer, result.offset});
    case kNrm2: return Nrm2(q, n, x, {result.buffer, result.offset});
    case kAsum: return Asum(q, n, x, {result.buffer, result.offset});
    case kIamax: return Iamax(q, n, x, {result.buffer, result.offset});
    case kIamin: return Iamin(q, n, x, {result.buffer, result.offset});
    case kGemv: return Gemv(q, layout, op, m, n, alpha, a, x, beta, y);
    case kSymv: return Symv(q, layout, part, n, alpha, a, x, beta, y);
    case kHemv: return Hemv(q, layout, part, n, alpha, a, x, beta, y);
    case kTrsv: return Trsv(q, layout, part, op, diagonal, n, a, x);
    case kGer: return Ger(q, layout, m, n, alpha, x, y, a);
    case kGerc: return Gerc(q, layout, m, n, alpha, x, y, a);
    case kGemmt: return Gemmt(q, layout, part, op, op_b, n, k, alpha, a, b, beta, c);
    case kSymm: return Symm(q, layout, side, part, m, n, alpha, a, b, beta, c);
    case kHemm: return Hemm(q, layout, side, part, m, n, alpha, a, b, beta, c);
    case kSyrk: return Syrk(q, layout, part, op, n, k, alpha, a, beta, c);
    case kHerk: return Herk(q, layout, part, op, n, k, alpha.real(), a, beta.real(), c);
    case kSyr2k: return Syr2k(q, layout, part, op, n, k, alpha, a, b, beta, c);
    case kHer2k: return Her2k(q, layout, part, op, n, k, alpha, a, b, beta.real(), c);
    case kTrmm: return Trmm(q, layout, side, part, op, diagonal, m, n, alpha, a, b);
    case kTrsm: return Trsm(q, layout, side, part, op, diagonal, m, n, alpha, a, b);
  }
  // clang-format on
}

void RunInC(cl_command_queue queue, const RoutineCall& given) {
  const auto matrix = [](const Matrix<void>& m) {
    return clgemm_matrix{m.buffer, m.ld, m.offset, 0};
  };
  clgemm_routine_call call =
      clgemm_default_routine_call(static_cast<int>(given.routine), static_cast<int>(given.type));
  call.layout = static_cast<int>(given.layout);
  call.side = static_cast<int>(given.side);
  call.triangle = static_cast<int>(given.triangle);
  call.transpose_a = static_cast<int>(given.transpose_a);
  call.transpose_b = static_cast<int>(given.transpose_b);
  call.diagonal = static_cast<int>(given.diagonal);
  call.m = given.m;
  call.n = given.n;
  call.k = given.k;
  call.alpha = {given.alpha.real(), given.alpha.imag()};
  call.beta = {given.beta.real(), given.beta.imag()};
  call.a = matrix(given.a);
  call.b = matrix(given.b);
  call.c = matrix(given.c);
  call.x = {given.x.buffer, given.x.increment, given.x.offset};
  call.y = {given.y.buffer, given.y.increment, given.y.offset};
  call.result = {given.result.buffer, given.result.offset};
  EXPECT_EQ(clgemm_run(queue, &call, nullptr), CLGEMM_SUCCESS) << clgemm_last_error()->message;
}

class RandomRoutines : public testing::Test {
 protected:
  void TearDown() override { SetScratchLimit(kAmpleScratch); }

  static void RunAll(DataType type, void (&run)(cl_command_queue, const RoutineCall&)) {
    if (!SharedDevice().Supports(type)) GTEST_SKIP() << "the device lacks the type";
    const int rounds = std::stoi(platform::GetEnv("CLGEMM_TEST_ROUNDS").value_or("6"));
    testbed::Random random(static_cast<std::uint64_t>(type));
    const auto element = static_cast<std::size_t>(autogemm::SizeOf(type));
    for (int round = 0; round < rounds; ++round) {
      // Little scratch makes a small matrix be cut up as a large one is.
      SetScratchLimit(round % 3 == 0 ? kAmpleScratch : round % 3 == 1 ? 20000 * element : 0);
      for (int routine = 0; routine < kRoutineCount; ++routine) {
        const Trial trial(RandomCall(static_cast<Routine>(routine), type, random));
        run(SharedDevice().queue.get(), trial.call);
        ASSERT_TRUE(trial.IsRight()) << "in round " << round;
      }
    }
  }

  static constexpr std::size_t kAmpleScratch = 1 << 26;
};

TEST_F(RandomRoutines, Float) { RunAll(DataType::kFloat, RunUntyped); }
TEST_F(RandomRoutines, Double) { RunAll(DataType::kDouble, RunUntyped); }
TEST_F(RandomRoutines, ComplexFloatByTypedFunctions) { RunAll(DataType::kComplexFloat, RunTyped); }
TEST_F(RandomRoutines, ComplexDoubleInC) { RunAll(DataType::kComplexDouble, RunInC); }

// These products are batches, and write one part of a buffer while they read another.
TEST_F(RandomRoutines, LargeTrianglesOnTheVariantsThatUsersGet) {
  {
    const ScopedEnv unpinned("CLGEMM_VARIANT", std::nullopt);
    ReleaseAll();
    SetScratchLimit(200000);
    for (const Routine routine : {Routine::kGemmt, Routine::kTrmm, Routine::kTrsm}) {
      const RoutineCall call{.routine = routine, .m = 288, .n = 288, .k = 32, .alpha = -2};
      EXPECT_TRUE(Trial(call).RunsRight());
    }
  }
  ReleaseAll();
}

TEST_F(RandomRoutines, WaitForTheirListsAndGiveEventsOnAnyQueue) {
  const TestDevice& device = SharedDevice();
  const auto offered =
      opencl::Info<cl_command_queue_properties>(device.id, CL_DEVICE_QUEUE_PROPERTIES);
  testbed::Random random(7);
  for (int index = 0; index < 2 * kRoutineCount; ++index) {
    const opencl::Queue queue =
        opencl::CreateQueue(device.context.get(), device.id,
                            index % 2 == 0 ? 0 : offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const Trial trial(RandomCall(static_cast<Routine>(index / 2), DataType::kFloat, random));
    const opencl::Event gate(clCreateUserEvent(device.context.get(), nullptr));
    cl_event event = nullptr;
    EXPECT_NO_THROW(
        clgemm::Run(queue.get(), trial.call, {.wait_list = {gate.get()}, .event = &event}));
    const opencl::Event owner(event);
    clFlush(queue.get());
    EXPECT_NE(opencl::Info<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
    EXPECT_TRUE(trial.IsUntouched());
    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    ASSERT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
    EXPECT_TRUE(trial.IsRight());
  }
}

}  // namespace
}  // namespace clgemm::test
