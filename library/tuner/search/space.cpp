#include "library/tuner/search/space.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "autogemm/families/planning.hpp"
#include "library/runtime/support/settings.hpp"
#include "library/runtime/validate/request.hpp"
#include "library/select/selection.hpp"
#include "library/testbed/random.hpp"

namespace clgemm::tuner {
namespace {

using autogemm::Problem;
using autogemm::Shape;
using autogemm::Variant;

constexpr double kSmallestScreenFlops = 1 << 24;
constexpr int kHalvingsPerScreen = 4;

void Mix(std::uint64_t& hash, std::int64_t value) {
  hash = testbed::Random(hash ^ static_cast<std::uint64_t>(value)).Bits();
}

// Past this, a device is full and further doublings change little.
double Doublings(std::int64_t extent) {
  constexpr double kSaturation = 11;
  const double doublings = std::log2(static_cast<double>(extent));
  return std::min(doublings, kSaturation) + 0.4 * std::max(doublings - kSaturation, 0.0);
}

bool IsAligned(const database::EntryKey& key) {
  const std::int64_t lda = key.transpose_a == Transpose::kNo ? key.shape.m : key.shape.k;
  const std::int64_t ldb = key.transpose_b == Transpose::kNo ? key.shape.k : key.shape.n;
  return (lda | ldb) * autogemm::SizeOf(key.type.Plain()) % autogemm::kMaxAlignment == 0;
}

Shape Shrunk(Shape shape, bool depth_only) {
  for (int halving = 0; halving < kHalvingsPerScreen; ++halving) {
    if (shape.batch > 3 && !depth_only) {
      shape.batch /= 2;
      continue;
    }
    std::int64_t& outer = shape.m > shape.n ? shape.m : shape.n;
    std::int64_t& longest = depth_only || shape.k >= outer ? shape.k : outer;
    longest = Halved(longest);
  }
  return shape;
}

}  // namespace

double Distance(const database::EntryKey& one, const database::EntryKey& other) {
  if (autogemm::SizeOf(one.type.a) != autogemm::SizeOf(other.type.a) ||
      autogemm::SizeOf(one.type.b) != autogemm::SizeOf(other.type.b))
    return HUGE_VAL;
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
    distance += autogemm::IsComplex(one.type.a) == autogemm::IsComplex(other.type.a) ? 0.25 : 2;
  }
  return distance;
}

std::int64_t Halved(std::int64_t extent) {
  constexpr std::int64_t kGranule = autogemm::kMaxAlignment;
  return extent < 4 * kGranule ? extent : extent / (2 * kGranule) * kGranule + extent % kGranule;
}

database::EntryKey WithWholeBlocks(database::EntryKey key) {
  if (autogemm::IsBlocks(key.type.a)) key.transpose_a = Transpose::kYes;
  if (autogemm::IsBlocks(key.type.b)) key.transpose_b = Transpose::kNo;
  key.shape.k = autogemm::RoundUp(key.shape.k, autogemm::BlockLengthOf(key.type.Weights()));
  return key;
}

testbed::Product ProductOf(const database::EntryKey& key, const CallDetails& details) {
  return ProductOf(
      {key.shape, key.transpose_a, key.transpose_b, key.type, key.mode, {}, {}, details});
}

Space::Space(const autogemm::DeviceTraits& device)
    : Space(device, runtime::ScratchCap(device, runtime::CurrentSettings())) {}

Problem Space::ProblemOf(const testbed::Product& product) const {
  try {
    Problem problem =
        runtime::MakeRequest(product.ToCall(), product.ToOptions(), MathMode::kFp32).problem;
    problem.scratch_limit = scratch_limit_;
    return problem;
  } catch (const Error& error) {
    throw std::invalid_argument(error.what());
  }
}

Variant Space::Untuned(const Problem& problem) const {
  return select::BestVariant(device_, problem, no_tunings_).variant;
}

std::optional<Work> Space::WorkOf(const Problem& problem, const Variant& variant) const {
  if (variant.Refuses(device_, problem)) return std::nullopt;
  Work work;
  for (autogemm::Plan& plan : autogemm::PlanInBlocks(device_, problem, variant)) {
    for (autogemm::Launch& launch : plan.launches) {
      Mix(work.signature, static_cast<std::int64_t>(autogemm::KernelSpecHash()(launch.kernel)));
      Mix(work.signature, launch.work_items);
      Mix(work.signature, launch.group_size);
      for (const auto& argument : launch.arguments) Mix(work.signature, argument.value);
      if (std::ranges::find(work.kernels, launch.kernel) == work.kernels.end()) {
        work.kernels.push_back(std::move(launch.kernel));
      }
    }
  }
  if (work.kernels.empty()) return std::nullopt;
  return work;
}

bool Space::SharesKernels(const Problem& problem, const Problem& other,
                          const Variant& variant) const {
  const std::optional<Work> have = WorkOf(problem, variant);
  const std::optional<Work> need = WorkOf(other, variant);
  return have && need && std::ranges::all_of(need->kernels, [&](const auto& kernel) {
           return std::ranges::find(have->kernels, kernel) != have->kernels.end();
         });
}

std::vector<database::EntryKey> Space::SmallerProblems(const database::EntryKey& key,
                                                       const CallDetails& details,
                                                       const Variant& variant) const {
  const Problem problem = ProblemOf(key, details);
  std::vector<database::EntryKey> chain;
  database::EntryKey last = key;
  const auto shrink = [&](bool depth_only) {
    database::EntryKey next = last;
    next.shape = Shrunk(last.shape, depth_only);
    next = WithWholeBlocks(next);
    if (next == last || !SharesKernels(problem, ProblemOf(next, details), variant)) return false;
    last = next;
    return true;
  };
  while (autogemm::FlopCount(database::ProblemOf(last)) > kSmallestScreenFlops &&
         (shrink(false) || shrink(true))) {
    chain.insert(chain.begin(), last);
  }
  return chain;
}

}  // namespace clgemm::tuner
