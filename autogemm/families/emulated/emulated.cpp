// MathMode::kEmulated. This family has no main loop of its own: it cuts the inputs into planes of
// bytes or halves, and has other families plan the planes' product and the native one.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "autogemm/families/emulated/emulation.hpp"
#include "autogemm/families/registry.hpp"
#include "autogemm/formats/residues.hpp"
#include "autogemm/parts/cost/cost_model.hpp"

namespace clgemm::autogemm {
namespace {

// Below the first, the roundings of each product of halves could pass the native bound. Past the
// second, those of the survey's sums could pass their margin.
constexpr std::int64_t kShallowestHalfSum = 128;
constexpr std::int64_t kDeepestHalfSum = std::int64_t{1} << 19;

constexpr std::int64_t kMostBlocksOnASide = 64;

// For each block: the guard, the launch that returns at once, and the ends of the others.
constexpr double kSecondsPerBlock = 30e-6;

// For the additions of ROUNDS_SUMS, which the families' estimates do not know of. It is a guess.
constexpr double kCostOfRoundedSums = 1.2;

// Blocks should also suit the native kernel's waves, for data that cannot be emulated.
constexpr double kWeightOfFallback = 0.5;

struct EmulatedConfig {
  int tier, rank;
};

// The variants that can run one of the inner problems, by their estimates. They get no scratch, so
// there is no schedule to fit, and a k of 0 spares the families that search.
std::multimap<double, Variant> RankWithin(const DeviceTraits& device, const Problem& problem,
                                          int tier, std::optional<PlaneIntake> intake) {
  Problem unscheduled = problem;
  if (device.kind != DeviceKind::kCpu) unscheduled.shape.k = 0;
  std::multimap<double, Variant> ranking;
  for (const Family* family : Families()) {
    if (family->GetTier() == Tier::kReference || static_cast<int>(family->GetTier()) > tier)
      continue;
    if (intake && family->GetPlaneIntake() != intake) continue;
    for (Config& config : family->Seeds(device, unscheduled)) {
      Variant variant{family, std::move(config)};
      if (variant.Refuses(device, problem)) continue;
      const double seconds = variant.EstimateSeconds(device, problem);
      ranking.emplace(seconds, std::move(variant));
    }
  }
  return ranking;
}

// It must not depend on the shape, since blocks of different shapes share B's planes.
PlaneIntake IntakeFor(const DeviceTraits& device, const Problem& problem, const Config& config) {
  const bool has_wgmma =
      ConfigAs<EmulatedConfig>(config).tier >= static_cast<int>(Tier::kEditedBinary) &&
      FindMatrixInstruction(device, MatrixOpcode::kWgmma, DataType::kHalf) != nullptr;
  return has_wgmma && !NeedsFp64(problem.InputType()) ? PlaneIntake::kTogether
                                                      : PlaneIntake::kEndToEnd;
}

Problem OfShape(Problem problem, const Shape& shape) {
  problem.shape = shape;
  problem.stands_for.reset();
  return problem;
}

// The largest of `parts` even shares, in whole tiles where those are many.
std::int64_t ShareOf(std::int64_t extent, std::int64_t parts) {
  constexpr std::int64_t kLargeTile = 256;
  const std::int64_t share = CeilDiv(extent, parts);
  return std::min(RoundUp(share, share > 2 * kLargeTile ? kLargeTile : kLineGranule), extent);
}

class Emulated final : public Family {
 public:
  std::string_view Name() const override { return "emulated"; }
  Tier GetTier() const override { return Tier::kPortable; }
  const ParameterSpace& Space() const override { return space_; }

  Refusal Refuses(const DeviceTraits& device, const Problem& problem,
                  const Config& /*config*/) const override {
    const DataType type = problem.InputType();
    if (problem.mode != MathMode::kEmulated || !AppliesTo(problem.mode, type)) {
      return "it needs the math mode emulated, and float, double or a complex type";
    }
    if (problem.listed || problem.HasGroups()) return "it takes neither a list nor groups";
    if (problem.scratch_limit == 0) return "the planes need scratch";
    if (device.max_work_group_size < kEmulationThreads) {
      return fmt::format("it needs work-groups of {}", kEmulationThreads);
    }
    if (device.loop_limit > 0) return "the driver silently ends long loops";
    const std::int64_t least = NeedsFp64(type) ? 1 : kShallowestHalfSum;
    const std::int64_t most = NeedsFp64(type) ? kDeepestResidueSum : kDeepestHalfSum;
    if (problem.shape.k < least || problem.shape.k > most) {
      return fmt::format("k must be from {} to {}", least, most);
    }
    return std::nullopt;
  }

  // No CPU multiplies bytes or halves fast enough. Nor is it among the designs of a repertoire,
  // which are the seeds for a k of 0.
  std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const override {
    if (problem.mode != MathMode::kEmulated || !AppliesTo(problem.mode, problem.InputType()) ||
        device.kind != DeviceKind::kGpu || problem.shape.k == 0) {
      return {};
    }
    return {DefaultConfig(space_)};
  }

  double EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                         const Config& config) const override {
    return SecondsInBlocks(device, problem, config, LargestBlock(device, problem, config));
  }

  // Enough for a whole tile and the whole pipeline of the kernels within.
  Shape Footprint(const Problem& /*problem*/, const Config& /*config*/) const override {
    return {256, 192, 512};
  }

