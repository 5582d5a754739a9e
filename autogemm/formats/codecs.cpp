#include "autogemm/formats/codecs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "clgemm/types.hpp"

namespace clgemm::autogemm {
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

template <typename T>
T FromValue(Value value) {
  constexpr std::int64_t kPatternForNan = 0x5a5a5a5a;
  if constexpr (std::is_same_v<T, Half>) {
    return {NarrowFloat<10>::FromDouble(value.real())};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {NarrowFloat<7>::FromDouble(value.real())};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::isfinite(value.real()) ? std::llrint(value.real()) : kPatternForNan);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

Value ToValue(Half stored) { return NarrowFloat<10>::ToDouble(stored.bits); }
Value ToValue(BFloat16 stored) { return NarrowFloat<7>::ToDouble(stored.bits); }
Value ToValue(Value stored) { return stored; }

}  // namespace

template <typename T>
void CodecOf<T>::Encode(Value value, std::byte* element) {
  const T stored = FromValue<T>(value);
  std::memcpy(element, &stored, sizeof(T));
}

template <typename T>
Value CodecOf<T>::Decode(const std::byte* element) {
  T stored;
  std::memcpy(static_cast<void*>(&stored), element, sizeof(T));
  return ToValue(stored);
}

template struct CodecOf<float>;
template struct CodecOf<double>;
template struct CodecOf<std::complex<float>>;
template struct CodecOf<std::complex<double>>;
template struct CodecOf<Half>;
template struct CodecOf<BFloat16>;
template struct CodecOf<std::int8_t>;
template struct CodecOf<std::int32_t>;

}  // namespace clgemm::autogemm
