#include "library/runtime/prepare/known_answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "autogemm/parts/epilogue/activation.hpp"
#include "autogemm/parts/schedule/groups.hpp"
#include "library/runtime/validate/scalar.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Operand;
using autogemm::Side;
using autogemm::Slot;

// Rows of A and columns of B repeat at these periods, so there are few distinct inner products.
// They are primes that divide no tile, so a misplaced row or column still shows.
constexpr std::int64_t kRowPeriod = 29;
constexpr std::int64_t kColumnPeriod = 31;

constexpr std::byte kUnusedByte{0xff};  // A NaN in every floating-point type.
constexpr std::int64_t kGuardElements = 64;

std::size_t ByteOffset(std::int64_t index, DataType type) {
  return static_cast<std::size_t>(index * autogemm::SizeOf(type));
}

std::int64_t IndexOf(const Operand& operand, std::int64_t item, std::int64_t row,
                     std::int64_t column) {
  return operand.offset + item * operand.stride + row + column * operand.ld;
}

}  // namespace

KnownAnswer::KnownAnswer(const autogemm::Problem& problem, double beta, bool graded)
    : problem_(problem), beta_(beta), graded_(graded && !problem.Types().AreMixed()) {
  const autogemm::Shape& shape = problem.shape;
  if (shape.k > 0) {
    Fill(Slot::kA, StoredRows(problem, Side::kA), StoredColumns(problem, Side::kA));
    Fill(Slot::kB, StoredRows(problem, Side::kB), StoredColumns(problem, Side::kB));
  }
  const std::int64_t rows = OuterExtent(problem, Side::kA);
  const std::int64_t columns = OuterExtent(problem, Side::kB);
  Fill(Slot::kC, rows, columns);
  if (problem.epilogue.addend) Fill(Slot::kAddend, rows, columns);
  for (const Slot role : autogemm::kVectorSlots) {
    if (const auto side = SideOfVector(problem, role)) Fill(role, OuterExtent(problem, *side), 1);
  }
  if (problem.listed) FillItems();
  if (problem.HasGroups() && !problem.listed) FillCounts();
}

// Groups are uneven: the first counted one ends at an odd place, and later listed ones are smaller,
// though as well aligned.
KnownAnswer::Part KnownAnswer::PartOf(std::int64_t item) const {
  const autogemm::Shape& shape = problem_.shape;
  const auto size = [&](std::int64_t extent, int granule = 1) {
    const int less = std::max(granule, autogemm::kMaxAlignment);
    const bool shrinks = problem_.grouping == autogemm::Grouping::kListed && item > 0;
    return shrinks && extent > less ? extent - less : extent;
  };
  const auto range = [&](Side side) -> std::pair<std::int64_t, std::int64_t> {
    if (!IsCounted(problem_, side)) return {0, size(shape.Outer(side))};
    const std::int64_t border = (shape.Outer(side) + 2) | 1;
    return {item == 0 ? 0 : border, item + 1 == shape.batch ? problem_.total : border};
  };
  const auto [row, end_row] = range(Side::kA);
  const auto [column, end_column] = range(Side::kB);
  return {row, end_row, column, end_column,
          size(shape.k, autogemm::BlockLengthOf(problem_.Types().Weights()))};
}

std::span<const std::byte> KnownAnswer::Contents(Slot slot) const {
  return buffers_[static_cast<std::size_t>(slot)];
}

std::vector<std::byte>& KnownAnswer::Buffer(Slot slot) {
  return buffers_[static_cast<std::size_t>(slot)];
}

AnyScalar KnownAnswer::Alpha(std::int64_t item) const {
  return {problem_.listed && item > 0 ? -1.0 : 2.0,
          autogemm::IsComplex(problem_.InputType()) ? 1.0 : 0.0};
}

