#include "autogemm/families/planning.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "autogemm/parts/cost/cost_model.hpp"
#include "autogemm/parts/repack/decode.hpp"

#include "autogemm/families/general/general.hpp"

namespace clgemm::autogemm {
namespace {

// Blocks start at multiples of this, which keeps the operands' alignment and so their kernels.
constexpr std::int64_t kBlockGranule = 64;
constexpr std::int64_t kMaxBlocks = 4096;

struct BlockCorner {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t item = 0;
};

Problem BlockOf(const Problem& whole, const Shape& size, const BlockCorner& corner) {
  Problem block = whole;
  block.shape.m = std::min(size.m, whole.shape.m - corner.row);
  block.shape.n = std::min(size.n, whole.shape.n - corner.column);
  block.shape.batch = std::min(size.batch, whole.shape.batch - corner.item);
  block.a.offset += corner.row * (IsKMajor(whole, Side::kA) ? whole.a.ld : 1);
  block.b.offset += corner.column * (IsKMajor(whole, Side::kB) ? whole.b.ld : 1);
  block.c.offset += corner.row + corner.column * whole.c.ld;
  block.addend.offset += corner.row + corner.column * whole.addend.ld;
  for (const Slot role : kOperandSlots)
    block.Of(role).offset += corner.item * whole.Of(role).stride;
  for (const Slot role : kVectorSlots) {
    const std::optional<Side> side = SideOfVector(whole, role);
    if (side) block.Of(role).offset += side == Side::kA ? corner.row : corner.column;
  }
  return block;
}

// Empty if some block is refused or does not fit.
std::vector<Plan> PlanBlocksOfSize(const DeviceTraits& device, const Problem& problem,
                                   const Variant& variant, const Shape& size,
                                   std::vector<Problem>* blocks) {
  std::vector<Plan> plans;
  if (blocks != nullptr) blocks->clear();
  for (std::int64_t item = 0; item < problem.shape.batch; item += size.batch) {
    for (std::int64_t column = 0; column < problem.shape.n; column += size.n) {
      for (std::int64_t row = 0; row < problem.shape.m; row += size.m) {
        const Problem block = BlockOf(problem, size, {row, column, item});
        if (variant.Refuses(device, block)) return {};
        const PlaceInColumn place = row > 0                    ? PlaceInColumn::kLater
                                    : size.m < problem.shape.m ? PlaceInColumn::kFirst
                                                               : PlaceInColumn::kOnly;
        plans.push_back(variant.MakePlan(device, block, place));
        if (plans.back().scratch_bytes > problem.scratch_limit) return {};
        for (const Launch& launch : plans.back().launches) {
          if (launch.work_items > device.max_work_items) return {};
        }
        if (blocks != nullptr) blocks->push_back(block);
      }
    }
  }
  return plans;
}

bool HalveBlock(const Problem& problem, Shape& size) {
  if (problem.HasGroups()) return false;
  // A list's items are found by their index in it, so it cannot be cut.
  if (size.batch > 1 && !problem.listed) {
    size.batch = CeilDiv(size.batch, 2);
    return true;
  }
  // Weights that do not fit when decoded are cut first, so that none is decoded twice.
  const bool cuts_weights = problem.Types().AreMixed() &&
                            size.Outer(problem.WeightSide()) > kBlockGranule &&
                            DecodedBytes(problem, size) > problem.scratch_limit;
  std::int64_t& longer =
      (cuts_weights ? problem.WeightSide() == Side::kA : size.m > size.n) ? size.m : size.n;
  if (longer <= kBlockGranule) return false;
  longer = RoundUp(CeilDiv(longer, 2), kBlockGranule);
  return CeilDiv(problem.shape.m, size.m) * CeilDiv(problem.shape.n, size.n) <= kMaxBlocks;
}

double BlockSeconds(const DeviceTraits& device, const Problem& problem, const Variant& variant,
                    const Shape& size) {
  const Problem block = BlockOf(problem, size, {});
  if (variant.family->GetTier() != Tier::kReference) {
    return variant.Refuses(device, block) ? 0 : variant.EstimateSeconds(device, block);
  }
  // The reference kernel's own estimate only serves to rank it last.
  constexpr double kShareOfPeak = 0.02;
  return FlopCount(block) / (2 * kShareOfPeak * MultiplyAddsPerCycle(device, block.InputType()) *
                             device.compute_units * device.clock_mhz * 1e6);
}

// The largest block that leaves the watchdog a wide margin, since estimates are rough. A block that
// is too small to fill the device is as slow when halved, and stays as it is.
Shape BlockWithinWatchdog(const DeviceTraits& device, const Problem& problem,
                          const Variant& variant) {
  constexpr double kMargin = 8;
  Shape size = variant.family->LargestBlock(device, AsSeenBy(*variant.family, device, problem),
                                            variant.config);
  double seconds = device.watchdog_seconds > 0 ? BlockSeconds(device, problem, variant, size) : 0;
  for (Shape half = size; seconds * kMargin > device.watchdog_seconds && HalveBlock(problem, half);
       size = half) {
    const double before = std::exchange(seconds, BlockSeconds(device, problem, variant, half));
    if (seconds == 0 || seconds > 0.9 * before) break;
  }
  return size;
}

// A value of at least `minimum` that has the same remainder as `original`, and so its alignment.
std::int64_t AlignedLike(std::int64_t original, std::int64_t minimum, int modulus = kMaxAlignment) {
  return RoundUp(minimum, modulus) + original % modulus;
}

void ShrinkOperand(Operand& operand, std::int64_t rows, std::int64_t columns, bool batched) {
  operand.ld = AlignedLike(operand.ld, rows + 1, kCacheLineBytes);
  operand.offset = AlignedLike(operand.offset, 1);
  if (batched) operand.stride = AlignedLike(operand.stride, operand.ld * columns);
}

// A proof gives each item its own inputs, so that it sees the strides. It keeps a shared one shared
// where several copies would not fit in scratch, since it would then prove other kernels.
Problem ProofWithSameKernels(const DeviceTraits& device, const Problem& problem,
                             const Variant& variant) {
  Problem proof = ProofProblem(problem, variant);
  if (problem.shape.batch == 1 || std::ranges::equal(variant.MakePlan(device, proof).launches,
                                                     variant.MakePlan(device, problem).launches, {},
                                                     &Launch::kernel, &Launch::kernel)) {
    return proof;
  }
  for (const Side side : kSides) {
    if (problem.Input(side).stride == 0) proof.Input(side).stride = 0;
  }
  return proof;
}

}  // namespace

std::vector<Plan> PlanInBlocks(const DeviceTraits& device, const Problem& problem,
                               const Variant& variant, std::vector<Problem>* blocks) {
  Shape size = BlockWithinWatchdog(device, problem, variant);
  const bool cutting_may_help =
      problem.scratch_limit > 0 || device.max_work_items < std::numeric_limits<std::int64_t>::max();
  std::vector<Plan> plans;
  do {
    plans = PlanBlocksOfSize(device, problem, variant, size, blocks);
  } while (plans.empty() && cutting_may_help && HalveBlock(problem, size));
  return plans;
}

Problem ProofProblem(const Problem& problem, const Variant& variant) {
  const Shape footprint = variant.family->Footprint(problem, variant.config);
  const Shape& shape = problem.shape;
  Problem proof = problem;
  proof.stands_for = problem.DecidingShape();
  proof.shape = {.m = AlignedLike(shape.m, footprint.m + 1),
                 .n = AlignedLike(shape.n, footprint.n + 1),
                 .k = shape.k == 0 ? 0 : AlignedLike(shape.k, 2 * footprint.k + 1),
                 .batch = std::min<std::int64_t>(shape.batch, 2)};
  if (const int length = BlockLengthOf(problem.Types().Weights()); length > 1) {
    proof.shape.k = RoundUp(proof.shape.k, length);
  }
  if (problem.HasGroups()) {
    const auto factor = [&](Side side) {
      return problem.listed || IsCounted(problem, side) ? proof.shape.Outer(side) : 1;
    };
    proof.total = factor(Side::kA) * factor(Side::kB) * proof.shape.batch;
  }
  const bool batched = shape.batch > 1 || problem.listed;
  for (const Side side : kSides) {
    ShrinkOperand(proof.Input(side), StoredRows(proof, side), StoredColumns(proof, side),
                  batched && !IsCounted(problem, side));
  }
  const auto shrink_like_c = [&](Operand& operand) {
    ShrinkOperand(operand, OuterExtent(proof, Side::kA), OuterExtent(proof, Side::kB),
                  problem.listed || (batched && !problem.HasGroups()));
  };
  shrink_like_c(proof.c);
  if (problem.epilogue.addend) shrink_like_c(proof.addend);
  // An item of a list has one offset for both.
  if (problem.listed && problem.epilogue.addend)
    proof.c.stride = proof.addend.stride = std::max(proof.c.stride, proof.addend.stride);
  for (const Slot role : kVectorSlots) {
    const std::optional<Side> side = SideOfVector(proof, role);
    Operand& vector = proof.Of(role);
    vector.offset %= kMaxAlignment;
    if (side && vector.stride != 0) vector.stride = OuterExtent(proof, *side) + 1;
  }
  return proof;
}

std::vector<Problem> ProofProblems(const DeviceTraits& device, const Problem& problem,
                                   const Variant& variant) {
  const GeneralFamily* general = variant.family->AsGeneral();
  if (general == nullptr) return {ProofWithSameKernels(device, problem, variant)};
  std::vector<Problem> proofs =
      general->ProofProblems(AsSeenBy(*general, device, problem), variant.config);
  if (general->NeedsDecoding(device, problem)) proofs.push_back(ProofProblem(problem, variant));
  return proofs;
}

}  // namespace clgemm::autogemm
