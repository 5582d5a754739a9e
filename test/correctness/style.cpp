#include "test/correctness/style.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "autogemm/model/arithmetic.hpp"
#include "test/correctness/settings.hpp"

namespace clgemm::test {
namespace {

using autogemm::Problem;
using autogemm::RoundUp;
using autogemm::Shape;
using testbed::Random;

std::int64_t Between(Random& random, std::int64_t low, std::int64_t high) {
  return static_cast<std::int64_t>(
      random.Between(static_cast<std::size_t>(low), static_cast<std::size_t>(high)));
}

void DealEpilogue(Problem& problem, Dealer& dealer) {
  using enum Activation;
  const auto [bias, activation] =
      dealer.Deal<std::pair<Bias, Activation>>({{Bias::kNone, kNone},
                                                {Bias::kNone, kNone},
                                                {Bias::kPerRow, kGelu},
                                                {Bias::kPerColumn, kSilu},
                                                {Bias::kPerRow, kRelu},
                                                {Bias::kPerColumn, kNone},
                                                {Bias::kNone, kRelu}});
  if (autogemm::IsComplex(problem.InputType())) return;
  problem.epilogue.bias = bias;
  problem.epilogue.activation =
      problem.InputType() == DataType::kInt8 && activation != kNone ? kRelu : activation;
}

std::int64_t RandomExtent(Size size, std::int64_t tile, Random& random) {
  if (size == Size::kSeveralTiles) {
    return Between(random, 2 * tile, std::max<std::int64_t>(5 * tile, 70));
  }
  if (size == Size::kThin && random.Chance(0.6)) return random.Pick({1, 1, 1, 2, 3, 5, 8});
  if (random.Chance(0.25)) return Between(random, 1, std::max<std::int64_t>(tile, 24));
  return std::max<std::int64_t>(tile * Between(random, 1, 2) + random.Pick({-1, 0, 0, 1, 1, 7}), 1);
}

Shape RandomShape(Size size, const Shape& footprint, bool listed, Random& random) {
  Shape shape{RandomExtent(size, footprint.m, random), RandomExtent(size, footprint.n, random),
              RandomExtent(size, footprint.k, random)};
  if (size == Size::kDeep) shape.k = Between(random, 8 * footprint.k, 24 * footprint.k + 4000);
  if (size == Size::kLarge) {
    shape = {Between(random, 1200, 3600), Between(random, 1200, 3600), Between(random, 100, 900)};
  }
  if (listed || random.Chance(0.3)) {
    shape.batch = size == Size::kThin ? Between(random, 2, 40) : Between(random, 2, 4);
  }
  return shape;
}

/// Shrinks the longest extent, or for a deep problem the longer of m and n, until the work fits.
void LimitWork(Shape& shape, Size size) {
  // The host checks each element of C, which costs it what the device needs for this many steps.
  const double element_cost = std::min(400.0, std::cbrt(GetSettings().max_work) / 3);
  const auto work = [&] {
    return static_cast<double>(shape.m * shape.n * shape.batch) *
           std::max(static_cast<double>(shape.k), element_cost);
  };
  while (work() > GetSettings().max_work && std::max({shape.m, shape.n, shape.k}) > 1) {
    std::int64_t& wide = shape.m > shape.n ? shape.m : shape.n;
    const std::int64_t allowed_depth = size == Size::kDeep && wide > 1 ? 256 * wide : wide;
    std::int64_t& longest = shape.k > allowed_depth ? shape.k : wide;
    longest -= autogemm::CeilDiv(longest, 8);
  }
}

void Place(autogemm::Operand& operand, std::int64_t rows, std::int64_t columns, std::int64_t batch,
           std::int64_t granule, Random& random) {
  const auto padded = [&](std::int64_t least) {
    return RoundUp(least + (random.Chance(0.4) ? 0 : Between(random, 1, 20)), granule);
  };
  // Plans know only an offset's alignment, and the executor adds the rest.
  operand.offset = padded(0) + autogemm::kMaxAlignment * random.Pick({0, 1, 7});
  operand.ld = padded(rows);
  operand.stride = batch > 1 ? padded(operand.ld * columns) : 0;
  if (batch > 1 && random.Chance(0.2)) {
    // Items lie side by side within each column, as the heads of an attention layer do.
    operand.stride = padded(rows);
    operand.ld = padded(operand.stride * batch);
  }
}

AnyScalar RandomScalar(DataType input, Random& random) {
  if (input == DataType::kInt8) return random.Pick({1, -1, 2, -3, 1000});
  if (random.Chance(0.4)) return random.Pick({1, 1, -1});
  const double real = random.Chance(0.2) ? 1 : random.Normal();
  if (!autogemm::IsComplex(input)) return real;
  return {random.Chance(0.25) ? 0 : real, random.Normal()};
}

AnyScalar RandomBeta(DataType input, Random& random) {
  return random.Chance(0.4) ? random.Pick({0.0, 0.0, -0.0}) : RandomScalar(input, random);
}

void VaryItems(testbed::Product& product, Random& random) {
  std::vector<BatchItem<AnyScalar>> a_order = product.items;
  std::vector<BatchItem<AnyScalar>> b_order = product.items;
  random.Shuffle(a_order);
  random.Shuffle(b_order);
  random.Shuffle(product.items);
  for (std::size_t i = 0; i < product.items.size(); ++i) {
    BatchItem<AnyScalar>& item = product.items[i];
    item.alpha = i > 0 && random.Chance(0.25) ? 0.0 : RandomScalar(product.call.input, random);
    item.beta = RandomBeta(product.call.input, random);
    item.a_offset = a_order[i].a_offset;
    item.b_offset = b_order[i].b_offset;
  }
}

/// The same memory holds the transposed product in the other layout.
void MakeRowMajor(testbed::Product& product) {
  Call& call = product.call;
  call.layout = Layout::kRowMajor;
  std::swap(call.m, call.n);
  std::swap(call.a, call.b);
  const autogemm::InputTypes types = testbed::InputTypesOf(call);
  testbed::SetInputTypes(call, {types.b, types.a});
  std::swap(call.transpose_a, call.transpose_b);
  for (BatchItem<AnyScalar>& item : product.items) std::swap(item.a_offset, item.b_offset);
  Bias& bias = product.epilogue.bias;
  if (bias != Bias::kNone) bias = bias == Bias::kPerRow ? Bias::kPerColumn : Bias::kPerRow;
}

}  // namespace

Style DealStyle(const Subject& subject, Dealer& dealer, Random& random) {
  const auto transpose = [&](bool transposed) {
    if (!transposed) return Transpose::kNo;
    return random.Pick({Transpose::kYes, Transpose::kConjugate, Transpose::kConjugate});
  };
  const int pair = dealer.Deal<int>({0, 1, 2, 3});
  const Transpose transpose_a = transpose(pair / 2 == 1 || autogemm::IsBlocks(subject.input.a));
  const Transpose transpose_b = transpose(pair % 2 == 1 && !autogemm::IsBlocks(subject.input.b));
  Style style{.problem = subject.DenseProblem(transpose_a, transpose_b, {1, 1, 1})};
  style.problem.listed = dealer.Deal<int>({0, 0, 0, 0, 1}) == 1;
  DealEpilogue(style.problem, dealer);

  enum Alignment { kAll, kPlacementOnly, kMixed, kNothing };
  const auto alignment = dealer.Deal<Alignment>({kAll, kAll, kPlacementOnly, kMixed, kNothing});
  const std::int64_t vector = autogemm::kMaxAlignment / autogemm::SizeOf(subject.input.Weights());
  for (std::size_t i = 0; i < 3; ++i) {
    std::int64_t granule = alignment == kNothing ? 1 : std::max<std::int64_t>(vector, 4);
    if (alignment == kMixed) granule = std::gcd(granule, random.Pick({1, 2, 4, 16}));
    style.placement_granules.at(i) = granule;
    style.extent_granules.at(i) = alignment == kPlacementOnly ? 1 : std::gcd(granule, vector);
  }
  if (const DataType weights = subject.input.Weights(); autogemm::IsBlocks(weights)) {
    std::int64_t& granule =
        style.placement_granules.at(static_cast<std::size_t>(style.problem.WeightSide()));
    granule = std::lcm(granule, 2);
    style.extent_granules[2] = autogemm::BlockLengthOf(weights);
  }
  return style;
}

Problem RandomProblem(const Style& style, Size size, const Shape& footprint, Random& random) {
  Problem problem = style.problem;
  Shape& shape = problem.shape;
  shape = RandomShape(size, footprint, problem.listed, random);
  LimitWork(shape, size);
  shape.m = RoundUp(shape.m, style.extent_granules[0]);
  shape.n = RoundUp(shape.n, style.extent_granules[1]);
  shape.k = RoundUp(shape.k, style.extent_granules[2]);
  for (const autogemm::Side side : autogemm::kSides) {
    autogemm::Operand& operand = problem.Input(side);
    Place(operand, StoredRows(problem, side), StoredColumns(problem, side), shape.batch,
          style.placement_granules.at(static_cast<std::size_t>(side)), random);
    if (random.Chance(0.25)) operand.stride = 0;
  }
  Place(problem.c, shape.m, shape.n, shape.batch, style.placement_granules[2], random);
  if (problem.epilogue.bias != Bias::kNone) problem.bias.offset = random.Pick({0, 0, 1, 16, 35});
  return problem;
}

testbed::Product RandomProduct(const Problem& problem, Random& random) {
  testbed::Product product = testbed::ProductOf(problem);
  Call& call = product.call;
  call.alpha = RandomScalar(call.input, random);
  call.beta = RandomBeta(call.input, random);
  if (problem.listed) VaryItems(product, random);
  for (Transpose* transpose : {&call.transpose_a, &call.transpose_b}) {
    if (*transpose == Transpose::kYes && !autogemm::IsComplex(call.input) && random.Chance(0.3)) {
      *transpose = Transpose::kConjugate;
    }
  }
  if (random.Chance(0.5)) MakeRowMajor(product);
  return product;
}

}  // namespace clgemm::test
