// libclgemm-cblas with no BLAS linked underneath. It reads its settings once, so each case runs in
// a process of its own, and the library's report at exit shows where the work was done.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "library/platform/system.hpp"
#include "test/compat/staged_product.hpp"
#include "test/driver/driver.hpp"

extern "C" {
void cblas_sgemm(int, int, int, int, int, int, float, const void*, int, const void*, int, float,
                 void*, int);
void cblas_zgemm(int, int, int, int, int, int, const void*, const void*, int, const void*, int,
                 const void*, void*, int);
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*,
            const float*, const int*, const float*, const int*, const float*, float*, const int*);
void scipy_cblas_ssyrk64_(int, int, int, std::int64_t, std::int64_t, float, const float*,
                          std::int64_t, float, float*, std::int64_t);
}

namespace clgemm::test {
namespace {

using Environment = std::map<std::string, std::string>;

bool CblasIsRight(const testbed::Product& product) {
  const Call& call = product.call;
  const testbed::Operands operands = testbed::RandomOperands(product, 1);
  testbed::Array c = operands.c;
  const auto invoke = [&](auto function, auto alpha, auto beta) {
    const auto narrow = [](auto value) { return static_cast<int>(value); };
    function(101 + narrow(call.layout), 111 + narrow(call.transpose_a),
             111 + narrow(call.transpose_b), narrow(call.m), narrow(call.n), narrow(call.k), alpha,
             operands.a.Element(call.a.offset), narrow(call.a.ld),
             operands.b.Element(call.b.offset), narrow(call.b.ld), beta,
             &c.bytes()[call.c.offset * c.element_size()], narrow(call.c.ld));
  };
  if (call.input == DataType::kFloat) {
    invoke(cblas_sgemm, static_cast<float>(call.alpha.real()),
           static_cast<float>(call.beta.real()));
  } else {
    invoke(cblas_zgemm, &call.alpha, &call.beta);
  }
  const testing::AssertionResult result = IsRight(product, operands, c);
  std::fputs(result.message(), stderr);
  return result;
}

bool FloatIsRight() { return CblasIsRight(UnevenProduct(DataType::kFloat)); }
bool BothTypesAreRight() {
  return FloatIsRight() && CblasIsRight(UnevenProduct(DataType::kComplexDouble));
}

void ExpectRun(const Environment& environment, const std::function<bool()>& program,
               const std::string& printed, int exit_code = 0) {
  const auto run = [&] {
    platform::SetEnv("CLGEMM_CBLAS_REPORT", "1");
    for (const auto& [name, value] : environment) platform::SetEnv(name, value);
    std::exit(program() ? 0 : 3);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(exit_code), printed);
}

TEST(Cblas, RunsSmallProblemsOnTheDeviceIfThereIsNoBlasAndReusesItsBuffers) {
  ExpectRun(
      {},
      [] {
        return std::ranges::all_of(std::array{1, 2, 3}, [](int) { return FloatIsRight(); });
      },
      "3 calls on device .* in 3 blocks with 3 allocations, 0 calls on the host");
}

TEST(Cblas, TilesWhatDoesNotFit) {
  // A third of this holds 256 floats or 64 complex doubles.
  ExpectRun(
      {{"CLGEMM_CBLAS_MEMORY_LIMIT", "3K"}},
      [] {
        testbed::Product deep = UnevenProduct(DataType::kFloat);
        deep.call.k = 101;
        deep.call.beta = 0;  // C is then full of NaN.
        return BothTypesAreRight() && CblasIsRight(deep);
      },
      "3 calls on device .* in 12 blocks .* 0 calls on the host");
}

TEST(Cblas, CopiesADeepProductThroughTwoSetsOfBuffers) {
  ExpectRun(
      {},
      [] {
        testbed::Product deep = UnevenProduct(DataType::kFloat);
        deep.call.k = 2100;
        return CblasIsRight(deep) && FloatIsRight();
      },
      "2 calls on device .* in 2 blocks with 5 allocations");
}

TEST(Cblas, ReadsNeitherInputWhenAlphaIsZero) {
  ExpectRun(
      {},
      [] {
        std::array c = {3.0F, std::nanf("")};
        cblas_sgemm(102, 111, 111, 1, 1, 5, 0, nullptr, 1, nullptr, 5, 2, c.data(), 1);
        cblas_sgemm(102, 111, 111, 1, 1, 5, 0, nullptr, 1, nullptr, 5, 0, &c[1], 1);
        return c == std::array{6.0F, 0.0F};
      },
      "0 calls on no device.* 0 calls on the host");
}

TEST(Cblas, SendsWhatIsUnderTheThresholdToTheBlasUnderneath) {
  // The harmonic mean of 19, 23 and 17 is 19.4.
  const std::string blas = WRAPPER_BLAS;
  ExpectRun(
      {{"CLGEMM_CBLAS_HOST_BLAS", blas}, {"CLGEMM_CBLAS_THRESHOLD", "19"}},
      [] {
        const std::vector<float> ones(4096, 1);
        std::vector<float> c(4096);
        cblas_sgemm(102, 111, 111, 4096, 1, 1, 1, ones.data(), 4096, ones.data(), 1, 0, c.data(),
                    4096);
        return c[0] == 42 && FloatIsRight();
      },
      "1 calls on device .* 1 calls on the host");
  ExpectRun(
      {{"CLGEMM_CBLAS_HOST_BLAS", blas}, {"CLGEMM_CBLAS_THRESHOLD", "20"}},
      [] { return !FloatIsRight(); }, "0 calls on no device");
}

bool Load(const char* module) { return platform::LoadSymbol(module, "sgemm_") != nullptr; }

TEST(Cblas, FindsABlasThatAModuleBroughtAndLeavesAShortProgramThere) {
  const auto program = [] {
    const std::vector<float> ones(600 * 600, 1);
    std::vector<float> c(ones.size());
    if (!Load(WRAPPER_BLAS)) return false;
    cblas_sgemm(102, 111, 111, 600, 600, 600, 1, ones.data(), 600, ones.data(), 600, 0, c.data(),
                600);
    return c[0] == 42;
  };
  ExpectRun({}, program, "0 calls on no device.* 1 calls on the host.*too little to repay");
}

TEST(Cblas, LeavesArgumentsThatNetlibRefusesToTheBlasUnderneath) {
  const auto program = [] {
    std::array<float, 4> c{};
    if (!Load(WRAPPER_BLAS)) return false;
    cblas_sgemm(102, 111, 111, 2, 2, 0, 1, nullptr, 2, nullptr, 0, 0, c.data(), 2);
    return c[0] == 42;
  };
  ExpectRun({}, program, "^clgemm-cblas: 0 calls");
}

TEST(Cblas, TakesIntegersOfTheWidthThatTheBlasUnderneathHas) {
  const auto program = [] {
    if (!Load(WRAPPER_BLAS_64)) return false;
    // The lower half of A's leading dimension is 0, which would be refused.
    const std::array<std::int64_t, 3> sizes = {1, 2, std::int64_t{1} << 32};
    const auto at = [&](std::size_t index) { return reinterpret_cast<const int*>(&sizes[index]); };
    const std::array<float, 4> values = {0, 1, 2, 3};
    std::array<float, 4> c{};
    sgemm_("N", "N", at(1), at(1), at(0), &values[1], &values[1], at(2), &values[2], at(0),
           values.data(), c.data(), at(1));
    return c == std::array<float, 4>{2, 4, 3, 6};
  };
  ExpectRun({{"CLGEMM_CBLAS_THRESHOLD", "0"}}, program, "1 calls on device");
}

TEST(Cblas, WritesOneTriangleUnderNumPysName) {
  const auto program = [] {
    const std::array<float, 4> a = {1, 2, 3, 4};
    std::array<float, 4> c = {-1, -1, -1, -1};
    scipy_cblas_ssyrk64_(101, 121, 111, 2, 2, 1, a.data(), 2, 0, c.data(), 2);
    return c == std::array<float, 4>{5, 11, -1, 25};
  };
  ExpectRun({}, program, "1 calls on device");
}

TEST(Cblas, LeavesTheProcessAsItFoundIt) {
  const auto state = [] {
    std::string text = std::to_string(std::fegetround()) + std::to_string(fegetexcept());
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (int signal = 1; signal < 32; ++signal) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      text += std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler));
      text += std::to_string(sigismember(&blocked, signal));
    }
    for (char** variable = environ; *variable != nullptr; ++variable) text += *variable;
    return text;
  };
  const auto program = [&] {
    std::signal(SIGUSR1, [](int) {});
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    const std::string before = state();
    const float three = 3;
    float c = 0;
    cblas_sgemm(102, 111, 111, 1, 1, 1, 1, &three, 1, &three, 1, 0, &c, 1);
    return c == 9 && state() == before;
  };
  ExpectRun({}, program, "1 calls on device");
}

