#include "autogemm/families/block_family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"
#include "autogemm/parts/schedule/groups.hpp"
#include "autogemm/parts/schedule/split_k.hpp"

namespace clgemm::autogemm {
namespace {

// The last parameters of a space, counted from its end.
enum LastParameter : std::uint8_t { kBlocksPerCore = 1, kMaySplitK };

constexpr int kMinSliceK = 256;
constexpr double kMaxGroups = 1 << 30;

constexpr double kCallSeconds = 15e-6;
constexpr double kFurtherLaunchSeconds = 15e-6;
// Waking a thread, and the cold caches that it starts with.
constexpr double kHelperSeconds = 2e-6;

int LastValue(const Config& config, LastParameter parameter) {
  return config[config.size() - parameter];
}

int RealBytes(const Problem& problem) { return NeedsFp64(problem.InputType()) ? 8 : 4; }

// Slices and passes start at multiples of this, which keeps their loads aligned and blocks whole.
int KGranule(const Problem& problem) {
  return std::max(16, BlockLengthOf(problem.Types().Weights()));
}

// The largest of `parts` even shares.
std::int64_t LargestShare(std::int64_t extent, std::int64_t granule, std::int64_t parts) {
  return std::min(CeilDiv(CeilDiv(extent, granule), parts) * granule, extent);
}

int EvenDepth(std::int64_t k, int granule, int max_depth) {
  return static_cast<int>(LargestShare(k, std::min(granule, max_depth), CeilDiv(k, max_depth)));
}

// The numbers of parts into which an extent can be cut.
struct PartRange {
  std::int64_t most;
  std::int64_t least;

