#include "autogemm/families/general/general.hpp"

#include <algorithm>

#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"
#include "autogemm/parts/schedule/split_k.hpp"

namespace clgemm::autogemm {
namespace {

// The values of PASS in general.cl.
enum Pass { kWholeProduct, kLeaveSlices, kAddSlices };

constexpr double kMostTiles = 1 << 30;
constexpr double kLaunchSeconds = 12e-6;

double Tiles(const Shape& shape, const Shape& tile) {
  return static_cast<double>(CeilDiv(shape.m, tile.m) * CeilDiv(shape.n, tile.n)) *
         static_cast<double>(shape.batch);
}

// Gives each proof some of what only an extended kernel takes, so that all is seen on and off.
void Extend(std::vector<Problem>& proofs) {
  for (std::size_t index = 0; index < proofs.size(); ++index) {
    Problem& proof = proofs[index];
    const Shape& shape = proof.shape;
    const bool is_real = !IsComplex(proof.c.type) && !IsInteger(proof.c.type);
    proof.epilogue.addend = !is_real || index != 2;
    proof.addend.ld = shape.m + 2;
    proof.addend.stride = proof.listed ? proof.c.stride : proof.addend.ld * shape.n;
    proof.bias.stride = shape.m + shape.n;
    if (!is_real) continue;
    if (index % 2 == 0) proof.bias.type = AccumulatorOf(proof.c.type);
    if (index == 0) proof.epilogue.activation = Activation::kGeluTanh;
    proof.epilogue.row_scales = index == 1 || index == 2;
    proof.epilogue.column_scales = index == 2 || index == 3;
    proof.row_scales.stride = shape.m;
    proof.column_scales.stride = shape.n;
  }
}

}  // namespace

Refusal GeneralFamily::Refuses(const DeviceTraits& device, const Problem& problem,
                               const Config& config) const {
  if (problem.HasGroups()) return "it takes no groups";
  if (Refusal refusal = KernelRefuses(device, problem, config)) return refusal;
  if (Tiles(problem.shape, GetGrid(device, problem, config).tile) > kMostTiles) {
    return "there are too many tiles";
  }
  return std::nullopt;
}

// As many as fill the device, if the scratch limit allows.
std::int64_t GeneralFamily::Slices(const DeviceTraits& device, const Problem& problem,
                                   const Config& config) const {
  const Shape& shape = problem.shape;
  if (problem.listed || shape.k == 0) return 1;
  const Grid grid = GetGrid(device, problem, config);
  const auto tiles = static_cast<std::int64_t>(Tiles(shape, grid.tile));
  std::int64_t slices = std::min(std::int64_t{device.compute_units} * grid.groups_per_unit / tiles,
                                 shape.k / grid.least_slice);
  // A proof that stands for a deep product is split on any device.
  if (problem.stands_for) slices = 2;
  if (slices > 1) {
    slices = std::min(slices, problem.scratch_limit / PartialSumBytes(problem, shape, 1));
  }
  const std::int64_t steps = CeilDiv(shape.k, grid.tile.k);
  return CeilDiv(steps, CeilDiv(steps, std::max<std::int64_t>(slices, 1)));
}

double GeneralFamily::EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                                      const Config& config) const {
  // However thin a tile is, loading its other side takes about this share of a whole one's time.
  constexpr double kLeastShare = 0.4;
  const Shape& shape = problem.shape;
  const Grid grid = GetGrid(device, problem, config);
  const Shape& tile = grid.tile;
  const std::int64_t slices = Slices(device, problem, config);
  const auto groups = static_cast<std::int64_t>(Tiles(shape, tile)) * slices;
  const std::int64_t steps = CeilDiv(CeilDiv(shape.k, tile.k), slices) + 1;  // One to store C.
  const bool thin = std::min(shape.m, shape.n) <= 16;
  const double step_cycles = (IsComplex(problem.InputType()) ? 8.0 : 2.0) *
                             (thin ? kLeastShare : 1.0) *
                             static_cast<double>(tile.m * tile.n * tile.k) / grid.flops_per_cycle;
  return (slices > 1 ? 2 : 1) * kLaunchSeconds +
         static_cast<double>(CeilDiv(groups, device.compute_units)) * static_cast<double>(steps) *
             step_cycles / (std::max(device.clock_mhz, 100) * 1e6);
}

