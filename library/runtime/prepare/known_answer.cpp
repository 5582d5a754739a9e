#include "library/runtime/prepare/known_answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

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

constexpr int kHalfBias = 15;
constexpr int kFloatBias = 127;

std::int64_t PeriodOf(Side side) { return side == Side::kA ? kRowPeriod : kColumnPeriod; }

template <typename T>
T Load(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof(value));
  return value;
}

// For small integers other than 0, which need no rounding.
void Store(DataType type, const AnyScalar& value, std::byte* element) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value.real()));
  if (type == DataType::kHalf || type == DataType::kBFloat16) {
    const std::uint32_t half_magnitude =
        ((bits & 0x7fffffffU) - (std::uint32_t{kFloatBias - kHalfBias} << 23)) >> 13;
    const auto narrow = static_cast<std::uint16_t>(
        type == DataType::kHalf ? ((bits >> 16) & 0x8000U) | half_magnitude : bits >> 16);
    std::memcpy(element, &narrow, sizeof(narrow));
  } else if (type == DataType::kInt8) {
    *element = static_cast<std::byte>(static_cast<std::int8_t>(value.real()));
  } else {
    std::memcpy(element, EncodeScalar(type, value).data(),
                static_cast<std::size_t>(autogemm::SizeOf(type)));
  }
}

AnyScalar LoadOutput(DataType type, const std::byte* element) {
  switch (type) {
    case DataType::kDouble:
      return Load<double>(element);
    case DataType::kComplexFloat:
      return {Load<float>(element), Load<float>(element + sizeof(float))};
    case DataType::kComplexDouble:
      return {Load<double>(element), Load<double>(element + sizeof(double))};
    case DataType::kInt32:
      return Load<std::int32_t>(element);
    case DataType::kBFloat16:
      return std::bit_cast<float>(std::uint32_t{Load<std::uint16_t>(element)} << 16);
    case DataType::kHalf: {
      // Infinities and NaNs come out past 65504, where no expected value lies.
      const std::uint32_t bits = Load<std::uint16_t>(element);
      const auto shifted = std::bit_cast<float>((bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13);
      return std::ldexp(double{shifted}, kFloatBias - kHalfBias);
    }
    default:
      return Load<float>(element);
  }
}

double Activate(Activation activation, double x) {
  switch (activation) {
    case Activation::kRelu:
      return std::max(x, 0.0);
    case Activation::kGelu:
      return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Activation::kSilu:
      return x / (1 + std::exp(-x));
    default:
      return x;
  }
}

std::size_t ByteOffset(std::int64_t index, DataType type) {
  return static_cast<std::size_t>(index * autogemm::SizeOf(type));
}

std::int64_t IndexOf(const Operand& operand, std::int64_t item, std::int64_t row,
                     std::int64_t column) {
  return operand.offset + item * operand.stride + row + column * operand.ld;
}

std::vector<std::byte> UnusedBuffer(std::int64_t elements, DataType type) {
  std::vector<std::byte> buffer(ByteOffset(elements + kGuardElements, type), kUnusedByte);
  return buffer;
}

}  // namespace

KnownAnswer::KnownAnswer(const autogemm::Problem& problem, bool reads_c)
    : problem_(problem), reads_c_(reads_c) {
  if (problem.shape.k > 0) {
    for (const Side side : autogemm::kSides) FillInput(side);
  }
  FillOutput();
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
          autogemm::IsComplex(problem_.input) ? 1.0 : 0.0};
}

AnyScalar KnownAnswer::Beta(std::int64_t item) const {
  if (!reads_c_) return 0;
  return {problem_.listed && item > 0 ? 2.0 : -3.0,
          autogemm::IsComplex(problem_.input) ? 2.0 : 0.0};
}

// Never 0, so that a term that is left out always shows.
AnyScalar KnownAnswer::Element(Slot slot, std::int64_t item, std::int64_t x, std::int64_t y) const {
  constexpr std::array<double, 4> kValues = {-2, -1, 1, 2};
  auto hash = static_cast<std::uint64_t>(((x << 24 | y) * 8 + item) * 8 + static_cast<int>(slot));
  for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U;
  return {kValues[hash >> 62], autogemm::IsComplex(problem_.input) ? kValues[hash >> 60 & 3] : 0};
}

