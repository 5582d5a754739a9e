// Seeded random choices and arrays. A seed means the same with every standard library, which the
// distributions of <random> do not promise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "library/testbed/array.hpp"

namespace clgemm::testbed {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t Bits();
  /// In (0, 1).
  double Uniform();
  double Normal();
  bool Chance(double probability) { return Uniform() < probability; }
  /// Both ends are included.
  std::size_t Between(std::size_t low, std::size_t high) {
    return low + static_cast<std::size_t>(Bits() % (high - low + 1));
  }
  /// Like Between, with each octave as likely as any other. `low` is at least 1.
  std::size_t LogUniform(std::size_t low, std::size_t high);

  template <typename Choices>
  auto Pick(const Choices& choices) {
    return std::data(choices)[Between(0, std::size(choices) - 1)];
  }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return Pick<std::initializer_list<T>>(choices);
  }

  template <typename T>
  void Shuffle(std::vector<T>& values) {
    for (std::size_t i = values.size(); i > 1; --i) {
      std::swap(values[i - 1], values[Between(0, i - 1)]);
    }
  }

 private:
  std::uint64_t state_;
};

/// Integer types take their values from the whole range of int8, or from its positive half.
enum class Distribution {
  kNormal,
  kPositive,      ///< Uniform in (0, 1): nothing cancels, so biased rounding adds up.
  kWideExponent,  ///< Normal, times a power of two from 2^-20 to 2^20 (half and FP8: 2^-10 to 2^2).
};

/// "normal", "all-positive", "wide-exponent".
std::string_view NameOf(Distribution distribution);

Value RandomValue(DataType type, Distribution distribution, Random& random);

/// A block may start at any even element of an array of blocks, whose size is rounded up to that:
/// each pair of its bytes is a plausible scale. That leaves some bits of its integers constant.
Array RandomArray(DataType type, std::size_t size, Distribution distribution, Random& random);

}  // namespace clgemm::testbed
