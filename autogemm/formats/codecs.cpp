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

/// A floating-point format of 8 or 16 bits. It is converted by arithmetic on its definition, so
/// that the host shares no bit tricks, and so no mistakes, with the kernels. One without infinities
/// has a single NaN, which is also what too large a value becomes.
template <typename Bits, int FractionBits, bool HasInfinity = true>
struct NarrowFloat {
  static constexpr int kSign = 1 << (8 * sizeof(Bits) - 1);
  static constexpr int kOne = 1 << FractionBits;  // The implicit bit.
  static constexpr int kPastFinite = kSign - (HasInfinity ? kOne : 1);
  static constexpr int kBias = (kPastFinite >> FractionBits) / 2;

  static double PowerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }

  static Bits FromDouble(double value) {
    if (std::isnan(value)) return kPastFinite | kOne / 2;
    const double magnitude = std::min(std::abs(value), PowerOfTwo(kBias + 2));
    const int exponent = std::ilogb(std::max(magnitude, PowerOfTwo(1 - kBias)));
    const auto significand = std::lrint(magnitude * PowerOfTwo(FractionBits - exponent));
    const auto bits = (exponent + kBias - 1) * kOne + static_cast<int>(significand);
    return static_cast<Bits>(std::min(bits, kPastFinite) + (std::signbit(value) ? kSign : 0));
  }

  static double ToDouble(Bits bits) {
    const int magnitude = bits % kSign;
    const double sign = bits < kSign ? 1 : -1;
    if (HasInfinity && magnitude == kPastFinite)
      return sign * std::numeric_limits<double>::infinity();
    if (magnitude >= kPastFinite) return std::numeric_limits<double>::quiet_NaN();
    const int field = std::max(magnitude / kOne, 1);
    return sign * (magnitude - (field - 1) * kOne) * PowerOfTwo(field - kBias - FractionBits);
  }
};

template <typename T>
struct Definition {};
template <>
struct Definition<Half> : NarrowFloat<std::uint16_t, 10> {};
template <>
struct Definition<BFloat16> : NarrowFloat<std::uint16_t, 7> {};
template <>
struct Definition<Float8E4M3> : NarrowFloat<std::uint8_t, 3, false> {};
template <>
struct Definition<Float8E5M2> : NarrowFloat<std::uint8_t, 2> {};

template <typename T>
concept Narrow = requires {
  Definition<T>::kBias;
};

template <typename T>
T FromValue(Value value) {
  constexpr std::int64_t kPatternForNan = 0x5a5a5a5a;
  if constexpr (Narrow<T>) {
    return {Definition<T>::FromDouble(value.real())};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::isfinite(value.real()) ? std::llrint(value.real()) : kPatternForNan);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

template <Narrow T>
Value ToValue(T stored) {
  return Definition<T>::ToDouble(stored.bits);
}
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
template struct CodecOf<Float8E4M3>;
template struct CodecOf<Float8E5M2>;
template struct CodecOf<std::int8_t>;
template struct CodecOf<std::int32_t>;

}  // namespace clgemm::autogemm
