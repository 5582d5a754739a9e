#include "library/runtime/prepare/known_answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "autogemm/parts/epilogue/activation.hpp"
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

KnownAnswer::KnownAnswer(const autogemm::Problem& problem, bool reads_c)
    : problem_(problem), reads_c_(reads_c) {
  const autogemm::Shape& shape = problem.shape;
  if (shape.k > 0) {
    Fill(Slot::kA, StoredRows(problem, Side::kA), StoredColumns(problem, Side::kA));
    Fill(Slot::kB, StoredRows(problem, Side::kB), StoredColumns(problem, Side::kB));
  }
  Fill(Slot::kC, shape.m, shape.n);
  if (problem.epilogue.bias != Bias::kNone) {
    Fill(Slot::kBias, problem.epilogue.bias == Bias::kPerRow ? shape.m : shape.n, 1);
  }
  if (problem.listed) FillItems();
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
  if (!reads_c_) return 0;
  return {problem_.listed && item > 0 ? 2.0 : -3.0,
          autogemm::IsComplex(problem_.InputType()) ? 2.0 : 0.0};
}

// Never 0, so that a term that is left out always shows.
AnyScalar KnownAnswer::Element(Slot slot, std::int64_t item, std::int64_t x, std::int64_t y) const {
  constexpr std::array<double, 4> kValues = {-2, -1, 1, 2};
  auto hash = static_cast<std::uint64_t>(((x << 24 | y) * 8 + item) * 8 + static_cast<int>(slot));
  for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U;
  return {kValues[hash >> 62],
          autogemm::IsComplex(problem_.InputType()) ? kValues[hash >> 60 & 3] : 0};
}

// Takes the operand's extents as it is stored.
void KnownAnswer::Fill(Slot role, std::int64_t rows, std::int64_t columns) {
  const Operand& operand = problem_.Of(role);
  const std::int64_t items = autogemm::IsMatrix(role) ? problem_.shape.batch : 1;
  const std::int64_t end = IndexOf(operand, items - 1, 0, 0) + std::max(operand.ld, rows) * columns;
  std::vector<std::byte>& buffer = Buffer(role);
  buffer.assign(ByteOffset(end + kGuardElements, operand.type), kUnusedByte);
  if (role == Slot::kC && !reads_c_) return;
  if (autogemm::IsBlocks(operand.type)) return FillBlocks(role, columns);

  const bool is_input = role == Slot::kA || role == Slot::kB;
  const bool k_major = is_input && IsKMajor(problem_, role == Slot::kA ? Side::kA : Side::kB);
  const std::int64_t period = !is_input ? rows : role == Slot::kA ? kRowPeriod : kColumnPeriod;
  for (std::int64_t item = 0; item < items; ++item) {
    for (std::int64_t column = 0; column < columns; ++column) {
      for (std::int64_t row = 0; row < rows; ++row) {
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
  if (line >= (role == Slot::kA ? problem_.shape.m : problem_.shape.n)) return 0;
  const std::int64_t block =
      IndexOf(operand, item, autogemm::ElementsFor(operand.type, step), line);
  return format->weight(&Contents(role)[ByteOffset(block, operand.type)],
                        static_cast<int>(step % format->length));
}

void KnownAnswer::FillItems() {
  const DataType accumulator = autogemm::AccumulatorOf(problem_.InputType());
  for (std::int64_t item = 0; item < problem_.shape.batch; ++item) {
    const autogemm::ListedItem entry{.a_offset = item * problem_.a.stride,
                                     .b_offset = item * problem_.b.stride,
                                     .c_offset = item * problem_.c.stride,
                                     .alpha = EncodeScalar(accumulator, Alpha(item)),
                                     .beta = EncodeScalar(accumulator, Beta(item))};
    std::ranges::copy(std::as_bytes(std::span(&entry, 1)),
                      std::back_inserter(Buffer(Slot::kItems)));
  }
}

// One period of rows for each of one period of columns.
std::vector<AnyScalar> KnownAnswer::InnerProducts(std::int64_t item) const {
  std::vector<AnyScalar> sums(kRowPeriod * kColumnPeriod);
  std::vector<AnyScalar> a(kRowPeriod);
  for (std::int64_t step = 0; step < problem_.shape.k; ++step) {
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
  AnyScalar value = Alpha(item) * sum + Beta(item) * Element(Slot::kC, item, row, column);
  if (problem_.epilogue.bias != Bias::kNone) {
    value += Element(Slot::kBias, 0, problem_.epilogue.bias == Bias::kPerRow ? row : column, 0);
  }
  return {autogemm::FunctionOf(problem_.epilogue.activation).apply(value.real()), value.imag()};
}

// Only a narrow output's rounding and a smooth activation are not exact.
bool KnownAnswer::Accepts(const AnyScalar& expected, const AnyScalar& got) const {
  if (got == expected) return true;
  const double magnitude = std::abs(expected);
  const bool is_smooth = !autogemm::FunctionOf(problem_.epilogue.activation).is_exact;
  double tolerance = is_smooth ? 1e-3 + 1e-5 * magnitude : 0;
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
    for (std::int64_t column = 0; column < shape.n; ++column) {
      std::byte* const first = &outside[ByteOffset(IndexOf(problem_.c, item, 0, column), type)];
      for (std::int64_t row = 0; row < shape.m; ++row) {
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
      std::fill_n(first, ByteOffset(shape.m, type), kUnusedByte);
    }
  }
  if (std::ranges::count(outside, kUnusedByte) != std::ssize(outside)) return "it wrote outside C";
  return std::nullopt;
}

}  // namespace clgemm::runtime
