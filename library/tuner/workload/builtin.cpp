// The shapes that are tuned when the user lists none.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "library/tuner/workload/workload.hpp"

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

// One round shape of each regime, the most common first.
std::vector<std::pair<Shape, const char*>> RoundShapes(std::int64_t largest) {
  const std::int64_t big = largest / 2;
  const std::int64_t wide = 4096;
  const auto cube = [](std::int64_t size) { return Shape{size, size, size}; };
  return {{cube(big), "NN"},
          {cube(big / 4), "NN"},
          {cube(big), "NT"},
          {cube(big), "TN"},
          {cube(big), "TT"},
          {cube(64), "NN"},
          {{wide, 1, wide}, "TN"},
          {{wide, 1, wide}, "NN"},
          {cube(big / 2), "NN"},
          {{big, 32, big}, "NN"},
          {{big, 32, big}, "TN"},
          {{big, big, 64}, "NT"},
          {{64, 64, 8 * largest}, "TN"},
          {cube(big / 8), "NN"},
          {cube(largest), "NN"},
          {{32, big, big}, "NN"},
          {{1, wide, wide}, "NN"},
          {cube(big / 16), "NN"},
          {{32, 32, 32, largest / 8}, "NN"}};
}

enum class Regime { kAny, kLarge, kThin, kDeep, kBatched };

// The lengths of these cycles share no factor, so every combination comes up.
constexpr std::array kRegimes = {Regime::kAny, Regime::kLarge,   Regime::kAny, Regime::kThin,
                                 Regime::kAny, Regime::kBatched, Regime::kAny, Regime::kLarge,
                                 Regime::kAny, Regime::kThin,    Regime::kAny, Regime::kDeep,
                                 Regime::kAny};
constexpr std::array kOrientations = {"NN", "TN", "NT", "NN", "TT", "TN", "NN"};
constexpr std::array kIsOdd = {false, true, false, true, false};

// A regime's shape number `ordinal`. Its extents are all multiples of `granule`, or all odd if that
// is 0: each mixture would be another set of kernels to compile.
Shape ShapeOf(Regime regime, int ordinal, std::int64_t largest, std::int64_t granule) {
  // Steps of 1/g, 1/g^2, ... with g^5 = g + 1 fill a cube evenly, however few are taken.
  const auto log_uniform = [&](int axis, std::int64_t low, std::int64_t high) -> std::int64_t {
    constexpr double kRoot = 1.1673039782614187;
    const double place = std::fmod(0.5 + ordinal * std::pow(kRoot, -1 - axis), 1.0);
    const double ratio = static_cast<double>(high) / static_cast<double>(low);
    return std::llround(static_cast<double>(low) * std::pow(ratio, place));
  };
  const auto extent = [&](int axis, std::int64_t low, std::int64_t high) {
    const std::int64_t size = log_uniform(axis, low, high);
    return granule == 0 ? (size - 1) | 1 : std::max(size / granule * granule, granule);
  };
  const auto within = [&](std::int64_t low, std::int64_t high) {
    return Shape{extent(0, low, high), extent(1, low, high), extent(2, low, high)};
  };
  if (regime == Regime::kLarge) return within(largest / 8, largest);
  if (regime == Regime::kDeep)
    return {extent(0, 16, 256), extent(1, 16, 256), extent(2, 2 * largest, 32 * largest)};
  if (regime == Regime::kBatched) {
    Shape shape = within(8, largest / 12);
    const std::int64_t elements = log_uniform(3, largest * 64, largest * 2048);
    shape.batch = std::clamp<std::int64_t>(elements / (shape.m * shape.n), 4, 4096);
    return shape;
  }
  if (regime == Regime::kThin) {
    Shape shape = within(largest / 16, largest);
    (ordinal % 3 == 0 ? shape.m : shape.n) = 1 << std::ilogb(log_uniform(3, 1, 31));
    return shape;
  }
  return within(16, largest);
}

}  // namespace

std::vector<Target> BuiltinTargets(const autogemm::DeviceTraits& device, autogemm::InputTypes type,
                                   MathMode mode, double budget) {
  const Scale& scale = device.kind == autogemm::DeviceKind::kCpu ? kCpuScale : kGpuScale;
  const std::size_t count = std::clamp(static_cast<std::size_t>(budget * scale.targets_per_second),
                                       kLeastTargets, scale.most_targets);
  std::vector<Target> targets;
  const auto add = [&](const Shape& shape, const char* transposes, double weight) {
    const auto key = WithWholeBlocks({type, mode, *autogemm::ParseTranspose(transposes[0]),
                                      *autogemm::ParseTranspose(transposes[1]), shape});
    if (targets.size() < count && std::ranges::count(targets, key, &Target::key) == 0)
      targets.push_back({key, weight});
  };
  for (const auto& [shape, transposes] : RoundShapes(scale.largest))
    add(shape, transposes, kRoundSizeWeight);
  const int granule = std::max(8, autogemm::kMaxAlignment / autogemm::SizeOf(type.Plain()));
  std::map<Regime, int> ordinals;
  for (std::size_t index = 0; targets.size() < count; ++index) {
    const Regime regime = kRegimes[index % kRegimes.size()];
    const bool is_odd = kIsOdd[index % kIsOdd.size()];
    add(ShapeOf(regime, ++ordinals[regime], scale.largest, is_odd ? 0 : granule),
        kOrientations[index % kOrientations.size()], 1);
  }
  return targets;
}

}  // namespace clgemm::tuner
