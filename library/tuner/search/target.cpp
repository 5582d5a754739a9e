#include "library/tuner/search/target.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace clgemm::tuner {
namespace {

// Past this, a device is full and further doublings change little.
double Doublings(std::int64_t extent) {
  constexpr double kSaturation = 11;
  const double doublings = std::log2(static_cast<double>(extent));
  return std::min(doublings, kSaturation) + 0.4 * std::max(doublings - kSaturation, 0.0);
}

bool IsAligned(const database::EntryKey& key) {
  const std::int64_t lda = key.transpose_a == Transpose::kNo ? key.shape.m : key.shape.k;
  const std::int64_t ldb = key.transpose_b == Transpose::kNo ? key.shape.k : key.shape.n;
  return (lda | ldb) * autogemm::SizeOf(key.type) % autogemm::kMaxAlignment == 0;
}

}  // namespace

double Distance(const database::EntryKey& one, const database::EntryKey& other) {
  if (autogemm::SizeOf(one.type) != autogemm::SizeOf(other.type)) {
    return std::numeric_limits<double>::infinity();
  }
  const auto square = [&](std::int64_t autogemm::Shape::*extent, double weight) {
    const double step = weight * (Doublings(one.shape.*extent) - Doublings(other.shape.*extent));
    return step * step;
  };
  double distance =
      std::sqrt(square(&autogemm::Shape::m, 1) + square(&autogemm::Shape::n, 1) +
                square(&autogemm::Shape::k, 0.7) + square(&autogemm::Shape::batch, 0.7));
  if (one.transpose_a != other.transpose_a) distance += 0.7;
  if (one.transpose_b != other.transpose_b) distance += 0.7;
  if (IsAligned(one) != IsAligned(other)) distance += 1;
  if (one.mode != other.mode) distance += 1;
  if (one.type != other.type) {
    distance += autogemm::IsComplex(one.type) == autogemm::IsComplex(other.type) ? 0.25 : 2;
  }
  return distance;
}

}  // namespace clgemm::tuner