Plan GeneralFamily::MakePlan(const DeviceTraits& device, const Problem& problem,
                             const Config& config) const {
  const Shape& shape = problem.shape;
  const Grid grid = GetGrid(device, problem, config);
  const auto tiles = static_cast<std::int64_t>(Tiles(shape, grid.tile));
  const std::int64_t slices = Slices(device, problem, config);
  const std::int64_t slice_k = CeilDiv(CeilDiv(shape.k, grid.tile.k), slices) * grid.tile.k;

  Plan plan;
  KernelSpec kernel = GetKernel(device, problem, config);
  kernel.constants.push_back({"EXTENDED", IsExtended(problem)});
  const auto launch = [&](Pass pass, const Problem& part, std::int64_t groups) {
    std::vector<Argument> arguments = PackedArguments(part, {slices, slice_k, pass});
    AppendNumbers({IsKMajor(part, Side::kA), IsKMajor(part, Side::kB),
                   part.a.transpose == Transpose::kConjugate,
                   part.b.transpose == Transpose::kConjugate, part.listed,
                   static_cast<int>(part.epilogue.bias), static_cast<int>(part.epilogue.activation),
                   grid.tile.m, grid.tile.n, grid.tile.k, shape.batch, HasWideBias(part),
                   part.epilogue.addend, part.epilogue.row_scales, part.epilogue.column_scales},
                  arguments);
    plan.launches.push_back({.kernel = kernel,
                             .work_items = groups * grid.group_size,
                             .group_size = grid.group_size,
                             .arguments = std::move(arguments)});
  };
  if (slices == 1) {
    launch(kWholeProduct, problem, tiles);
  } else {
    Problem partial = RedirectToPartialSums(problem, slices, plan);
    // This pass reads no addend, but an extended kernel needs the arguments that come with one.
    partial.epilogue.addend = IsExtended(problem);
    launch(kLeaveSlices, partial, tiles * slices);
    Problem sum = problem;
    sum.a = partial.c;
    launch(kAddSlices, sum,
           grid.elements_per_adder == 0
               ? tiles
               : CeilDiv(shape.m * shape.n * shape.batch, grid.elements_per_adder));
  }
  plan.wants_every_core = device.kind == DeviceKind::kCpu && tiles * slices > 1 &&
                          EstimateSeconds(device, problem, config) > kShortCallSeconds;
  return plan;
}

std::vector<Problem> GeneralFamily::ProofProblems(const Problem& problem,
                                                  const Config& config) const {
  const Shape tile = Footprint(problem, config);
  const DataType input = problem.InputType();
  std::vector<Problem> proofs;
  const auto add = [&](Transpose transpose_a, Transpose transpose_b, const Shape& shape, Bias bias,
                       Activation activation) -> Problem& {
    Problem& proof =
        proofs.emplace_back(DenseProblem(input, MathMode::kFp32, transpose_a, transpose_b, shape));
    proof.SetOutputType(problem.c.type);
    // Gaps between the columns show a stray access, and leave nothing aligned.
    for (Operand* operand : {&proof.a, &proof.b, &proof.c}) {
      if (shape.batch > 1) operand->stride = operand->stride / operand->ld * (operand->ld + 3);
      operand->ld += 3;
      operand->offset = 1;
    }
    if (IsComplex(input)) return proof;
    proof.epilogue.bias = bias;
    proof.bias.offset = 1;
    proof.epilogue.activation =
        IsInteger(problem.c.type) ? std::min(activation, Activation::kRelu) : activation;
    return proof;
  };
  using enum Transpose;
  const std::int64_t k = tile.k + 5;
  add(kNo, kNo, {tile.m + 19, tile.n + 21, k}, Bias::kNone, Activation::kNone);
  add(kConjugate, kNo, {tile.m + 3, 3, k, 2}, Bias::kPerRow, Activation::kRelu).listed = true;
  add(kNo, kConjugate, {5, tile.n + 7, k, 2}, Bias::kPerColumn, Activation::kGelu);
  add(kYes, kYes, {37, 19, 2 * k}, Bias::kPerRow, Activation::kSilu).stands_for = {37, 19, 1 << 20};
  add(kNo, kNo, {21, 18, 0}, Bias::kPerColumn, Activation::kNone);
  if (IsExtended(problem)) Extend(proofs);
  return proofs;
}

}  // namespace clgemm::autogemm
