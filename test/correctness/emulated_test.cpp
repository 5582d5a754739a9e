// The emulated mode's arithmetic and its guard. The variant is named, so that it runs on any
// device, and each test reads the guard's verdict from its workspace, so that it knows what did
// run.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>

#include "autogemm/families/variant.hpp"
#include "clgemm/clgemm.hpp"
#include "library/opencl/info.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/autogemm/samples.hpp"
#include "test/correctness/settings.hpp"
#include "test/correctness/subject.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

// As parts/gate.cl numbers them.
enum Guarded : std::uint8_t { kAllEmulated, kPartlyNative, kAllNative };

struct Solution {
  testbed::Array c;
  testbed::Verdict verdict;
  Guarded guarded = kAllNative;
};

class Emulated : public SubjectTest {
 protected:
  using Value = testbed::Value;
  /// Gives an element of the first item, from its line and its step of k.
  using Change = std::function<Value(Value, std::size_t line, std::size_t step)>;

  void SetUp() override {
    SubjectTest::SetUp();
    if (IsSkipped()) return;
    // The test of a miscompiled emulation runs double.
    if (GetSettings().quick && type_ == DataType::kDouble) GTEST_SKIP() << kNotInQuickRun;
    product_.call.beta = 0.5;
    Draw(testbed::Distribution::kNormal);
  }

  void Draw(testbed::Distribution distribution) {
    operands_ = RandomOperands(product_, GetSettings().seed, distribution, 0);
  }

  void Apply(testbed::Role role, const Change& change) {
    const bool is_a = role == testbed::Role::kA;
    testbed::Array& array = is_a ? operands_.a : operands_.b;
    const testbed::View view = ViewOf(product_, role, 0);
    for (std::size_t line = 0; line < (is_a ? product_.call.m : product_.call.n); ++line) {
      for (std::size_t step = 0; step < product_.call.k; ++step) {
        const std::size_t at = is_a ? view.At(line, step) : view.At(step, line);
        array.Set(at, change(array.Get(at), line, step));
      }
    }
  }
  void ChangeA(const Change& change) { Apply(testbed::Role::kA, change); }
  void ChangeB(const Change& change) { Apply(testbed::Role::kB, change); }

  Solution Solve(std::int64_t workspace_bytes = 0) const {
    cl_command_queue queue = SharedDevice().queue.get();
    const std::string variant =
        GetSettings().variant.starts_with("emulated") ? GetSettings().variant : "emulated";
    const autogemm::Plan plan =
        autogemm::ParseVariant(variant).MakePlan(SharedDevice().traits, problem_);
    const std::vector<unsigned char> garbage(
        static_cast<std::size_t>(workspace_bytes > 0 ? workspace_bytes : plan.scratch_bytes), 0xff);
    const opencl::Buffer workspace =
        opencl::CreateBuffer(SharedDevice().context.get(), garbage.size(), garbage.data());
    const testbed::DeviceOperands buffers(queue, operands_);
    Options options = buffers.OptionsFor(product_);
    options.variant = variant;
    options.workspace = workspace.get();
    Gemm(queue, buffers.CallFor(product_), options);

    Solution solution{buffers.ReadC(), {}};
    solution.verdict = CheckAll(product_, operands_, solution.c);
    EXPECT_TRUE(solution.verdict.Passed()) << Describe(solution.verdict);
    if (workspace_bytes > 0) return solution;
    // The native launch starts with the scratch and the verdict's place in it.
    const auto place = static_cast<std::size_t>(plan.launches.at(4).arguments.at(1).value);
    testbed::ReaderOf(queue, workspace.get())(
        place, std::as_writable_bytes(std::span(&solution.guarded, 1)));
    return solution;
  }

  /// A power of two that is that share of the way to the largest, or if negative to the least.
  double Power(double share) const {
    return std::exp2(std::round(share * (autogemm::NeedsFp64(type_) ? 1022 : 126)));
  }

  // Eight cells, of which one may be native before all are.
  const DataType type_ = GetParam().input.Plain();
  autogemm::Problem problem_ = Dense(type_, autogemm::IsComplex(type_) ? "CC" : "NN",
                                     {131, 37, 301, 4}, MathMode::kEmulated);
  testbed::Product product_ = testbed::ProductOf(problem_);
  testbed::Operands operands_;
};