TEST(Cblas, StaysOnTheHostInsideAConstructor) {
  const auto program = [] {
    platform::LoadSymbol(EAGER_PLUGIN, "nothing");
    return FloatIsRight();
  };
  ExpectRun({}, program, "the plugin got 9.*1 calls on device .* 1 calls on the host");
}

TEST(Cblas, LeavesOpenBlasFourthTransposeToTheBlasUnderneath) {
  const auto program = [] {
    const float one = 1;
    float c = 0;
    cblas_sgemm(102, 114, 111, 1, 1, 1, 1, &one, 1, &one, 1, 0, &c, 1);
    return c == 42 && FloatIsRight();
  };
  ExpectRun({{"CLGEMM_CBLAS_HOST_BLAS", WRAPPER_BLAS}, {"CLGEMM_CBLAS_THRESHOLD", "0"}}, program,
            "1 calls on device");
}

TEST(Cblas, NamesSettingsThatItCannotUse) {
  ExpectRun(
      {{"CLGEMM_CBLAS_THRESHOLD", "-1"}, {"CLGEMM_CBLAS_HOST_BLAS", "no such library"}},
      FloatIsRight,
      "THRESHOLD is ignored: \"-1\".*\"no such library\" cannot be loaded.*1 calls on device");
}

TEST(Cblas, StaysRightWithoutADeviceUnlessStrict) {
  ExpectRun(
      {{"CLGEMM_DEVICE", "no such device"}, {"CLGEMM_STRICT", "0"}}, BothTypesAreRight,
      "float products run on the host from now on: no OpenCL device matches.*2 calls on the host");
  ExpectRun({{"CLGEMM_DEVICE", "no such device"}}, FloatIsRight, "CLGEMM_STRICT is set", 1);
}