  PartRange(std::int64_t extent, int granule, std::int64_t largest)
      : most(CeilDiv(extent, granule)), least(CeilDiv(most, largest / granule)) {}
};

}  // namespace

struct BlockFamily::Partition {
  std::int64_t row_parts = 1;
  std::int64_t column_parts = 1;
  std::int64_t slices = 1;
  Shape block{};
  int depth = 0;
  double seconds = std::numeric_limits<double>::infinity();
};

BlockFamily::BlockFamily(const ParameterSpace& kernel_parameters)
    : space_{{"vector_bytes", {16, 32, 64}, 16, "width of a vector"},
             {"block_k",
              {4, 8, 16, 32, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096},
              256,
              "most steps of k in one pass over a block"}} {
  space_.insert(space_.end(), kernel_parameters.begin(), kernel_parameters.end());
  space_.insert(
      space_.end(),
      {{"split_k", {0, 1}, 1, "whether cores may share k, where the estimate says that it pays"},
       {"blocks_per_core", {1, 2, 4}, 1, "fewest blocks for a core; more even out unequal cores"}});
}

Refusal BlockFamily::RefusesInexactSums(const Problem& problem, int products) {
  constexpr int kMostExactProducts = (1 << 24) / (128 * 128);
  if (problem.InputType() != DataType::kInt8 || products <= kMostExactProducts) return std::nullopt;
  return "block_k is too deep for exact sums of int8";
}

Refusal BlockFamily::Refuses(const DeviceTraits& device, const Problem& problem,
                             const Config& config) const {
  if (Refusal refusal = KernelRefuses(problem, config)) return refusal;
  // One work-item computes a whole block, so its loops are long. A small proof would still pass.
  if (device.loop_limit > 0) return "the driver silently ends long loops";
  // Other devices, such as simulators, run these kernels only when the caller names them.
  if (device.kind == DeviceKind::kCpu) {
    if (config[kVectorBytes] > NativeVectorBytes(device)) {
      return fmt::format("the device's vectors have {} bytes", NativeVectorBytes(device));
    }
    if (Registers(problem, config) > VectorRegisters(device)) return "it would spill registers";
  }
  const Shape& shape = problem.shape;
  const BlockLimits limits = GetLimits(device, problem, config, MaxDepth(device, problem, config));
  if (limits.max_rows < limits.row_granule || limits.max_columns < limits.column_granule) {
    return fmt::format("no block fits in {} bytes of local memory", device.local_memory_bytes);
  }
  const std::int64_t blocks = PartRange(shape.m, limits.row_granule, limits.max_rows).least *
                              PartRange(shape.n, limits.column_granule, limits.max_columns).least;
  if (static_cast<double>(blocks) * static_cast<double>(shape.batch) > kMaxGroups) {
    return "there are too many blocks";
  }
  return std::nullopt;
}

// For each number of row parts, tries the numbers of column parts that just fill the next few
// waves. A wave is one block on every core.
BlockFamily::Partition BlockFamily::BestPartition(const DeviceTraits& device,
                                                  const Problem& problem, const Config& config,
                                                  std::int64_t slices) const {
  constexpr int kWavesTried = 3;
  const Shape& shape = problem.shape;
  const std::int64_t cores = device.compute_units;
  const std::int64_t copies = shape.batch * slices;
  const std::int64_t slice_k = LargestShare(shape.k, KGranule(problem), slices);
  const int depth = EvenDepth(slice_k, KGranule(problem), MaxDepth(device, problem, config));
  const BlockLimits limits = GetLimits(device, problem, config, depth);
  const PartRange rows(shape.m, limits.row_granule, limits.max_rows);
  const PartRange columns(shape.n, limits.column_granule, limits.max_columns);
  const int blocks_per_core = LastValue(config, kBlocksPerCore);
  const std::int64_t fewest_groups =
      blocks_per_core == 1 ? 1 : std::min(blocks_per_core * cores, rows.most * columns.most);

  Partition best;
  const auto consider = [&](std::int64_t row_parts, std::int64_t column_parts) {
    const std::int64_t groups = row_parts * column_parts * copies;
    const Shape block{LargestShare(shape.m, limits.row_granule, row_parts),
                      LargestShare(shape.n, limits.column_granule, column_parts), slice_k};
    const double cycles = BlockCycles(device, problem, config, block, depth) *
                          static_cast<double>(CeilDiv(std::max(groups, fewest_groups), cores));
    const double seconds =
        CyclesToSeconds(device, cycles) + kCallSeconds + (groups > 1 ? kHelperSeconds : 0);
    if (seconds < best.seconds) best = {row_parts, column_parts, slices, block, depth, seconds};
  };
  consider(rows.least, columns.least);
  const std::int64_t last =
      std::min(rows.most, rows.least + CeilDiv(blocks_per_core * cores, copies));
  for (std::int64_t row_parts = rows.least; row_parts <= last; ++row_parts) {
    const std::int64_t strips = row_parts * copies;
    const std::int64_t first_wave = CeilDiv(std::max(strips * columns.least, fewest_groups), cores);
    std::int64_t tried = 0;
    for (std::int64_t waves = first_wave; waves < first_wave + kWavesTried; ++waves) {
      const std::int64_t column_parts = std::min(waves * cores / strips, columns.most);
      if (column_parts != tried) consider(row_parts, column_parts);
      tried = column_parts;
    }
  }
  return best;
}

BlockFamily::Partition BlockFamily::BestSplit(const DeviceTraits& device, const Problem& problem,
                                              const Config& config) const {
  Partition best = BestPartition(device, problem, config, 1);
  if (problem.listed || problem.HasGroups() || LastValue(config, kMaySplitK) == 0) return best;
  for (std::int64_t slices = device.compute_units / problem.shape.batch; slices > 1; slices /= 2) {
    if (slices * kMinSliceK > problem.shape.k) continue;
    const std::int64_t bytes = PartialSumBytes(problem, problem.shape, slices);
    if (bytes > problem.scratch_limit) continue;
    Partition split = BestPartition(device, problem, config, slices);
    // The sums are written and read again, mostly by another core.
    const double cycles = static_cast<double>(bytes) / device.compute_units;
    split.seconds += kFurtherLaunchSeconds + CyclesToSeconds(device, cycles);
    // Scratch has costs that the model leaves out, so a gain has to be clear.
    if (split.seconds < 0.97 * best.seconds) best = split;
  }
  return best;
}

// The partition suits a group of the mean size. Where it leaves an extent whole, blocks get room
// for larger groups, which would otherwise read the other input several times.
Shape BlockFamily::BlockOfGroups(const DeviceTraits& device, Problem problem, const Config& config,
                                 const Partition& partition) const {
  constexpr std::int64_t kLongestEdge = 1 << 16;
  const auto roomy = [&](std::int64_t block, std::int64_t parts) {
    return std::min(parts > 1 ? block : 4 * block + 16, kLongestEdge);
  };
  Shape& block = problem.shape;
  block.m = roomy(partition.block.m, partition.row_parts);
  block.n = roomy(partition.block.n, partition.column_parts);
  const BlockLimits limits = GetLimits(device, problem, config, partition.depth);
  const auto fitted = [](std::int64_t extent, std::int64_t granule, std::int64_t largest) {
    return std::min(CeilDiv(extent, granule), largest / granule) * granule;
  };
  return {fitted(block.m, limits.row_granule, limits.max_rows),
          fitted(block.n, limits.column_granule, limits.max_columns), block.k};
}

double BlockFamily::EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                                    const Config& config) const {
  return BestSplit(device, problem, config).seconds;
}