// The reference kernel sums in the order of k, as the large kernels of a GPU's BLAS do.
TEST_P(Emulated, ErrsNoMoreThanAPlainSum) {
  for (const auto data : {testbed::Distribution::kNormal, testbed::Distribution::kPositive}) {
    SCOPED_TRACE(NameOf(data));
    Draw(data);
    const Solution emulated = Solve();
    EXPECT_EQ(emulated.guarded, kAllEmulated);
    const testbed::DeviceOperands buffers(SharedDevice().queue.get(), operands_);
    Gemm(SharedDevice().queue.get(), buffers.CallFor(product_), {.variant = "reference"});
    const double plain = CheckAll(product_, operands_, buffers.ReadC()).RelativeError();
    // The portable kernels sum halves in just that way, so the planes' errors come on top.
    const bool sums_alike =
        !autogemm::NeedsFp64(type_) && SharedDevice().traits.ptx_architecture < 75;
    EXPECT_LE(emulated.verdict.RelativeError(), (sums_alike ? 1.25 : 1.0) * plain);
  }
}

// Demmel's first test. These scales change no product, so the bound stays as it is.
TEST_P(Emulated, IsRightWhenPowersOfTwoMoveFromBToA) {
  const Solution usual = Solve();
  const testbed::Operands plain = operands_;
  for (const double widest : {0.002, 0.01, 0.03, 0.1, 0.8}) {
    SCOPED_TRACE(widest);
    operands_ = plain;
    const auto scale = [&](std::size_t step) {
      return Power(widest * static_cast<double>(step % 9) / 8);
    };
    ChangeA([&](Value x, std::size_t, std::size_t step) { return x * scale(step); });
    ChangeB([&](Value x, std::size_t, std::size_t step) { return x / scale(step); });
    const Solution scaled = Solve();
    if (widest < 0.01) {
      EXPECT_EQ(scaled.guarded, kAllEmulated);
    } else if (widest > 0.1) {
      EXPECT_EQ(scaled.guarded, kAllNative);
      EXPECT_FALSE(SameBits(scaled.c, usual.c));
    }
  }
}

TEST_P(Emulated, LeavesWideExponentsToTheNativeKernel) {
  Draw(testbed::Distribution::kWideExponent);
  EXPECT_EQ(Solve().guarded, kAllNative);
}

TEST_P(Emulated, IsExactOnWholeNumbers) {
  product_.call.beta = 0;
  for (testbed::Array* input : {&operands_.a, &operands_.b}) {
    for (std::size_t i = 0; i < input->size(); ++i) {
      input->Set(i, {std::round(30 * input->Get(i).real()), std::round(30 * input->Get(i).imag())});
    }
  }
  const Solution solution = Solve();
  EXPECT_EQ(solution.guarded, kAllEmulated);
  EXPECT_EQ(solution.verdict.RelativeError(), 0);
}

// With beta 0, nothing hides an error in a small element.
TEST_P(Emulated, TakesLinesOfAnyScaleAndOfZeros) {
  product_.call.beta = 0;
  ChangeA([&](Value x, std::size_t line, std::size_t) {
    return line == 5 ? 0 : x * Power(static_cast<double>(line) / 85 - 0.58);
  });
  ChangeB([&](Value x, std::size_t line, std::size_t) {
    return line == 7 ? 0 : x * Power(line % 2 == 0 ? -0.1 : -0.2);
  });
  EXPECT_EQ(Solve().guarded, kAllEmulated);
}

// Demmel's second test. The bound of that element is 0, so only an exact 0 passes.
TEST_P(Emulated, GivesComplementaryZerosAProductOfZero) {
  product_.call.beta = 0;
  ChangeA([](Value x, std::size_t line, std::size_t step) {
    return line == 130 && step % 2 == 0 ? 0 : x;
  });
  ChangeB([](Value x, std::size_t line, std::size_t step) {
    return line == 3 && step % 2 == 1 ? 0 : x;
  });
  EXPECT_NE(Solve().guarded, kAllNative);
}

