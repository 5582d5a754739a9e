// A proof must accept the right C of every kind of problem, and no other.
#include "library/runtime/prepare/known_answer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "autogemm/families/planning.hpp"
#include "autogemm/families/registry.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/testbed/reference.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Problem;
using autogemm::Slot;

testbed::Array ArrayOf(DataType type, std::span<const std::byte> bytes) {
  testbed::Array array(type, bytes.size() / static_cast<std::size_t>(autogemm::SizeOf(type)));
  std::ranges::copy(bytes, array.bytes().begin());
  return array;
}

// By the testbed's reference, which shares nothing with KnownAnswer.
// `change` may stand for a faulty kernel.
testbed::Array Solve(const Problem& problem, const KnownAnswer& answer,
                     const std::function<void(testbed::Operands&)>& change = {}) {
  testbed::Product product = testbed::ProductOf(problem);
  product.call.alpha = answer.Alpha();
  product.call.beta = answer.Beta();
  for (std::int64_t index = 0; auto& item : product.items) {
    item.alpha = answer.Alpha(index);
    item.beta = answer.Beta(index++);
  }
  testbed::Operands operands{ArrayOf(problem.InputType(), answer.Contents(Slot::kA)),
                             ArrayOf(problem.InputType(), answer.Contents(Slot::kB)),
                             ArrayOf(problem.c.type, answer.Contents(Slot::kC)),
                             ArrayOf(problem.c.type, answer.Contents(Slot::kBias))};
  if (change) change(operands);
  testbed::Array c = operands.c;
  for (std::size_t item = 0; item < product.call.batch_count; ++item) {
    const testbed::Reference reference(product, operands, item);
    const testbed::View view = testbed::ViewOf(product, testbed::Role::kC, item);
    for (std::size_t column = 0; column < product.call.n; ++column) {
      for (std::size_t row = 0; row < product.call.m; ++row) {
        const testbed::InnerProduct inner = reference.InnerProducts({row}, {column}).front();
        c.Set(view.At(row, column), reference.Finish(inner, row, column).value);
      }
    }
  }
  return c;
}

Problem RandomProof(DataType type, testbed::Random& random) {
  const auto transpose = [&] {
    return random.Pick({Transpose::kNo, Transpose::kYes, Transpose::kConjugate});
  };
  const Transpose transpose_a = transpose();
  Problem problem = autogemm::DenseProblem(type, MathMode::kFp32, transpose_a, transpose(),
                                           {1007, 1006, 1005, random.Pick({1, 3})});
  problem.listed = random.Chance(0.3);
  if (!autogemm::IsComplex(type)) {
    problem.epilogue.bias = random.Pick({Bias::kNone, Bias::kPerRow, Bias::kPerColumn});
    problem.bias.offset = 3;
    problem.epilogue.activation =
        static_cast<Activation>(random.Between(0, type == DataType::kInt8 ? 1 : 3));
  }
  return autogemm::ProofProblem(problem, autogemm::ReferenceVariant());
}

TEST(KnownAnswer, AcceptsTheRightResultAndFindsOneWrongElement) {
  testbed::Random random(3);
  for (const DataType type : autogemm::kInputTypes) {
    for (int round = 0; round < 6; ++round) {
      const Problem problem = RandomProof(type, random);
      SCOPED_TRACE(Describe(problem));
      const KnownAnswer answer(problem, std::array{-3, 0, 1}.at(round % 3));
      const testbed::Array right = Solve(problem, answer);
      EXPECT_EQ(answer.FindFault(right.bytes()), std::nullopt);

      const autogemm::Shape& shape = problem.shape;
      const auto last =
          static_cast<std::size_t>(problem.c.offset + (shape.batch - 1) * problem.c.stride +
                                   (shape.n - 1) * problem.c.ld + shape.m - 1);
      testbed::Array wrong = right;
      wrong.Set(last, right.Get(last) + 2.0);
      EXPECT_TRUE(answer.FindFault(wrong.bytes()));
      testbed::Array overrun = right;
      overrun.Set(last + 1, 0);
      EXPECT_EQ(answer.FindFault(overrun.bytes()), "it wrote outside C");
      EXPECT_TRUE(answer.FindFault(answer.Contents(Slot::kC)));
    }
  }
}

// Leaves only that plane of each value.
void KeepPlane(testbed::Array& array, DataType plane_type, int plane) {
  for (std::size_t i = 0; i < array.size(); ++i) {
    // Scaled, so that the long values lie within half's range.
    testbed::Value rest = array.Get(i) / 256.0;
    for (int higher = 0; higher < plane; ++higher) rest -= autogemm::Rounded(plane_type, rest);
    array.Set(i, autogemm::Rounded(plane_type, rest) * 256.0);
  }
}

TEST(KnownAnswer, NeedsEachProductOfPlanesThatAModeComputesAndNoOther) {
  for (const MathMode mode : {MathMode::kSplit, MathMode::kEmulated}) {
    const autogemm::MathScheme& scheme = autogemm::SchemeOf(mode, DataType::kHalf);
    const Problem problem =
        autogemm::DenseProblem(DataType::kFloat, mode, Transpose::kNo, Transpose::kNo, {9, 8, 130});
    const KnownAnswer answer(problem, 0);
    const testbed::Array right = Solve(problem, answer);
    EXPECT_EQ(answer.FindFault(right.bytes()), std::nullopt);
    for (int of_a = 0; of_a < scheme.planes; ++of_a) {
      for (int of_b = 0; of_b < scheme.planes; ++of_b) {
        testbed::Array without = Solve(problem, answer, [&](testbed::Operands& operands) {
          KeepPlane(operands.a, *scheme.matrix_type, of_a);
          KeepPlane(operands.b, *scheme.matrix_type, of_b);
        });
        for (std::size_t i = 0; i < 9 * 8; ++i) without.Set(i, right.Get(i) - without.Get(i));
        EXPECT_EQ(answer.FindFault(without.bytes()).has_value(), of_a + of_b < scheme.planes)
            << scheme.name << " without the product of planes " << of_a << " and " << of_b;
      }
    }
  }
}

}  // namespace
}  // namespace clgemm::runtime
