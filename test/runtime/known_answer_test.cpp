// A proof must accept the right C of every kind of problem, and no other.
#include "library/runtime/prepare/known_answer.hpp"

#include <gtest/gtest.h>

#include <algorithm>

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
testbed::Array Solve(const Problem& problem, const KnownAnswer& answer) {
  testbed::Product product = testbed::ProductOf(problem);
  product.call.alpha = answer.Alpha();
  product.call.beta = answer.Beta();
  for (std::int64_t index = 0; auto& item : product.items) {
    item.alpha = answer.Alpha(index);
    item.beta = answer.Beta(index++);
  }
  const testbed::Operands operands{ArrayOf(problem.InputType(), answer.Contents(Slot::kA)),
                                   ArrayOf(problem.InputType(), answer.Contents(Slot::kB)),
                                   ArrayOf(problem.c.type, answer.Contents(Slot::kC)),
                                   ArrayOf(problem.c.type, answer.Contents(Slot::kBias))};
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
      const KnownAnswer answer(problem, round % 2 == 0);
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

}  // namespace
}  // namespace clgemm::runtime
