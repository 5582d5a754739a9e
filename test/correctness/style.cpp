#include "test/correctness/style.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "autogemm/model/arithmetic.hpp"
#include "test/correctness/settings.hpp"

namespace clgemm::test {
namespace {

using autogemm::Grouping;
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
      problem.c.type == DataType::kInt32 && activation != kNone ? kRelu : activation;
}

// Everything that the type takes, or a random half of it.
void DrawExtension(Style& style, bool everything, Random& random) {
  Problem& problem = style.problem;
  autogemm::EpilogueSteps& steps = problem.epilogue;
  const auto has = [&] { return everything || random.Chance(0.5); };
  steps.addend = has();
  if (autogemm::IsComplex(problem.c.type)) return;
  style.has_bias_stride = has();
  if (everything && steps.bias == Bias::kNone) steps.bias = Bias::kPerRow;
  if (autogemm::IsInteger(problem.c.type)) return;
  steps.row_scales = has();
  steps.column_scales = has();
  if (has()) problem.bias.type = autogemm::AccumulatorOf(problem.c.type);
  if (has()) steps.activation = Activation::kGeluTanh;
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

AnyScalar RandomScalar(DataType output, Random& random) {
  if (output == DataType::kInt32) return random.Pick({1, -1, 2, -3, 1000});
  if (random.Chance(0.4)) return random.Pick({1, 1, -1});
  const double real = random.Chance(0.2) ? 1 : random.Normal();
  if (!autogemm::IsComplex(output)) return real;
  return {random.Chance(0.25) ? 0 : real, random.Normal()};
}

// Most sums of int8 are too large for a half.
AnyScalar RandomAlpha(const Call& call, Random& random) {
  const bool converts = call.input == DataType::kInt8 && call.output != DataType::kInt32;
  return RandomScalar(call.output, random) * (converts ? 0x1p-12 : 1);
}

AnyScalar RandomBeta(const Call& call, Random& random) {
  return random.Chance(0.4) ? random.Pick({0.0, 0.0, -0.0}) : RandomScalar(call.output, random);
}

void VaryItems(testbed::Product& product, Random& random) {
  std::vector<BatchItem<AnyScalar>> a_order = product.items;
  std::vector<BatchItem<AnyScalar>> b_order = product.items;
  random.Shuffle(a_order);
  random.Shuffle(b_order);
  random.Shuffle(product.items);
  for (std::size_t i = 0; i < product.items.size(); ++i) {
    BatchItem<AnyScalar>& item = product.items[i];
    item.alpha = i > 0 && random.Chance(0.25) ? 0.0 : RandomAlpha(product.call, random);
    item.beta = RandomBeta(product.call, random);
    item.a_offset = a_order[i].a_offset;
    item.b_offset = b_order[i].b_offset;
  }
}

void KeepReadingC(testbed::Product& product) {
  const auto keep = [](auto& first) {
    if (first.beta == 0.0) first.beta = -1;
  };
  keep(product.call);
  if (!product.items.empty()) keep(product.items.front());
  for (Group& group : product.groups) {
    if (group.m == product.call.m && group.n == product.call.n) keep(group);
  }
}

// The first group keeps its sizes. The others get smaller ones that are as well aligned, so that
// they need no other kernel, or none, and columns that lie closer together.
void VaryGroups(testbed::Product& product, Random& random) {
  const Call& call = product.call;
  const auto shorter = [&](std::size_t extent, std::size_t step) {
    return random.Chance(0.1) ? 0 : extent - step * random.Between(0, extent / step);
  };
  const auto block =
      static_cast<std::size_t>(autogemm::BlockLengthOf(testbed::InputTypesOf(call).Weights()));
  constexpr std::size_t kStep = autogemm::kMaxAlignment;
  for (std::size_t i = 0; i < product.groups.size(); ++i) {
    Group& group = product.groups[i];
    group.alpha = i > 0 && random.Chance(0.1) ? 0.0 : RandomAlpha(call, random);
    group.beta = RandomBeta(call, random);
    if (i == 0) continue;
    group.m = shorter(group.m, kStep);
    group.n = shorter(group.n, kStep);
    group.k = shorter(group.k, std::max(kStep, block));
    const Call part = PartOf(product, i).call;
    // Where items lie side by side within each column, C's would collide.
    const bool may_narrow_c = !call.d && call.c.stride >= call.c.ld;
    for (const auto& [role, ld] :
         {std::pair(testbed::Role::kA, &group.lda), std::pair(testbed::Role::kB, &group.ldb),
          std::pair(testbed::Role::kC, &group.ldc)}) {
      const std::size_t whole = MatrixOf(call, role).ld;
      const bool has_room = whole > StorageOf(part, role).line_length + kStep;
      // Blocks that two groups read at different places would be garbage for one of them.
      if (has_room && (role == testbed::Role::kC ? may_narrow_c : block == 1) && random.Chance(0.5))
        *ld = whole - kStep;
    }
  }
  random.Shuffle(product.groups);
}

// Counts need not add up to m, and may be anything at all.
void VaryCounts(testbed::Product& product, Random& random) {
  const auto mean = static_cast<std::size_t>(product.row_counts.front());
  for (std::int32_t& count : product.row_counts) {
    count = static_cast<std::int32_t>(random.Between(0, 2 * mean));
    if (random.Chance(0.2)) count = random.Pick({0, 0, 1, -1, INT32_MIN});
  }
  if (random.Chance(0.3)) product.row_counts.back() = INT32_MAX;
  product.call.row_counts = RowCounts{.offset = random.Between(0, 3)};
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
  if (subject.grouping) {
    style.problem.grouping = *subject.grouping;
    style.problem.listed = *subject.grouping == Grouping::kListed ||
                           (style.problem.listed && *subject.grouping == Grouping::kNone);
    DrawExtension(style, dealer.Deal<int>({0, 1, 1}) == 1, random);
  }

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
  shape = RandomShape(size, footprint, problem.listed || problem.HasGroups(), random);
  LimitWork(shape, size);
  shape.m = RoundUp(shape.m, style.extent_granules[0]);
  shape.n = RoundUp(shape.n, style.extent_granules[1]);
  shape.k = RoundUp(shape.k, style.extent_granules[2]);
  if (problem.HasGroups()) {
    const std::int64_t counted = IsCounted(problem, autogemm::Side::kA) ? shape.m : shape.n;
    problem.total = problem.listed ? shape.m * shape.n * shape.batch
                                   : counted * shape.batch - Between(random, 0, shape.batch - 1);
  }
  for (const autogemm::Side side : autogemm::kSides) {
    autogemm::Operand& operand = problem.Input(side);
    Place(operand, StoredRows(problem, side), StoredColumns(problem, side), shape.batch,
          style.placement_granules.at(static_cast<std::size_t>(side)), random);
    if (random.Chance(0.25) || IsCounted(problem, side)) operand.stride = 0;
  }
  const bool is_counted = problem.HasGroups() && !problem.listed;
  const auto place_like_c = [&](autogemm::Operand& operand) {
    Place(operand, OuterExtent(problem, autogemm::Side::kA),
          OuterExtent(problem, autogemm::Side::kB), is_counted ? 1 : shape.batch,
          style.placement_granules[2], random);
  };
  place_like_c(problem.c);
  if (problem.epilogue.addend) {
    place_like_c(problem.addend);
    if (random.Chance(0.25)) problem.addend.stride = 0;
    if (problem.listed) problem.addend.stride = problem.c.stride;
  }
  for (const autogemm::Slot role : autogemm::kVectorSlots) {
    const std::optional<autogemm::Side> side = SideOfVector(problem, role);
    if (!side) continue;
    problem.Of(role).offset = random.Pick({0, 0, 1, 16, 35});
    const bool has_stride =
        role == autogemm::Slot::kBias ? style.has_bias_stride : random.Chance(0.6);
    if (has_stride && shape.batch > 1)
      problem.Of(role).stride = OuterExtent(problem, *side) + random.Pick({0, 3});
  }
  return problem;
}

testbed::Product RandomProduct(const Problem& problem, Random& random) {
  testbed::Product product = testbed::ProductOf(problem);
  Call& call = product.call;
  call.alpha = RandomAlpha(call, random);
  call.beta = RandomBeta(call, random);
  if (!product.items.empty()) VaryItems(product, random);
  if (!product.groups.empty()) VaryGroups(product, random);
  if (!product.row_counts.empty()) VaryCounts(product, random);
  // Without a beta, a D is a plain C, which has other kernels.
  if (call.d) KeepReadingC(product);
  for (Transpose* transpose : {&call.transpose_a, &call.transpose_b}) {
    if (*transpose == Transpose::kYes && !autogemm::IsComplex(call.input) && random.Chance(0.3)) {
      *transpose = Transpose::kConjugate;
    }
  }
  if (random.Chance(0.5) && product.row_counts.empty()) SwitchLayout(product);
  return product;
}

}  // namespace clgemm::test
