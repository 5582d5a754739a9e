#include "library/routines/examples.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "autogemm/formats/format.hpp"

namespace clgemm::routines {
namespace {

using autogemm::RoutineKernels;
using runtime::Example;
using Values = std::vector<AnyScalar>;
using Examples = std::vector<Example>;

autogemm::View Dense(std::int64_t rows, std::int64_t columns, int traits = 0) {
  return {.rows = rows, .columns = columns, .row_step = 1, .column_step = rows, .traits = traits};
}

// A column-major matrix.
Values Tabulate(int rows, int columns, const std::function<AnyScalar(int, int)>& element) {
  Values values;
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < rows; ++i) values.push_back(element(i, j));
  }
  return values;
}

// Small integers, so that every sum is exact. Each `period` gives another sequence.
Values Integers(DataType type, int count, int period) {
  return Tabulate(count, 1, [&](int i, int /*j*/) {
    return AnyScalar(i * 3 % period - 3, autogemm::IsComplex(type) ? i % (period - 2) - 2 : 0);
  });
}

Examples ElementwiseExamples(const RoutineKernels& kernels) {
  using enum autogemm::Elementwise;
  using enum autogemm::View::Trait;
  constexpr int kOrder = 41;
  constexpr int kDepth = 3;
  const Values a = Integers(kernels.Type(), kOrder * kOrder, 7);
  const Values b = Integers(kernels.Type(), kDepth * kOrder, 5);
  const Values c = Integers(kernels.Type(), kOrder * kOrder, 11);
  const autogemm::View square = Dense(kOrder, kOrder);
  const auto at = [](const Values& values, int i, int j) { return values[i + j * kOrder]; };
  const auto sum = [&](int i, int j) { return 2.0 * at(a, i, j) - 3.0 * at(c, i, j); };
  const auto mirrored = [&](int i, int j) { return at(a, std::max(i, j), std::min(i, j)); };
  const auto product = [&](int i, int j) {
    if (i > j) return at(c, i, j);
    AnyScalar total = -3.0 * at(c, i, j);
    for (int l = 0; l < kDepth; ++l) total += 2.0 * at(a, i, l) * b[l + j * kDepth];
    return total;
  };
  return {{"a sum", kernels.PlanElementwise(kAdd, square, {}, square), 2, -3, a, b, c,
           Tabulate(kOrder, kOrder, sum)},
          {"a mirrored copy",
           kernels.PlanElementwise(kAdd, Dense(kOrder, kOrder, kLower | kMirrored), {}, square), 1,
           0, a, b, c, Tabulate(kOrder, kOrder, mirrored)},
          {"a triangle of a product",
           kernels.PlanElementwise(kMultiply, Dense(kOrder, kDepth), Dense(kDepth, kOrder),
                                   Dense(kOrder, kOrder, kUpper)),
           2, -3, a, b, c, Tabulate(kOrder, kOrder, product)},
          {"an exchange", kernels.PlanElementwise(kSwap, square, {}, square), 1, 0, a, b, c, a}};
}

Examples ReductionExamples(const RoutineKernels& kernels) {
  using enum autogemm::Reduction;
  constexpr int kLength = 4500;  // Two chunks.
  constexpr int kPlaceOfLargest = 4321;
  Values x = Integers(kernels.Type(), kLength, 7);
  const Values y = Integers(kernels.Type(), kLength, 11);
  x[kPlaceOfLargest] = -9;
  AnyScalar dot = 0;
  double squares = 0;
  double sizes = 0;
  for (int i = 0; i < kLength; ++i) {
    dot += x[i] * y[i];
    squares += std::norm(x[i]);
    sizes += std::abs(x[i].real()) + std::abs(x[i].imag());
  }
  const auto example = [&](const char* name, autogemm::Reduction reduction, bool with_scratch,
                           AnyScalar answer) {
    const autogemm::View vector = Dense(kLength, 1);
    return Example{name,
                   kernels.PlanReduction(reduction, vector, vector, {}, 0, with_scratch),
                   1,
                   0,
                   x,
                   y,
                   {0},
                   {answer},
                   reduction == kLargest};
  };
  return {example("a dot product", kDot, true, dot),
          example("a norm", kNorm, false, std::sqrt(squares)),
          example("a sum of sizes", kAbsoluteSum, true, sizes),
          example("a search", kLargest, true, kPlaceOfLargest)};
}

Examples TriangleExamples(const RoutineKernels& kernels) {
  using enum autogemm::Triangular;
  constexpr int kColumns = 67;
  // It ends within a step. A driver that limits loops may not take the largest triangle.
  const int order = std::min(kernels.LargestTriangle(), kernels.LimitsLoops() ? 32 : 1024) - 3;
  Values a = Integers(kernels.Type(), order * order, 7);
  // Division is not exact in OpenCL, and substitution would let its errors grow.
  for (int i = 0; i < order; ++i) a[i + i * order] = i % 2 == 0 ? 1024 : -512;
  const Values x = Integers(kernels.Type(), order * kColumns, 11);
  const Values b = Tabulate(order, kColumns, [&](int i, int j) {
    AnyScalar total = 0;
    for (int l = 0; l <= i; ++l) total += a[i + l * order] * x[l + j * order];
    return total;
  });
  const auto plan = [&](autogemm::Triangular operation) {
    return kernels.PlanTriangular(operation, Dense(order, order, autogemm::View::kLower),
                                  Dense(order, kColumns));
  };
  const auto negated = [](Values values) {
    for (AnyScalar& value : values) value = -value;
    return values;
  };
  return {{"a triangle times a matrix", plan(kMultiply), -1, 0, a, {}, x, negated(b)},
          {"a triangular system", plan(kSolve), -1, 0, a, {}, b, negated(x)}};
}

}  // namespace

Examples ExamplesFor(const RoutineKernels& kernels, std::string_view entry) {
  if (entry == "elementwise") return ElementwiseExamples(kernels);
  return entry == "reduce" ? ReductionExamples(kernels) : TriangleExamples(kernels);
}

}  // namespace clgemm::routines
