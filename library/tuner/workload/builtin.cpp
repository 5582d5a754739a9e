#include "library/tuner/workload/builtin.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

namespace clgemm::tuner {
namespace {

using autogemm::Shape;

struct Scale {
  std::int64_t largest;  ///< Of m and n, and of k outside deep reductions.
  double targets_per_second;
  std::size_t most_targets;
};
constexpr Scale kGpuScale{8192, 4, 400};
constexpr Scale kCpuScale{2048, 0.35, 72};
constexpr std::size_t kLeastTargets = 2;

// Programs use round sizes far more often than a random choice would.
constexpr double kRoundSizeWeight = 3;

struct Orientation {
  Transpose a;
  Transpose b;
};
constexpr Orientation kNN{Transpose::kNo, Transpose::kNo};
constexpr Orientation kNT{Transpose::kNo, Transpose::kYes};
constexpr Orientation kTN{Transpose::kYes, Transpose::kNo};
constexpr Orientation kTT{Transpose::kYes, Transpose::kYes};

struct Point {
  Shape shape;
  Orientation orientation;
};

// One round shape of each regime, the most common first.
std::vector<Point> RoundShapes(std::int64_t largest) {
  const std::int64_t big = largest / 2;
  const std::int64_t wide = 4096;
  const auto cube = [](std::int64_t size) { return Shape{size, size, size}; };
  return {{cube(big), kNN},
          {cube(big / 4), kNN},
          {cube(big), kNT},
          {cube(big), kTN},
          {cube(big), kTT},
          {cube(64), kNN},
          {{wide, 1, wide}, kTN},
          {{wide, 1, wide}, kNN},
          {cube(big / 2), kNN},
          {{big, 32, big}, kNN},
          {{big, 32, big}, kTN},
          {{big, big, 64}, kNT},
          {{64, 64, 8 * largest}, kTN},
          {cube(big / 8), kNN},
          {cube(largest), kNN},
          {{32, big, big}, kNN},
          {{1, wide, wide}, kNN},
          {cube(big / 16), kNN},
          {{32, 32, 32, largest / 8}, kNN}};
}

enum class Regime { kAny, kLarge, kThin, kDeep, kBatched };

// The lengths of these cycles share no factor, so every combination comes up.
constexpr std::array kRegimes = {Regime::kAny, Regime::kLarge,   Regime::kAny, Regime::kThin,
                                 Regime::kAny, Regime::kBatched, Regime::kAny, Regime::kLarge,
                                 Regime::kAny, Regime::kThin,    Regime::kAny, Regime::kDeep,
                                 Regime::kAny};
constexpr std::array kOrientations = {kNN, kTN, kNT, kNN, kTT, kTN, kNN};
constexpr std::array kIsOdd = {false, true, false, true, false};

class ShapeSequence {
 public:
  ShapeSequence(std::int64_t largest, std::int64_t granule)
      : largest_(largest), granule_(granule) {}

  Point Next() {
    const Regime regime = kRegimes[index_ % kRegimes.size()];
    odd_ = kIsOdd[index_ % kIsOdd.size()];
    ordinal_ = ++counts_[static_cast<std::size_t>(regime)];
    return {ShapeOf(regime), kOrientations[index_++ % kOrientations.size()]};
  }

 private:
  // Steps of 1/g, 1/g^2, ... with g^5 = g + 1 fill a cube evenly, however few are taken.
  std::int64_t LogUniform(int axis, std::int64_t low, std::int64_t high) const {
    constexpr double kRoot = 1.1673039782614187;
    const double place = std::fmod(0.5 + ordinal_ * std::pow(kRoot, -1 - axis), 1.0);
    const double ratio = static_cast<double>(high) / static_cast<double>(low);
    return std::llround(static_cast<double>(low) * std::pow(ratio, place));
  }

  // All odd or all aligned: each mixture would be another set of kernels to compile.
  std::int64_t Extent(int axis, std::int64_t low, std::int64_t high) const {
    const std::int64_t extent = LogUniform(axis, low, high);
    return odd_ ? (extent - 1) | 1 : std::max(extent / granule_, std::int64_t{1}) * granule_;
  }

  Shape ShapeOf(Regime regime) const {
    const auto within = [&](std::int64_t low, std::int64_t high) {
      return Shape{Extent(0, low, high), Extent(1, low, high), Extent(2, low, high)};
    };
    if (regime == Regime::kLarge) return within(largest_ / 8, largest_);
    if (regime == Regime::kDeep) {
      return {Extent(0, 16, 256), Extent(1, 16, 256), Extent(2, 2 * largest_, 32 * largest_)};
    }
    if (regime == Regime::kBatched) {
      Shape shape = within(8, largest_ / 12);
      shape.batch = std::clamp(LogUniform(3, largest_ * 64, largest_ * 2048) / (shape.m * shape.n),
                               std::int64_t{4}, std::int64_t{4096});
      return shape;
    }
    if (regime == Regime::kThin) {
      Shape shape = within(largest_ / 16, largest_);
      (ordinal_ % 3 == 0 ? shape.m : shape.n) = static_cast<std::int64_t>(
          std::bit_floor(static_cast<std::uint64_t>(LogUniform(3, 1, 31))));
      return shape;
    }
    return within(16, largest_);
  }

  std::int64_t largest_;
  std::int64_t granule_;
  std::size_t index_ = 0;
  std::array<int, 5> counts_{};  // By Regime.
  // Of the shape in hand.
  bool odd_ = false;
  int ordinal_ = 0;
};

}  // namespace

std::vector<Target> BuiltinTargets(const autogemm::DeviceTraits& device, autogemm::InputTypes type,
                                   MathMode mode, double budget) {
  const Scale& scale = device.kind == autogemm::DeviceKind::kCpu ? kCpuScale : kGpuScale;
  const std::size_t count = std::clamp(static_cast<std::size_t>(budget * scale.targets_per_second),
                                       kLeastTargets, scale.most_targets);
  std::vector<Target> targets;
  std::set<database::EntryKey> seen;
  const auto add = [&](const Point& point, double weight) {
    const database::EntryKey key =
        WithWholeBlocks({type, mode, point.orientation.a, point.orientation.b, point.shape});
    if (targets.size() < count && seen.insert(key).second) targets.push_back({key, weight});
  };
  for (const Point& point : RoundShapes(scale.largest)) add(point, kRoundSizeWeight);
  ShapeSequence sequence(scale.largest,
                         std::max(8, autogemm::kMaxAlignment / autogemm::SizeOf(type.Plain())));
  while (targets.size() < count) add(sequence.Next(), 1);
  return targets;
}

}  // namespace clgemm::tuner