AnyScalar KnownAnswer::Beta(std::int64_t item) const {
  if (beta_ == 0) return 0;
  return {problem_.listed && item > 0 ? 2.0 : beta_,
          autogemm::IsComplex(problem_.InputType()) ? 2.0 : 0.0};
}

// Never 0, so that a term that is left out always shows.
AnyScalar KnownAnswer::Element(Slot slot, std::int64_t item, std::int64_t x, std::int64_t y) const {
  constexpr std::array<double, 4> kValues = {-2, -1, 1, 2};
  if (problem_.Of(slot).stride == 0) item = 0;
  auto hash = static_cast<std::uint64_t>(((x << 24 | y) * 8 + item) * 8 + static_cast<int>(slot));
  for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U;
  const AnyScalar value{kValues[hash >> 62],
                        autogemm::IsComplex(problem_.InputType()) ? kValues[hash >> 60 & 3] : 0};
  if (slot != Slot::kA && slot != Slot::kB) return value;
  const double grade = !graded_ || y % 2 == 0 ? 1 : slot == Slot::kA ? 0x1p40 : 0x1p-40;
  return value * (grade * Lengthening(slot, x, y, hash, std::abs(value.real())));
}

// A factor that gives an input's element, of that size, bits in further planes.
double KnownAnswer::Lengthening(Slot input, std::int64_t line, std::int64_t step,
                                std::uint64_t hash, double size) const {
  const bool is_split = problem_.mode == MathMode::kSplit;
  if (!is_split && problem_.mode != MathMode::kEmulated) return 1;
  // Weights have no room for more bits, and those of blocks leave the sums none.
  if (problem_.Of(input).type != problem_.InputType() ||
      autogemm::IsBlocks(problem_.Types().Weights()))
    return 1;
  // Only full significands have residues other than 0 for every modulus.
  if (autogemm::NeedsFp64(problem_.InputType()))
    return 1 + static_cast<double>(hash >> 16 & 0xfffffffffff) * 0x1p-52;
  // Each line has one value that fills its planes, where the other input's have one plane, so sums
  // stay below 2^21, and exact once scaled. At one step, both inputs reach split's middle plane.
  if (is_split && step == 2) return 0x201 / size;
  const std::int64_t place = line * (problem_.shape.k / 3) / kColumnPeriod;
  if (step != 3 * place + (input == Slot::kA ? 0 : 1)) return 1;
  return is_split ? 0x40201 / size : 0x801;
}

// Takes the operand's extents as it is stored.
void KnownAnswer::Fill(Slot role, std::int64_t rows, std::int64_t columns) {
  const Operand& operand = problem_.Of(role);
  const std::int64_t items = problem_.shape.batch;
  const std::int64_t end = IndexOf(operand, items - 1, 0, 0) + std::max(operand.ld, rows) * columns;
  std::vector<std::byte>& buffer = Buffer(role);
  buffer.assign(ByteOffset(end + kGuardElements, operand.type), kUnusedByte);
  const Slot old = problem_.epilogue.addend ? Slot::kAddend : Slot::kC;
  if ((role == Slot::kC || role == Slot::kAddend) && (role != old || beta_ == 0)) return;
  if (autogemm::IsBlocks(operand.type)) return FillBlocks(role, columns);

  const bool is_input = role == Slot::kA || role == Slot::kB;
  const bool k_major = is_input && IsKMajor(problem_, role == Slot::kA ? Side::kA : Side::kB);
  const std::int64_t period = !is_input ? rows : role == Slot::kA ? kRowPeriod : kColumnPeriod;
  for (std::int64_t item = 0; item < items; ++item) {
    const Part part = role == old ? PartOf(item) : Part{0, rows, 0, columns};
    for (std::int64_t column = part.column; column < part.end_column; ++column) {
      for (std::int64_t row = part.row; row < part.end_row; ++row) {
        const AnyScalar value =
            Element(role, item, (k_major ? column : row) % period, k_major ? row : column);
        autogemm::Encode(operand.type,
                         operand.transpose == Transpose::kConjugate ? std::conj(value) : value,
                         &buffer[ByteOffset(IndexOf(operand, item, row, column), operand.type)]);
      }
    }
  }
}