Plan BlockFamily::MakePlan(const DeviceTraits& device, const Problem& problem,
                           const Config& config) const {
  Problem deciding = problem;
  deciding.shape = problem.DecidingShape();
  // A block's cost may depend on B's leading dimension, which a proof does not keep.
  deciding.b.ld = IsKMajor(problem, Side::kB) ? deciding.shape.k : deciding.shape.n;
  Partition partition = BestSplit(device, deciding, config);
  const std::int64_t deciding_slices = partition.slices;
  if (problem.stands_for) {
    partition = BestPartition(device, problem, config, std::min<std::int64_t>(deciding_slices, 2));
  }

  Plan plan;
  BlockJob job{problem, partition.block, partition.depth};
  std::int64_t blocks =
      partition.row_parts * partition.column_parts * partition.slices * problem.shape.batch;
  if (problem.HasGroups()) {
    job.block = BlockOfGroups(device, problem, config, partition);
    blocks = MostTilesOfGroups(problem, job.block.m, job.block.n);
    // See START_BLOCK.
    partition.row_parts = job.block.m;
    partition.column_parts = job.block.n;
  }
  if (partition.slices > 1) job.problem = RedirectToPartialSums(problem, partition.slices, plan);
  BlockKernel kernel = MakeKernel(device, job, config);
  const BlockLimits limits = GetLimits(device, problem, config, job.depth);
  kernel.spec.constants.insert(kernel.spec.constants.end(),
                               {{"LANES", config[kVectorBytes] / RealBytes(problem)},
                                {"LOCAL_VECTORS", LocalBytes(device) / config[kVectorBytes]},
                                {"ROW_GRANULE", limits.row_granule},
                                {"COLUMN_GRANULE", limits.column_granule},
                                {"K_GRANULE", KGranule(problem)}});
  std::vector<Argument> arguments =
      PackedArguments(job.problem, {partition.row_parts, partition.column_parts, partition.slices});
  std::vector<Lane> more = {job.depth};
  more.insert(more.end(), kernel.numbers.begin(), kernel.numbers.end());
  AppendNumbers(std::move(more), arguments);
  plan.launches.push_back({.kernel = std::move(kernel.spec),
                           .work_items = blocks,
                           .group_size = 1,
                           .arguments = std::move(arguments)});
  plan.wants_every_core = plan.launches[0].work_items > 1 && partition.seconds > kShortCallSeconds;
  if (partition.slices > 1) {
    plan.launches.push_back(
        ReducePartialSums(device, problem, job.problem.c, partition.slices, deciding_slices));
  }
  return plan;
}

}  // namespace clgemm::autogemm
