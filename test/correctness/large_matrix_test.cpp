// Matrices whose indices pass 2^31, and distances that pass 2^32.
#include <gtest/gtest.h>

#include <algorithm>

#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/correctness/settings.hpp"
#include "test/correctness/subject.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

using autogemm::Problem;

class LargeMatrix : public SubjectTest {
 protected:
  void SetUp() override {
    if (!GetSettings().heavy) GTEST_SKIP() << kNotHeavy;
    SubjectTest::SetUp();
  }

  static Problem Dense(const autogemm::Shape& shape) {
    return GetParam().DenseProblem(Transpose::kNo, Transpose::kNo, shape);
  }

  // The sample takes in the last row and column, and the operands' periods are odd, so an index
  // that has wrapped finds other values.
  static void ExpectRight(const Problem& problem) {
    const testbed::Product product = testbed::ProductOf(problem);
    const testbed::Operands operands = testbed::OperandPool(problem.InputType(), 1).For(product);
    const auto bytes = [](const testbed::Array& array) {
      return static_cast<std::int64_t>(array.size() * array.element_size());
    };
    const autogemm::DeviceTraits& device = SharedDevice().traits;
    const std::int64_t largest =
        std::max({bytes(operands.a), bytes(operands.b), bytes(operands.c)});
    if (largest > std::min(device.max_allocation_bytes, device.global_memory_bytes / 2)) {
      GTEST_SKIP() << "the device has no buffer of " << largest << " bytes";
    }
    const auto variant = GetParam().BestVariant(problem);
    if (!variant) GTEST_SKIP() << "the family does not take this problem";

    cl_command_queue queue = SharedDevice().queue.get();
    const testbed::DeviceOperands buffers(queue, operands);
    Options options = buffers.OptionsFor(product);
    options.variant = *variant;
    Gemm(queue, buffers.CallFor(product), options);
    const testbed::Verdict verdict =
        testbed::SampledCheck(product, operands).Check(buffers.Reader());
    EXPECT_TRUE(verdict.Passed()) << Describe(product) << "\n"
                                  << Explain(queue, product.ToCall(), options).variant << "\n"
                                  << Describe(verdict);
  }
};

TEST_P(LargeMatrix, A) { ExpectRight(Dense({65600, 16, 32800})); }

TEST_P(LargeMatrix, B) { ExpectRight(Dense({16, 65600, 32800})); }

TEST_P(LargeMatrix, C) { ExpectRight(Dense({46400, 46400, 16})); }

TEST_P(LargeMatrix, LeadingDimension) {
  Problem problem = Dense({144, 48, 64});
  problem.b.ld = (std::int64_t{1} << 32) / 46 / 16 * 16;
  ExpectRight(problem);
}

TEST_P(LargeMatrix, BatchStride) {
  Problem problem = Dense({144, 48, 64, 3});
  problem.a.stride = (std::int64_t{1} << 31) + 16;
  ExpectRight(problem);
}

// Half has every family, and the smallest buffers; addresses are computed alike for all types.
INSTANTIATE_TEST_SUITE_P(, LargeMatrix, testing::ValuesIn(SubjectsOf({DataType::kHalf})),
                         NameOfTest);

}  // namespace
}  // namespace clgemm::test