void KnownAnswer::FillBlocks(Slot role, std::int64_t lines) {
  const Operand& operand = problem_.Of(role);
  const autogemm::BlockFormat& format = *autogemm::FormatOf(operand.type).blocks;
  const std::int64_t period = role == Slot::kA ? kRowPeriod : kColumnPeriod;
  for (std::int64_t item = 0; item < problem_.shape.batch; ++item) {
    for (std::int64_t line = 0; line < lines; ++line) {
      for (std::int64_t block = 0; block < problem_.shape.k / format.length; ++block) {
        MakeBlock(format, static_cast<std::uint64_t>((block * period + line % period) * 8 + item),
                  2 * Element(role, item, line % period, block).real(), /*few_bits=*/true,
                  &Buffer(role)[ByteOffset(IndexOf(operand, item, block * format.bytes, line),
                                           operand.type)]);
      }
    }
  }
}

// An element of a row of op(A) or a column of op(B).
AnyScalar KnownAnswer::Factor(Slot role, std::int64_t item, std::int64_t line,
                              std::int64_t step) const {
  const Operand& operand = problem_.Of(role);
  const autogemm::BlockFormat* format = autogemm::FormatOf(operand.type).blocks;
  if (format == nullptr) return Element(role, item, line, step);
  if (line >= OuterExtent(problem_, role == Slot::kA ? Side::kA : Side::kB)) return 0;
  const std::int64_t block =
      IndexOf(operand, item, autogemm::ElementsFor(operand.type, step), line);
  return format->weight(&Contents(role)[ByteOffset(block, operand.type)],
                        static_cast<int>(step % format->length));
}

void KnownAnswer::FillItems() {
  const DataType scalar = autogemm::AccumulatorOf(problem_.c.type);
  std::vector<autogemm::ListedItem> table;
  std::vector<autogemm::GroupSizes> sizes;
  for (std::int64_t item = 0; item < problem_.shape.batch; ++item) {
    table.push_back({.a_offset = item * problem_.a.stride,
                     .b_offset = item * problem_.b.stride,
                     .c_offset = item * problem_.c.stride,
                     .addend_ld = problem_.addend.ld,
                     .alpha = EncodeScalar(scalar, Alpha(item)),
                     .beta = EncodeScalar(scalar, Beta(item))});
    const Part part = PartOf(item);
    sizes.push_back({.m = static_cast<std::int32_t>(part.end_row),
                     .n = static_cast<std::int32_t>(part.end_column),
                     .k = static_cast<std::int32_t>(part.k),
                     .lda = problem_.a.ld,
                     .ldb = problem_.b.ld,
                     .ldc = problem_.c.ld});
  }
  if (problem_.HasGroups()) AppendSizes(sizes, table);
  std::ranges::copy(std::as_bytes(std::span(table)), std::back_inserter(Buffer(Slot::kItems)));
}

// The last group asks for far more than is left.
void KnownAnswer::FillCounts() {
  std::vector counts(static_cast<std::size_t>(problem_.counts.offset + problem_.shape.batch),
                     std::numeric_limits<std::int32_t>::max());
  if (problem_.shape.batch > 1) {
    const Part first = PartOf(0);
    counts[static_cast<std::size_t>(problem_.counts.offset)] =
        static_cast<std::int32_t>(IsCounted(problem_, Side::kA) ? first.end_row : first.end_column);
  }
  std::ranges::copy(std::as_bytes(std::span(counts)), std::back_inserter(Buffer(Slot::kCounts)));
}

