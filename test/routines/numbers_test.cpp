// What whole numbers cannot show: range, rounding, NaNs and the stability of solves.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "test/routines/trial.hpp"

namespace clgemm::test {
namespace {

using testbed::Array;
using testbed::Value;

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

opencl::Buffer BufferOf(DataType type, const std::vector<Value>& values) {
  Array array(type, values.size());
  for (std::size_t i = 0; i < values.size(); ++i) array.Set(i, values[i]);
  return Upload(SharedDevice(), array);
}

// Of a real type.
double Reduced(Routine routine, DataType type, const std::vector<Value>& values) {
  const opencl::Buffer x = BufferOf(type, values);
  const opencl::Buffer result = BufferOf(type, {-1});
  Run(SharedDevice().queue.get(), {.routine = routine,
                                   .type = type,
                                   .n = values.size(),
                                   .x = {x.get()},
                                   .y = {x.get()},
                                   .result = {result.get()}});
  const bool is_index = routine == Routine::kIamax || routine == Routine::kIamin;
  return Download(SharedDevice(), result.get(), is_index ? DataType::kInt32 : type, 1)
      .Get(0)
      .real();
}

TEST(RoutineNumbers, ANormSpansTheWholeRange) {
  for (const auto& [type, largest] :
       {std::pair(DataType::kFloat, 125), {DataType::kDouble, 1021}}) {
    if (!SharedDevice().Supports(type)) continue;
    const double tolerance = 8 * autogemm::FormatOf(type).roundoff;
    for (int exponent = -largest; exponent <= largest; ++exponent) {
      // The two also fall on either side of each threshold between the sums.
      const double unit = std::ldexp(1, exponent);
      EXPECT_NEAR(Reduced(Routine::kNrm2, type, {3 * unit, 0, -4.5 * unit}) / unit,
                  std::hypot(3, 4.5), 6 * tolerance)
          << "at 2^" << exponent;
    }
    EXPECT_EQ(Reduced(Routine::kNrm2, type, {1e-30, kInfinite, 1}), kInfinite);
    for (const double other : {1e-30, 1.0, 1e30, kInfinite}) {
      EXPECT_TRUE(std::isnan(Reduced(Routine::kNrm2, type, {other, kNotANumber})));
    }
  }
}

TEST(RoutineNumbers, ASearchPassesOverNansButTheFirst) {
  const DataType type = DataType::kFloat;
  EXPECT_EQ(Reduced(Routine::kIamax, type, {1, kNotANumber, -3, 3}), 2);
  EXPECT_EQ(Reduced(Routine::kIamin, type, {2, kNotANumber, -1, 1}), 2);
  EXPECT_EQ(Reduced(Routine::kIamax, type, {kNotANumber, kInfinite}), 0);
  EXPECT_EQ(Reduced(Routine::kIamin, type, {kInfinite, kNotANumber, kInfinite}), 0);
  std::vector<Value> many(70001, 1);
  many[66000] = many[70000] = 2;
  EXPECT_EQ(Reduced(Routine::kIamax, type, many), 66000);
}

TEST(RoutineNumbers, AReductionHasTheSameBitsWithoutScratch) {
  testbed::Random random(1);
  std::vector<Value> values(50000);
  for (Value& value : values) value = random.Normal();
  for (const Routine routine : {Routine::kDot, Routine::kNrm2, Routine::kAsum}) {
    SetScratchLimit(0);
    const double without = Reduced(routine, DataType::kFloat, values);
    SetScratchLimit(1 << 26);
    EXPECT_EQ(Reduced(routine, DataType::kFloat, values), without);
  }
}

TEST(RoutineNumbers, ScalingByZeroKeepsNans) {
  const opencl::Buffer x = BufferOf(DataType::kFloat, {kNotANumber, 2});
  Scal<float>(SharedDevice().queue.get(), 2, 0, {x.get()});
  const Array scaled = Download(SharedDevice(), x.get(), DataType::kFloat, 2);
  EXPECT_TRUE(std::isnan(scaled.Get(0).real()));
  EXPECT_EQ(scaled.Get(1), 0.0);
}

TEST(RoutineNumbers, AComplexSolveSquaresNothing) {
  const DataType type = DataType::kComplexFloat;
  for (const Value pivot : {Value(3e30, 4e30), Value(-4e-30, 3e-30)}) {
    const opencl::Buffer a = BufferOf(type, {pivot});
    const opencl::Buffer x = BufferOf(type, {pivot * Value(1, -2)});
    clgemm::Run(
        SharedDevice().queue.get(),
        {.routine = Routine::kTrsv, .type = type, .n = 1, .a = {a.get(), 1}, .x = {x.get()}});
    EXPECT_LT(std::abs(Download(SharedDevice(), x.get(), type, 1).Get(0) - Value(1, -2)), 2e-6);
  }
}

// A random triangle's condition number grows exponentially with its order. Substitution still
// leaves a residual within order * roundoff * |A| |x| in each row, which inverting blocks does not.
TEST(RoutineNumbers, ASolveIsBackwardStableOnAnIllConditionedTriangle) {
  constexpr std::size_t kOrder = 100;
  constexpr std::size_t kColumns = 3;
  const DataType type = DataType::kFloat;
  testbed::Random random(2);
  const Array a = RandomArray(type, kOrder * kOrder, testbed::Distribution::kNormal, random);
  const Array truth = RandomArray(type, kOrder * kColumns, testbed::Distribution::kNormal, random);
  // An element of A * x, and of |A| |x|.
  const auto product = [&](const Array& x, std::size_t element) {
    const std::size_t row = element % kOrder;
    std::pair<double, double> sums;
    for (std::size_t j = 0; j <= row; ++j) {
      const double term = a.Get(row + j * kOrder).real() * x.Get(element - row + j).real();
      sums = {sums.first + term, sums.second + std::abs(term)};
    }
    return sums;
  };
  Array b(type, truth.size());
  for (std::size_t i = 0; i < b.size(); ++i) b.Set(i, product(truth, i).first);

  const opencl::Buffer a_buffer = Upload(SharedDevice(), a);
  const opencl::Buffer b_buffer = Upload(SharedDevice(), b);
  Trsm<float>(SharedDevice().queue.get(), Layout::kColumnMajor, Side::kLeft, Triangle::kLower,
              Transpose::kNo, Diagonal::kNonUnit, kOrder, kColumns, 1, {a_buffer.get(), kOrder},
              {b_buffer.get(), kOrder});
  const Array x = Download(SharedDevice(), b_buffer.get(), type, b.size());
  EXPECT_GT(std::abs(x.Get(kOrder - 1) - truth.Get(kOrder - 1)), 1) << "A is too well conditioned";
  for (std::size_t i = 0; i < b.size(); ++i) {
    const auto [sum, magnitude] = product(x, i);
    ASSERT_NEAR(sum, b.Get(i).real(), kOrder * 0x1p-24 * magnitude) << "element " << i;
  }
}

}  // namespace
}  // namespace clgemm::test
