#include "library/testbed/array.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "autogemm/model/data_type.hpp"

namespace clgemm::testbed {
namespace {

/// A 16-bit floating-point format. It is converted by arithmetic on its definition, so that the
/// host shares no bit tricks, and so no mistakes, with the kernels.
template <int FractionBits>
struct NarrowFloat {
  static constexpr int kSign = 0x8000;
  static constexpr int kOne = 1 << FractionBits;  // The implicit bit.
  static constexpr int kInfinity = kSign - kOne;
  static constexpr int kBias = (kInfinity >> FractionBits) / 2;

  static double PowerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }

  static std::uint16_t FromDouble(double value) {
    if (std::isnan(value)) return kInfinity + kOne / 2;
    const double magnitude = std::min(std::abs(value), PowerOfTwo(kBias + 1));
    const int exponent = std::ilogb(std::max(magnitude, PowerOfTwo(1 - kBias)));
    const auto significand = std::lrint(magnitude * PowerOfTwo(FractionBits - exponent));
    const auto bits = (exponent + kBias - 1) * kOne + static_cast<int>(significand);
    return static_cast<std::uint16_t>(bits + (std::signbit(value) ? kSign : 0));
  }

  static double ToDouble(std::uint16_t bits) {
    const int magnitude = bits % kSign;
    if (magnitude > kInfinity) return std::numeric_limits<double>::quiet_NaN();
    const double sign = 1 - 2 * (bits >> 15);
    if (magnitude == kInfinity) return sign * std::numeric_limits<double>::infinity();
    const int field = std::max(magnitude / kOne, 1);
    return sign * (magnitude - (field - 1) * kOne) * PowerOfTwo(field - kBias - FractionBits);
  }
};

using HalfFormat = NarrowFloat<10>;
using BFloat16Format = NarrowFloat<7>;

std::int64_t ToInteger(double value) {
  constexpr std::int64_t kPatternForNan = 0x5a5a5a5a;
  return std::isfinite(value) ? std::llrint(value) : kPatternForNan;
}

template <typename T>
void Store(T value, std::byte* element) {
  std::memcpy(element, &value, sizeof(T));
}

template <typename T>
T Load(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof(T));
  return value;
}

}  // namespace

void Encode(DataType type, Value value, std::byte* element) {
  switch (type) {
    case DataType::kFloat:
      return Store(static_cast<float>(value.real()), element);
    case DataType::kDouble:
      return Store(value.real(), element);
    case DataType::kComplexFloat:
      return Store(std::complex<float>(value), element);
    case DataType::kComplexDouble:
      return Store(value, element);
    case DataType::kHalf:
      return Store(HalfFormat::FromDouble(value.real()), element);
    case DataType::kBFloat16:
      return Store(BFloat16Format::FromDouble(value.real()), element);
    case DataType::kInt8:
      return Store(static_cast<std::int8_t>(ToInteger(value.real())), element);
    case DataType::kInt32:
      return Store(static_cast<std::int32_t>(ToInteger(value.real())), element);
  }
}

Value Decode(DataType type, const std::byte* element) {
  switch (type) {
    case DataType::kFloat:
      return Load<float>(element);
    case DataType::kDouble:
      return Load<double>(element);
    case DataType::kComplexFloat:
      return {Load<float>(element), Load<float>(element + sizeof(float))};
    case DataType::kComplexDouble:
      return {Load<double>(element), Load<double>(element + sizeof(double))};
    case DataType::kHalf:
      return HalfFormat::ToDouble(Load<std::uint16_t>(element));
    case DataType::kBFloat16:
      return BFloat16Format::ToDouble(Load<std::uint16_t>(element));
    case DataType::kInt8:
      return Load<std::int8_t>(element);
    case DataType::kInt32:
      return Load<std::int32_t>(element);
  }
  return {};
}

Value Rounded(DataType type, Value value) {
  std::array<std::byte, sizeof(Value)> element{};
  Encode(type, value, element.data());
  return Decode(type, element.data());
}

Array::Array(DataType type, std::size_t size, std::size_t period)
    : type_(type),
      element_size_(static_cast<std::size_t>(autogemm::SizeOf(type))),
      size_(size),
      period_(std::min(size, period)),
      bytes_(period_ * element_size_) {}

Array Array::Resized(std::size_t size) const {
  Array resized(type_, size, period_);
  std::copy_n(bytes_.begin(), resized.bytes_.size(), resized.bytes_.begin());
  return resized;
}

bool SameBits(const Array& left, const Array& right) {
  const std::size_t bytes = left.bytes().size();
  return left.size() == right.size() && bytes == right.bytes().size() &&
         (bytes == 0 || std::memcmp(left.bytes().data(), right.bytes().data(), bytes) == 0);
}

}  // namespace clgemm::testbed