TEST_P(Emulated, KeepsTinyValuesThatAloneMakeAnElement) {
  product_.call.beta = 0;
  ChangeA([&](Value x, std::size_t line, std::size_t step) {
    return line == 130 && step % 2 == 0 ? x * Power(-0.4) : x;
  });
  ChangeB([](Value x, std::size_t line, std::size_t step) {
    return line == 3 && step % 2 == 1 ? 0 : x;
  });
  EXPECT_EQ(Solve().guarded, kPartlyNative);
}

TEST_P(Emulated, ComputesOnlyThePartWithASpecialValueNatively) {
  product_.call.beta = 0;
  const testbed::Operands plain = operands_;
  const Solution usual = Solve();
  const std::size_t far_from_it = ViewOf(product_, testbed::Role::kC, 0).At(130, 0);
  for (const double special : {std::numeric_limits<double>::infinity(), std::nan("")}) {
    operands_ = plain;
    ChangeA([&](Value x, std::size_t line, std::size_t step) {
      return line == 9 && step == 300 ? special : x;
    });
    const Solution solution = Solve();
    EXPECT_EQ(solution.guarded, kPartlyNative);
    EXPECT_EQ(solution.c.Get(far_from_it), usual.c.Get(far_from_it));
  }
}

TEST_P(Emulated, KeepsSubnormalInputsAndResults) {
  const auto abilities = opencl::Info<cl_device_fp_config>(
      SharedDevice().id,
      autogemm::NeedsFp64(type_) ? CL_DEVICE_DOUBLE_FP_CONFIG : CL_DEVICE_SINGLE_FP_CONFIG);
  if ((abilities & CL_FP_DENORM) == 0) GTEST_SKIP() << "the device has no subnormals";
  product_.call.beta = 0;
  const testbed::Operands plain = operands_;
  ChangeA(
      [&](Value x, std::size_t line, std::size_t) { return line == 2 ? x * Power(-1) / 64.0 : x; });
  ChangeB([&](Value x, std::size_t, std::size_t) { return x * Power(0.5); });
  EXPECT_EQ(Solve().guarded, kPartlyNative);

  operands_ = plain;
  ChangeA([&](Value x, std::size_t line, std::size_t) { return line == 2 ? x * Power(-0.6) : x; });
  ChangeB([&](Value x, std::size_t, std::size_t) { return x * Power(-0.44); });
  EXPECT_EQ(Solve().guarded, kAllEmulated);
}

// The blocks of a column share B's planes, also if the first block had no use for them. The columns
// are too few to be cut, so on any device the last row's block lacks the NaN.
TEST_P(Emulated, GivesTheSameResultInBlocks) {
  if (GetSettings().quick && type_ != DataType::kComplexFloat) GTEST_SKIP() << kNotInQuickRun;
  problem_ =
      Dense(type_, autogemm::IsComplex(type_) ? "CC" : "NN", {259, 61, 301}, MathMode::kEmulated);
  product_ = testbed::ProductOf(problem_);
  Draw(testbed::Distribution::kNormal);
  const Solution whole = Solve();
  ASSERT_EQ(whole.guarded, kAllEmulated);
  const std::int64_t bytes =
      autogemm::ParseVariant("emulated").MakePlan(SharedDevice().traits, problem_).scratch_bytes;
  // Residues are summed exactly. Sums of halves round by their kernel, which a block chooses anew.
  const Solution expected = autogemm::NeedsFp64(type_) ? whole : Solve(bytes * 3 / 4);
  ChangeA([](Value x, std::size_t line, std::size_t) { return line == 0 ? std::nan("") : x; });
  const Solution in_blocks = Solve(bytes * 3 / 4);
  const std::size_t last = in_blocks.c.size() - 1;
  EXPECT_EQ(in_blocks.c.Get(last), expected.c.Get(last));
}

std::vector<Subject> EmulatedSubjects() {
  std::vector<Subject> subjects = AllSubjects();
  std::erase_if(subjects,
                [](const Subject& subject) { return subject.FamilyName() != "emulated"; });
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(, Emulated, testing::ValuesIn(EmulatedSubjects()), NameOfTest);

}  // namespace
}  // namespace clgemm::test
