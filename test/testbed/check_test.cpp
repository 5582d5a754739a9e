// The checks must accept a right result and refuse each kind of wrong one, or no other test means
// anything.
#include "library/testbed/check.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <limits>

#include "library/testbed/describe.hpp"

namespace clgemm::testbed {
namespace {

Array ArrayOf(DataType type, std::initializer_list<Value> values) {
  Array array(type, values.size());
  std::size_t index = 0;
  for (const Value value : values) array.Set(index++, value);
  return array;
}

Product Dense(const Call& call) {
  Product product{.call = call};
  MakeDense(product.call);
  return product;
}

/// Column-major NN in float arithmetic, over the first `depth` terms.
Array MultiplyInFloat(const Call& call, const Operands& operands, std::size_t depth) {
  Array result = operands.c.Resized(operands.c.size());
  for (std::size_t column = 0; column < call.n; ++column) {
    for (std::size_t row = 0; row < call.m; ++row) {
      float sum = 0;
      for (std::size_t i = 0; i < depth; ++i) {
        sum += static_cast<float>(operands.a.Get(row + i * call.a.ld).real()) *
               static_cast<float>(operands.b.Get(i + column * call.b.ld).real());
      }
      result.Set(row + column * call.c.ld, sum);
    }
  }
  return result;
}

ReadOutput ReaderOf(const Array& array) {
  return [&array](std::size_t offset, std::span<std::byte> destination) {
    std::memcpy(destination.data(), array.bytes().data() + offset, destination.size());
  };
}

TEST(Check, KnowsARowMajorProduct) {
  const Product product = Dense({.layout = Layout::kRowMajor, .m = 3, .n = 1, .k = 2});
  const DataType type = DataType::kFloat;
  const Operands operands{
      ArrayOf(type, {1, 3, 2, 7, 9, 5}), ArrayOf(type, {3, -1}), Array(type, 3), {}};
  EXPECT_TRUE(CheckAll(product, operands, ArrayOf(type, {0, -1, 22})).Passed());
  EXPECT_EQ(CheckAll(product, operands, ArrayOf(type, {0, -1, 22.001})).wrong, 1U);
}

TEST(Check, KnowsAConjugatedProductWithScalars) {
  const DataType type = DataType::kComplexDouble;
  const Product product = Dense({.input = type,
                                 .output = type,
                                 .transpose_a = Transpose::kConjugate,
                                 .m = 1,
                                 .n = 1,
                                 .k = 1,
                                 .alpha = {0, 1},
                                 .beta = 2});
  const Operands operands{
      ArrayOf(type, {{1, 2}}), ArrayOf(type, {{3, 4}}), ArrayOf(type, {{5, 6}}), {}};
  // i (1 - 2i)(3 + 4i) + 2 (5 + 6i)
  EXPECT_TRUE(CheckAll(product, operands, ArrayOf(type, {{12, 23}})).Passed());
  EXPECT_FALSE(CheckAll(product, operands, ArrayOf(type, {{12, 23 + 1e-12}})).Passed());
}

TEST(Check, KnowsBiasAndReluOnIntegersExactly) {
  Product product =
      Dense({.input = DataType::kInt8, .output = DataType::kInt32, .m = 2, .n = 1, .k = 1});
  product.epilogue = {.bias = Bias::kPerRow, .activation = Activation::kRelu};
  const Operands operands{ArrayOf(DataType::kInt8, {-128, 127}), ArrayOf(DataType::kInt8, {-128}),
                          Array(DataType::kInt32, 2), ArrayOf(DataType::kInt32, {1, 2})};
  EXPECT_TRUE(CheckAll(product, operands, ArrayOf(DataType::kInt32, {16385, 0})).Passed());
  EXPECT_FALSE(CheckAll(product, operands, ArrayOf(DataType::kInt32, {16384, 0})).Passed());
}

TEST(Check, AcceptsRoundingButNotAMissingTerm) {
  for (const std::size_t k : {1U, 30U, 4000U}) {
    const Product product = Dense({.m = 9, .n = 7, .k = k});
    const Operands operands = RandomOperands(product, k);
    const SampledCheck sampled(product, operands);
    const Array right = MultiplyInFloat(product.call, operands, k);
    EXPECT_TRUE(CheckAll(product, operands, right).Passed()) << k;
    EXPECT_TRUE(sampled.Check(ReaderOf(right)).Passed()) << k;
    const Array wrong = MultiplyInFloat(product.call, operands, k - 1);
    EXPECT_GT(CheckAll(product, operands, wrong).wrong, 40U) << k;
    EXPECT_GT(sampled.Check(ReaderOf(wrong)).wrong, 40U) << k;
  }
}

TEST(Check, RefusesAnOutputThatWasNeverWritten) {
  const Product product = Dense({.m = 300, .n = 200, .k = 5});
  const Operands operands = RandomOperands(product, 1);
  EXPECT_EQ(CheckAll(product, operands, operands.c).wrong_nans, 60000U);
  EXPECT_FALSE(SampledCheck(product, operands).Check(ReaderOf(operands.c)).Passed());
}

TEST(Check, SaysWhereWrongElementsAndChangedGuardsLie) {
  Product product = Dense({.m = 9, .n = 7, .k = 3});
  product.call.c.ld = 10;
  const Operands operands = RandomOperands(product, 1);
  Array result = MultiplyInFloat(product.call, operands, 3);
  result.Set(19, 0);
  EXPECT_FALSE(CheckAll(product, operands, result).Passed());
  for (const std::size_t index : {21U, 22U, 23U, 28U}) result.Set(index, 1e9);
  const std::string text = Describe(CheckAll(product, operands, result));
  EXPECT_TRUE(text.starts_with("4 of 63 wrong (0 NaN) in rows 1-3,8, columns 2:")) << text;
  EXPECT_TRUE(text.ends_with("the first at index 19")) << text;
}

TEST(Check, ShortPeriodsGiveTheFullReference) {
  const Product product = Dense({.m = 150, .n = 140, .k = 20});
  Operands operands =
      OperandPool(DataType::kFloat, 1, Distribution::kNormal, OperandPool::Periods::kShort)
          .For(product);
  operands.c = Array(DataType::kFloat, operands.c.size());
  Array result = MultiplyInFloat(product.call, operands, 20);
  EXPECT_TRUE(CheckAll(product, operands, result).Passed());
  result.Set(20000, 1e9);
  EXPECT_EQ(CheckAll(product, operands, result).wrong, 1U);
}

TEST(Check, InfinitiesAndNansMustBeMatched) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_TRUE(Accepts({kInfinity, 0}, kInfinity, DataType::kFloat));
  EXPECT_FALSE(Accepts({kInfinity, kInfinity}, std::nan(""), DataType::kFloat));
  EXPECT_FALSE(Accepts({std::nan(""), 0}, 1, DataType::kFloat));
  EXPECT_TRUE(Accepts({70000, 1}, kInfinity, DataType::kHalf));
  EXPECT_FALSE(Accepts({70000, 1}, kInfinity, DataType::kFloat));
}

TEST(RotationCount, RotatesOnlyWhatMemoryBounds) {
  EXPECT_EQ(RotationCount(Dense({.m = 64, .n = 64, .k = 64}), 0), 1U);
  EXPECT_EQ(RotationCount(Dense({.m = 1024, .n = 1024, .k = 1024}), 0), 1U);
  EXPECT_EQ(RotationCount(Dense({.m = 1760, .n = 16, .k = 1760}), 0), 11U);
}

}  // namespace
}  // namespace clgemm::testbed
