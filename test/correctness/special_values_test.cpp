// The ends of float's range, where splitting into bfloat16 planes is apt to go wrong: `split` must
// give what FP32 arithmetic gives.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "clgemm/clgemm.hpp"
#include "library/opencl/info.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/correctness/subject.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

using testbed::Array;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void Scale(Array& array, int exponent) {
  for (std::size_t i = 0; i < array.size(); ++i) {
    array.Set(i, std::ldexp(array.Get(i).real(), exponent));
  }
}

/// Changes normal data in `special` and its partner `other`, which are A and B in either order. No
/// partial sum may overflow, since that would depend on the order of the additions.
struct Scenario {
  const char* name;
  bool has_subnormals;
  void (*apply)(Array& special, Array& other);
};

constexpr Scenario kScenarios[] = {
    {"infinities", false,
     [](Array& special, Array& other) {
       for (std::size_t i = 5; i < special.size(); i += 1009) {
         special.Set(i, i % 2 == 0 ? kInfinity : -kInfinity);
       }
       // These have planes that are zero, and infinity times zero is a NaN.
       for (std::size_t i = 0; i < other.size(); i += 3) other.Set(i, i % 2 == 0 ? 1.0 : -0.5);
       other.Set(other.size() / 2, kInfinity);
       for (std::size_t i = 1; i < other.size(); i += 101) other.Set(i, 0.0);
     }},
    {"NaNs, one with only its lowest bit set", false,
     [](Array& special, Array& /*other*/) {
       const std::uint32_t patterns[] = {0x7f800001, 0xffffffff, 0x7fc00000};
       for (std::size_t i = 0; i < std::size(patterns); ++i) {
         std::memcpy(&special.bytes()[(7 + 2003 * i) * sizeof(float)], &patterns[i], sizeof(float));
       }
     }},
    {"the largest float, which rounds to an infinite bfloat16", false,
     [](Array& special, Array& other) {
       Scale(special, 120);
       for (std::size_t i = 0; i < special.size(); i += 53) {
         special.Set(i, std::numeric_limits<float>::max() * (i % 2 == 0 ? 1.0 : -1.0));
       }
       Scale(other, -60);
     }},
    {"tiny values, whose lower planes underflow", true,
     [](Array& special, Array& other) {
       Scale(special, -122);
       Scale(other, 100);
     }},
    {"subnormals", true,
     [](Array& special, Array& other) {
       Scale(special, -138);
       Scale(other, 110);
     }},
    {"subnormal results", true,
     [](Array& special, Array& other) {
       Scale(special, -68);
       Scale(other, -68);
     }},
};

testbed::Verdict Solve(const testbed::Product& product, const testbed::Operands& operands,
                       const std::string& variant) {
  cl_command_queue queue = SharedDevice().queue.get();
  const testbed::DeviceOperands buffers(queue, operands);
  Options options = buffers.OptionsFor(product);
  options.variant = variant;
  Gemm(queue, buffers.CallFor(product), options);
  return CheckAll(product, operands, buffers.ReadC());
}

using SpecialValues = SubjectTest;

TEST_P(SpecialValues, SplitGivesWhatFp32Gives) {
  const autogemm::Problem problem =
      GetParam().DenseProblem(Transpose::kNo, Transpose::kNo, {136, 72, 104});
  const auto variant = GetParam().BestVariant(problem);
  ASSERT_TRUE(variant);
  const testbed::Product in_split = testbed::ProductOf(problem);
  testbed::Product in_fp32 = in_split;
  in_fp32.mode = MathMode::kFp32;
  const auto abilities =
      opencl::Info<cl_device_fp_config>(SharedDevice().id, CL_DEVICE_SINGLE_FP_CONFIG);

  for (const Scenario& scenario : kScenarios) {
    if (scenario.has_subnormals && (abilities & CL_FP_DENORM) == 0) continue;
    for (const bool in_a : {true, false}) {
      SCOPED_TRACE(testing::Message()
                   << scenario.name << (in_a ? " in A; " : " in B; ") << *variant);
      testbed::Operands operands = RandomOperands(in_split, 1, testbed::Distribution::kNormal, 0);
      scenario.apply(in_a ? operands.a : operands.b, in_a ? operands.b : operands.a);
      const testbed::Verdict fp32 = Solve(in_fp32, operands, "");
      const testbed::Verdict split = Solve(in_split, operands, *variant);
      EXPECT_TRUE(fp32.Passed()) << Describe(fp32);
      EXPECT_TRUE(split.Passed()) << Describe(split);
      // A lost third plane stays within the bound of each element, but not within this.
      EXPECT_LE(split.RelativeError(), 4 * fp32.RelativeError());
    }
  }
}

std::vector<Subject> SplitSubjects() {
  std::vector<Subject> subjects = AllSubjects();
  std::erase_if(subjects, [](const Subject& subject) { return subject.mode != MathMode::kSplit; });
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(, SpecialValues, testing::ValuesIn(SplitSubjects()), NameOfTest);

}  // namespace
}  // namespace clgemm::test