// One period of rows for each of one period of columns.
std::vector<AnyScalar> KnownAnswer::InnerProducts(std::int64_t item) const {
  std::vector<AnyScalar> sums(kRowPeriod * kColumnPeriod);
  std::vector<AnyScalar> a(kRowPeriod);
  for (std::int64_t step = 0; step < PartOf(item).k; ++step) {
    for (std::int64_t row = 0; AnyScalar & element : a)
      element = Factor(Slot::kA, item, row++, step);
    auto sum = sums.begin();
    for (std::int64_t column = 0; column < kColumnPeriod; ++column) {
      const AnyScalar b = Factor(Slot::kB, item, column, step);
      for (const AnyScalar& element : a) *sum++ += element * b;
    }
  }
  return sums;
}

AnyScalar KnownAnswer::Expected(const AnyScalar& sum, std::int64_t item, std::int64_t row,
                                std::int64_t column) const {
  const auto term = [&](Slot role, double if_none) -> AnyScalar {
    const std::optional<Side> side = SideOfVector(problem_, role);
    return side ? Element(role, item, side == Side::kA ? row : column, 0) : if_none;
  };
  const AnyScalar old =
      Element(problem_.epilogue.addend ? Slot::kAddend : Slot::kC, item, row, column);
  const AnyScalar value =
      Alpha(item) * sum * term(Slot::kRowScales, 1).real() * term(Slot::kColumnScales, 1).real() +
      Beta(item) * old + term(Slot::kBias, 0);
  return {autogemm::FunctionOf(problem_.epilogue.activation).apply(value.real()), value.imag()};
}

// Only a narrow output's rounding, a smooth activation and sums of full significands are not exact.
bool KnownAnswer::Accepts(const AnyScalar& expected, const AnyScalar& got) const {
  if (got == expected) return true;
  const double magnitude = std::abs(expected);
  const bool is_smooth = !autogemm::FunctionOf(problem_.epilogue.activation).is_exact;
  double tolerance = is_smooth ? 1e-3 + 1e-5 * magnitude : 0;
  if (problem_.mode == MathMode::kEmulated && autogemm::NeedsFp64(problem_.InputType()))
    tolerance += 1e-10;
  if (problem_.c.type != autogemm::AccumulatorOf(problem_.InputType())) {
    tolerance += autogemm::FormatOf(problem_.c.type).roundoff * magnitude;
  }
  return std::abs(got - expected) <= tolerance;
}

std::optional<std::string> KnownAnswer::FindFault(std::span<const std::byte> result) const {
  const autogemm::Shape& shape = problem_.shape;
  const DataType type = problem_.c.type;
  std::vector<std::byte> outside(result.begin(), result.end());
  for (std::int64_t item = 0; item < shape.batch; ++item) {
    const std::vector<AnyScalar> sums = InnerProducts(item);
    const Part part = PartOf(item);
    for (std::int64_t column = part.column; column < part.end_column; ++column) {
      std::byte* const first = &outside[ByteOffset(IndexOf(problem_.c, item, 0, column), type)];
      for (std::int64_t row = part.row; row < part.end_row; ++row) {
        const auto sum =
            static_cast<std::size_t>(column % kColumnPeriod * kRowPeriod + row % kRowPeriod);
        const AnyScalar expected = Expected(sums[sum], item, row, column);
        const AnyScalar got = autogemm::Decode(type, first + ByteOffset(row, type));
        if (Accepts(expected, got)) continue;
        const auto text = [&](const AnyScalar& value) {
          return autogemm::IsComplex(type) ? fmt::format("({}, {})", value.real(), value.imag())
                                           : fmt::format("{}", value.real());
        };
        return fmt::format("C({}, {}) is {} instead of {}", row, column, text(got), text(expected));
      }
      std::fill(first + ByteOffset(part.row, type), first + ByteOffset(part.end_row, type),
                kUnusedByte);
    }
  }
  if (std::ranges::count(outside, kUnusedByte) != std::ssize(outside)) return "it wrote outside C";
  return std::nullopt;
}

}  // namespace clgemm::runtime
