#include "library/testbed/random.hpp"

#include <algorithm>
#include <cmath>

#include "autogemm/formats/format.hpp"

namespace clgemm::testbed {
namespace {

double RandomReal(DataType type, Distribution distribution, Random& random) {
  if (type == DataType::kInt8 || type == DataType::kInt32) {
    if (distribution == Distribution::kPositive) return static_cast<double>(random.Between(1, 127));
    return static_cast<double>(random.Between(0, 255)) - 128;
  }
  if (distribution == Distribution::kPositive) return random.Uniform();
  const double normal = random.Normal();
  if (distribution == Distribution::kNormal) return normal;
  const int exponent = type == DataType::kHalf || autogemm::IsFloat8(type)
                           ? static_cast<int>(random.Between(0, 12)) - 10
                           : static_cast<int>(random.Between(0, 40)) - 20;
  return std::ldexp(normal, exponent);
}

}  // namespace

// SplitMix64, for which neighbouring seeds give unrelated sequences at no cost of seeding.
std::uint64_t Random::Bits() {
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

double Random::Uniform() { return (static_cast<double>(Bits() >> 12) + 0.5) * 0x1p-52; }

// Marsaglia's polar method.
double Random::Normal() {
  while (true) {
    const double x = 2 * Uniform() - 1;
    const double y = 2 * Uniform() - 1;
    const double square = x * x + y * y;
    if (square < 1) return x * std::sqrt(-2 * std::log(square) / square);
  }
}

std::size_t Random::LogUniform(std::size_t low, std::size_t high) {
  const double ratio = (static_cast<double>(high) + 1) / static_cast<double>(low);
  const double value = static_cast<double>(low) * std::pow(ratio, Uniform());
  return std::clamp(static_cast<std::size_t>(value), low, high);
}

std::string_view NameOf(Distribution distribution) {
  if (distribution == Distribution::kNormal) return "normal";
  return distribution == Distribution::kPositive ? "all-positive" : "wide-exponent";
}

Value RandomValue(DataType type, Distribution distribution, Random& random) {
  const double real = RandomReal(type, distribution, random);
  return {real, autogemm::IsComplex(type) ? RandomReal(type, distribution, random) : 0.0};
}

Array RandomArray(DataType type, std::size_t size, Distribution distribution, Random& random) {
  if (const autogemm::BlockFormat* format = autogemm::FormatOf(type).blocks) {
    Array bytes(type, size + size % 2);
    for (std::size_t i = 0; i < size; i += 2) {
      const double scale = random.Pick({-1, 1}) * (0.5 + 3.5 * random.Uniform()) / format->reach;
      autogemm::Encode(DataType::kHalf, scale, &bytes.bytes()[i]);
    }
    return bytes;
  }
  Array array(type, size);
  for (std::size_t i = 0; i < size; ++i) array.Set(i, RandomValue(type, distribution, random));
  return array;
}

}  // namespace clgemm::testbed