void KnownAnswer::FillInput(Side side) {
  const Operand& operand = problem_.Input(side);
  const bool k_major = autogemm::IsKMajor(problem_, side);
  const std::int64_t rows = autogemm::StoredRows(problem_, side);
  const std::int64_t columns = autogemm::StoredColumns(problem_, side);
  std::vector<std::byte>& buffer = Buffer(operand.slot);
  buffer = UnusedBuffer(IndexOf(operand, problem_.shape.batch - 1, 0, columns), problem_.input);
  for (std::int64_t item = 0; item < problem_.shape.batch; ++item) {
    for (std::int64_t column = 0; column < columns; ++column) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const AnyScalar value = Element(
            operand.slot, item, (k_major ? column : row) % PeriodOf(side), k_major ? row : column);
        Store(problem_.input, operand.transpose == Transpose::kConjugate ? std::conj(value) : value,
              &buffer[ByteOffset(IndexOf(operand, item, row, column), problem_.input)]);
      }
    }
  }
}

void KnownAnswer::FillOutput() {
  const autogemm::Shape& shape = problem_.shape;
  const DataType type = problem_.output;
  std::vector<std::byte>& c = Buffer(Slot::kC);
  c = UnusedBuffer(IndexOf(problem_.c, shape.batch - 1, 0, shape.n), type);
  for (std::int64_t item = 0; reads_c_ && item < shape.batch; ++item) {
    for (std::int64_t column = 0; column < shape.n; ++column) {
      for (std::int64_t row = 0; row < shape.m; ++row) {
        Store(type, Element(Slot::kC, item, row, column),
              &c[ByteOffset(IndexOf(problem_.c, item, row, column), type)]);
      }
    }
  }
  if (problem_.bias == Bias::kNone) return;
  const std::int64_t length = problem_.bias == Bias::kPerRow ? shape.m : shape.n;
  std::vector<std::byte>& bias = Buffer(Slot::kBias);
  bias = UnusedBuffer(problem_.bias_offset + length, type);
  for (std::int64_t index = 0; index < length; ++index) {
    Store(type, Element(Slot::kBias, 0, index, 0),
          &bias[ByteOffset(problem_.bias_offset + index, type)]);
  }
}

void KnownAnswer::FillItems() {
  const DataType accumulator = autogemm::AccumulatorOf(problem_.input);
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
      element = Element(Slot::kA, item, row++, step);
    auto sum = sums.begin();
    for (std::int64_t column = 0; column < kColumnPeriod; ++column) {
      const AnyScalar b = Element(Slot::kB, item, column, step);
      for (const AnyScalar& element : a) *sum++ += element * b;
    }
  }
  return sums;
}

AnyScalar KnownAnswer::Expected(const AnyScalar& sum, std::int64_t item, std::int64_t row,
                                std::int64_t column) const {
  AnyScalar value = Alpha(item) * sum + Beta(item) * Element(Slot::kC, item, row, column);
  if (problem_.bias != Bias::kNone) {
    value += Element(Slot::kBias, 0, problem_.bias == Bias::kPerRow ? row : column, 0);
  }
  return {Activate(problem_.activation, value.real()), value.imag()};
}

// Only a narrow output's rounding and a smooth activation are not exact.
bool KnownAnswer::Accepts(const AnyScalar& expected, const AnyScalar& got) const {
  if (got == expected) return true;
  const double magnitude = std::abs(expected);
  double tolerance = problem_.activation > Activation::kRelu ? 1e-3 + 1e-5 * magnitude : 0;
  if (problem_.output == DataType::kHalf) tolerance += std::ldexp(magnitude, -11);
  if (problem_.output == DataType::kBFloat16) tolerance += std::ldexp(magnitude, -8);
  return std::abs(got - expected) <= tolerance;
}

std::optional<std::string> KnownAnswer::FindFault(std::span<const std::byte> result) const {
  const autogemm::Shape& shape = problem_.shape;
  const DataType type = problem_.output;
  std::vector<std::byte> outside(result.begin(), result.end());
  for (std::int64_t item = 0; item < shape.batch; ++item) {
    const std::vector<AnyScalar> sums = InnerProducts(item);
    for (std::int64_t column = 0; column < shape.n; ++column) {
      std::byte* const first = &outside[ByteOffset(IndexOf(problem_.c, item, 0, column), type)];
      for (std::int64_t row = 0; row < shape.m; ++row) {
        const auto sum =
            static_cast<std::size_t>(column % kColumnPeriod * kRowPeriod + row % kRowPeriod);
        const AnyScalar expected = Expected(sums[sum], item, row, column);
        const AnyScalar got = LoadOutput(type, first + ByteOffset(row, type));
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