// Fails the `nth` call of an OpenCL function, counted after the kernels have been built.
bool IsRightDespiteFailing(const char* function, int nth) {
  if (!FloatIsRight()) return false;
  TheDriver().SetFaults({.refuse = [=](const DriverCall& call) mutable {
    return call.function == function && --nth <= 0 ? CL_INVALID_OPERATION : CL_SUCCESS;
  }});
  return FloatIsRight();
}

TEST(Cblas, AppliesBetaOnceWhenTheDeviceFailsMidway) {
  const Environment environment = {{"CLGEMM_CBLAS_MEMORY_LIMIT", "3K"}, {"CLGEMM_STRICT", "0"}};
  // Two blocks of two slices each.
  for (int launch = 1; launch <= 4; ++launch) {
    ExpectRun(
        environment, [=] { return IsRightDespiteFailing("clEnqueueNDRangeKernel", launch); },
        "on the host from now on.* 1 calls on the host");
  }
}

TEST(Cblas, TakesSmallerBuffersWhenMemoryIsShort) {
  const auto program = [] {
    TheDriver().SetFaults({.refuse = [](const DriverCall& call) {
      return call.bytes > (1U << 20) ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
    }});
    testbed::Product product = UnevenProduct(DataType::kFloat);
    product.call.m = product.call.n = 600;
    product.call.k = 2;
    testbed::MakeDense(product.call);
    return CblasIsRight(product);
  };
  ExpectRun({}, program, "1 calls on device .* in 2 blocks");
}

TEST(Cblas, StaysOnTheHostAfterFork) {
  const auto program = [] {
    if (!FloatIsRight()) return false;
    const int launches = TheDriver().Count("clEnqueueNDRangeKernel");
    if (fork() == 0) {
      std::_Exit(FloatIsRight() && TheDriver().Count("clEnqueueNDRangeKernel") == launches ? 0 : 1);
    }
    int status = 1;
    return wait(&status) > 0 && status == 0 && FloatIsRight();
  };
  ExpectRun({}, program, "2 calls on device");
}

TEST(Cblas, SpreadsLocalRanksOverLikeDevices) {
  if (platform::GetEnv("CLGEMM_DEVICE")) GTEST_SKIP() << "this needs PoCL's two devices";
  Environment environment = {{"POCL_DEVICES", "pthread pthread"},
                             {"CLGEMM_DEVICE", "Portable Computing"}};
  environment["MPI_LOCALRANKID"] = "3";
  ExpectRun(environment, FloatIsRight, "1 calls on device 1 ");
  environment["CLGEMM_DEVICE"] = "0";
  ExpectRun(environment, FloatIsRight, "1 calls on device 0 ");
}

TEST(Cblas, ServesThreadsAtOnce) {
  ExpectRun(
      {{"CLGEMM_CBLAS_MEMORY_LIMIT", "3K"}},
      [] {
        std::atomic<int> right = 0;
        std::vector<std::thread> threads;
        for (int i = 0; i < 8; ++i) threads.emplace_back([&] { right += FloatIsRight(); });
        for (std::thread& thread : threads) thread.join();
        return right == 8;
      },
      "8 calls on device");
}

TEST(Cblas, PrintsBlasMessagesWhereNoHandlerIsLinked) {
  ExpectRun(
      {},
      [] {
        float c = 7;
        const int two = 2;
        const int one = 1;
        cblas_sgemm(101, 111, 111, 1, 1, 2, 1, &c, 1, &c, 1, 0, &c, 1);
        sgemm_("n", "t", &one, &two, &one, &c, &c, &one, &c, &one, &c, &c, &one);
        return c == 7;
      },
      "Parameter 9 to routine cblas_sgemm was incorrect.*SGEMM  parameter number 10 had");
}

}  // namespace
}  // namespace clgemm::test