  // B is cut once for each column of blocks, and A for each block. So wide blocks save passes over
  // A, and tall ones launches and reads of B's planes.
  Shape LargestBlock(const DeviceTraits& device, const Problem& problem,
                     const Config& config) const override {
    const Shape& whole = problem.shape;
    const PlaneIntake intake = IntakeFor(device, problem, config);
    const auto fits = [&](const Shape& block) {
      return Emulation(OfShape(problem, block), intake).ScratchBytes() <= problem.scratch_limit;
    };
    Shape best = whole;
    while (best.batch > 1 && !fits(best)) best.batch = CeilDiv(best.batch, 2);
    if (fits(best)) return best;
    double least = std::numeric_limits<double>::infinity();
    for (std::int64_t columns = 1; columns <= kMostBlocksOnASide; columns += 1 + columns / 4) {
      for (std::int64_t rows = 1; rows <= kMostBlocksOnASide; rows += 1 + rows / 4) {
        const Shape block{ShareOf(whole.m, rows), ShareOf(whole.n, columns), whole.k};
        if (!fits(block)) continue;
        const double seconds = SecondsInBlocks(device, problem, config, block) +
                               kWeightOfFallback * FallbackSeconds(device, problem, config, block);
        if (seconds < least) std::tie(least, best) = std::pair(seconds, block);
        break;
      }
    }
    return best;
  }

  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                const Config& config) const override {
    return PlanBlock(device, problem, config, PlaceInColumn::kOnly);
  }

  Plan PlanBlock(const DeviceTraits& device, const Problem& problem, const Config& config,
                 PlaceInColumn place) const override {
    const PlaneIntake intake = IntakeFor(device, problem, config);
    const Emulation deciding(OfShape(problem, problem.DecidingShape()), intake);
    const auto products = ProductsOf(device, deciding, config);
    const auto natives =
        RankWithin(device, deciding.Native(), ConfigAs<EmulatedConfig>(config).tier, {});
    if (!products || natives.empty()) {
      throw std::runtime_error("no family takes the products within the emulation");
    }
    const auto plan_of = [&](const Variant& variant, Problem inner, const Problem& decides) {
      if (problem.stands_for) inner.stands_for = decides.shape;
      Plan plan = variant.MakePlan(device, inner);
      if (plan.launches.size() != 1 || plan.scratch_bytes > kProductScratchBytes) {
        throw std::logic_error(ToString(variant) + " needs scratch within the emulation");
      }
      return plan.launches.front();
    };
    const Emulation emulation(problem, intake);
    return emulation.MakePlan(
        device, plan_of(products->second, emulation.Products(), deciding.Products()),
        plan_of(natives.begin()->second, emulation.Native(), deciding.Native()), place);
  }

 private:
  // With its estimate.
  static std::optional<std::pair<double, Variant>> ProductsOf(const DeviceTraits& device,
                                                              const Emulation& emulation,
                                                              const Config& config) {
    const auto [tier, rank] = ConfigAs<EmulatedConfig>(config);
    const Problem& products = emulation.Products();
    std::optional<PlaneIntake> intake;
    if (!IsInteger(products.InputType())) {
      intake =
          products.mode == MathMode::kEmulated ? PlaneIntake::kTogether : PlaneIntake::kEndToEnd;
    }
    const std::multimap<double, Variant> ranking = RankWithin(device, products, tier, intake);
    if (ranking.empty()) return std::nullopt;
    const auto& [seconds, variant] =
        *std::next(ranking.begin(), std::min<std::ptrdiff_t>(rank, std::ssize(ranking) - 1));
    return std::pair(seconds * (intake == PlaneIntake::kEndToEnd ? kCostOfRoundedSums : 1),
                     variant);
  }

  static double SecondsInBlocks(const DeviceTraits& device, const Problem& problem,
                                const Config& config, const Shape& block) {
    const Emulation emulation(OfShape(problem, block), IntakeFor(device, problem, config));
    const auto products = ProductsOf(device, emulation, config);
    // As for the reference, which only has to come last.
    if (!products || emulation.ScratchBytes() > problem.scratch_limit)
      return 1 + FlopCount(problem);
    const Shape& whole = problem.shape;
    const auto columns =
        static_cast<double>(CeilDiv(whole.n, block.n) * CeilDiv(whole.batch, block.batch));
    const double blocks = columns * static_cast<double>(CeilDiv(whole.m, block.m));
    const double bytes = columns * emulation.BytesMovedFor(Side::kB) +
                         blocks * (emulation.BytesMovedFor(Side::kA) + emulation.BytesMovedForC());
    return blocks * (products->first + kSecondsPerBlock) + CopyKernelSeconds(device, bytes);
  }

  // Of the native kernel alone, on every block.
  static double FallbackSeconds(const DeviceTraits& device, const Problem& problem,
                                const Config& config, const Shape& block) {
    const Problem native = Emulation(OfShape(problem, block), PlaneIntake::kEndToEnd).Native();
    const auto ranking = RankWithin(device, native, ConfigAs<EmulatedConfig>(config).tier, {});
    return ranking.empty() ? 0 : ranking.begin()->first * FlopCount(problem) / FlopCount(native);
  }

  const ParameterSpace space_ = {
      {"tier",
       {1, 2, 3},
       3,
       "the kernels within: 1 portable ones, 2 also the vendor's instructions, 3 also hopper"},
      {"rank", {0, 1, 2, 3}, 0, "the planes' kernel, counted from that with the lowest estimate"}};
};

}  // namespace

const Family& EmulatedFamily() {
  static const auto& family = *new Emulated;
  return family;
}

}  // namespace clgemm::autogemm
