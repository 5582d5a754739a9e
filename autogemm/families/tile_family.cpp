#include "autogemm/families/tile_family.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <utility>

#include "autogemm/families/variant.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/repack/repack.hpp"
#include "autogemm/parts/schedule/groups.hpp"
#include "autogemm/parts/schedule/split_k.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

// The shared parameters, counted from the end of a space.
enum SharedParameter : std::size_t { kMerge = 1, kRepack, kBand, kSplitK, kWidths };

enum WidthPolicy { kAnyWidth, kFewWidths };

enum RepackPolicy { kWhereNeeded, kIfUnaligned, kIntoPreferredForm, kSmallerIfUnaligned };

enum MergePolicy { kInAnotherLaunch, kInTheSameLaunch, kOnlyTheLastWave };

constexpr std::array<int, 4> kRepackPolicies = {kWhereNeeded, kIfUnaligned, kIntoPreferredForm,
                                                kSmallerIfUnaligned};

// The values of split_k, those that a quick search tries, and that for kOnlyTheLastWave.
constexpr std::array kSplits = {0, 1, 2, 3, 4, 6, 8, 12, 16};
constexpr std::array kLikelySplits = {2};
constexpr std::array kSplitsOfLastWave = {8};

constexpr int kTallestBand = 64;

// So much of the scratch limit is kept for what a product kernel reserves itself.
constexpr std::int64_t kKernelScratchBytes = std::int64_t{288} * 1024;

int SharedValue(const Config& config, SharedParameter parameter) {
  return config[config.size() - parameter];
}

// The problem with its operands no better aligned than the configuration's kernels may assume.
Problem WithWidthsOf(const Config& config, const InputForm& form, Problem problem) {
  constexpr int kWordBytes = 4;
  if (SharedValue(config, kWidths) == kAnyWidth) return problem;
  const int a = ColumnAlignment(problem.a);
  const int b = ColumnAlignment(problem.b);
  // Loads of less than a word are so slow that narrow types keep words as a third width. To make up
  // for that, their operands get whole vectors only together, unless the kernel needs them.
  const bool narrows_all = SizeOf(problem.InputType()) < kWordBytes && form.min_alignment == 1 &&
                           !form.needs_k_major && std::min(a, b) < kMaxAlignment;
  const auto narrow = [&](Operand& operand, int alignment, int most) {
    if (alignment == kMaxAlignment && !narrows_all) return;
    operand.base_alignment = std::max(std::min(alignment, most), SizeOf(operand.type));
  };
  narrow(problem.a, a, narrows_all ? kWordBytes : 1);
  narrow(problem.b, b, narrows_all ? kWordBytes : 1);
  narrow(problem.c, ColumnAlignment(problem.c), 1);
  return problem;
}

// Whether partial sums are stored as narrowly as C would be, so that a split k needs no other
// kernel.
bool SharesCsKernel(const Problem& problem, const Config& config) {
  return SharedValue(config, kWidths) == kFewWidths &&
         problem.c.type == AccumulatorOf(problem.InputType());
}

Repacking ChooseRepacking(const Problem& problem, const InputForm& form, int policy) {
  Repacking repacking{.into_planes = form.takes_planes && SchemeOf(problem.mode).planes > 1};
  const Side smaller = problem.DecidingShape().m < problem.DecidingShape().n ? Side::kA : Side::kB;
  for (const Side side : kSides) {
    const bool is_k_major = IsKMajor(problem, side);
    // A counted group starts anywhere, so only vectors along k can be aligned.
    const bool needs_k_major =
        form.needs_k_major || (IsCounted(problem, side) && form.min_alignment > 1);
    const bool prefers_turned = is_k_major ? form.prefers_outer_major : form.prefers_k_major;
    const bool turn =
        (prefers_turned && policy == kIntoPreferredForm) || (needs_k_major && !is_k_major);
    const bool needed =
        turn || repacking.into_planes || ColumnAlignment(problem.Input(side)) < form.min_alignment;
    const std::int64_t ld_bytes = problem.Input(side).ld * SizeOf(problem.InputType());
    const bool unaligned =
        form.prefers_whole_lines
            ? ld_bytes % (policy == kIfUnaligned ? kSectorBytes : kCacheLineBytes) != 0
            : InputVectorBytes(problem, side) < kMaxAlignment;
    // The smaller input costs less to copy, yet aligning it speeds up as many of a tile's loads.
    const bool wanted =
        unaligned && (policy == kSmallerIfUnaligned ? side == smaller : policy != kWhereNeeded);
    // An input that is copied anyway may as well be turned the way the kernel likes.
    repacking.Of(side) = {needed || wanted, needs_k_major || is_k_major != prefers_turned};
  }
  return repacking;
}

bool CanRepack(const DeviceTraits& device, const Problem& problem) {
  const bool alike = !problem.Types().AreMixed() || IsFloat8(problem.InputType());
  return alike && !problem.listed && problem.scratch_limit > 0 &&
         device.max_work_group_size >= kRepackThreads &&
         device.local_memory_bytes >= kRepackLocalBytes;
}

// What `policy` asks for if scratch allows, and else only what the kernel cannot do without.
Repacking FitRepacking(const DeviceTraits& device, const Problem& problem, const InputForm& form,
                       int policy) {
  const Repacking wanted = ChooseRepacking(problem, form, policy);
  const bool fits =
      CanRepack(device, problem) && RepackedBytes(problem, problem.DecidingShape(), wanted) <=
                                        problem.scratch_limit - kKernelScratchBytes;
  return fits ? wanted : ChooseRepacking(problem, form, kWhereNeeded);
}

// The problem with its inputs oriented and aligned as the product kernel will find them.
Problem AsRepacked(Problem problem, const Repacking& repacking) {
  for (const Side side : kSides) {
    if (!repacking.Of(side).copied) continue;
    const bool transposed = repacking.Of(side).k_major == (side == Side::kA);
    problem.Input(side) = {Slot::kScratch, problem.Input(side).type,
                           transposed ? Transpose::kYes : Transpose::kNo};
  }
  return problem;
}

// The number of slices, up to `wanted`, that leaves none of them without a step of the main loop.
std::int64_t EvenSlices(std::int64_t k, const Tiling& tiling, std::int64_t wanted) {
  const std::int64_t steps = CeilDiv(k, tiling.k);
  return CeilDiv(steps, CeilDiv(steps, std::max<std::int64_t>(wanted, 1)));
}

// Work-groups without split k, of which some may find nothing to do if there are groups.
std::int64_t LaunchedTiles(const Problem& problem, const Tiling& tiling) {
  return problem.HasGroups() ? MostTilesOfGroups(problem, tiling.m, tiling.n)
                             : TileCount(problem.shape, tiling);
}

// The size of one tile's sums, rounded up to whole vectors.
std::int64_t MergedTileBytes(const Problem& problem, const Tiling& tiling) {
  return RoundUp(std::int64_t{tiling.m} * tiling.n * SizeOf(AccumulatorOf(problem.InputType())),
                 kMaxAlignment);
}

}  // namespace

struct TileFamily::Schedule {
  Repacking repacking;
  std::int64_t slices = 1;
  bool merges = false;
  std::int64_t whole_tiles = 0;  ///< Those that come before the sliced ones.
};

TileFamily::TileFamily(ParameterSpace kernel_parameters) : space_(std::move(kernel_parameters)) {
  space_.insert(
      space_.end(),
      {{"widths",
        {kAnyWidth, kFewWidths},
        kAnyWidth,
        "0 fits the kernels to each operand's alignment, 1 rounds that down to one of "
        "fewer widths, so that more shapes share a kernel"},
       {"split_k",
        {kSplits.begin(), kSplits.end()},
        0,
        "cut k until there are up to this many work-groups for each compute unit"},
       {"band", {1, 2, 4, 8, 16, 32, kTallestBand}, 8, "rows of tiles that are walked together"},
       {"repack",
        {kRepackPolicies.begin(), kRepackPolicies.end()},
        kWhereNeeded,
        "copy an input: 0 if the kernel cannot read it, 1 also if unaligned, 2 also into "
        "the form that the kernel likes best, 3 as 0 and the smaller one if unaligned"},
       {"merge",
        {kInAnotherLaunch, kInTheSameLaunch, kOnlyTheLastWave},
        kInAnotherLaunch,
        "NVIDIA only: 1 adds up a split k in the same launch, 2 also splits only the "
        "last wave's tiles, and only as far as pays"}});
}

std::vector<Config> TileFamily::KernelSeeds(const DeviceTraits& device,
                                            const Problem& problem) const {
  const int planes =
      GetInputForm(problem).takes_planes ? SchemeOf(problem.mode, problem.InputType()).planes : 1;
  const int accumulator_size = SizeOf(AccumulatorOf(problem.InputType()));
  std::vector<Config> seeds;
  const std::scoped_lock lock(mutex_);
  for (const SeedList& list : ProfileOf(device).seeds) {
    if (list.family != Name() || list.planes != planes) continue;
    if ((list.accumulator_sizes & accumulator_size) == 0) continue;
    const auto [parsed, is_new] = parsed_seeds_.try_emplace(&list);
    for (std::string_view rest = list.lines; is_new && !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (line.empty()) continue;
      parsed->second.push_back(ParseVariant(fmt::format("{} {}", Name(), line)).config);
    }
    seeds.insert(seeds.end(), parsed->second.begin(), parsed->second.end());
  }
  return seeds;
}

std::optional<DataType> TileFamily::MatrixTypeOf(const Problem& problem) {
  const DataType input = problem.InputType();
  return input == DataType::kFloat ? SchemeOf(problem.mode).matrix_type : input;
}

bool TileFamily::MayMerge(const Config& config) { return SharedValue(config, kMerge) != 0; }

Launch TileFamily::LaunchOverTiles(KernelSpec kernel, const TileJob& job) {
  kernel.constants.push_back({"MERGES", job.merges, Tier::kVendorInstructions});
  kernel.constants.push_back({"SLICES_LAST_WAVE", job.whole_tiles > 0});
  return {.kernel = std::move(kernel),
          .work_items = job.tiles * job.tiling.threads,
          .group_size = job.tiling.threads,
          .arguments = job.arguments};
}

bool TileFamily::NeedsWideOffsets(const TileJob& job) {
  const std::int64_t longest_edge = std::max({job.tiling.m, job.tiling.n, job.tiling.k});
  return std::max(job.problem.a.ld, job.problem.b.ld) >= (std::int64_t{1} << 32) / longest_edge;
}

Refusal TileFamily::Refuses(const DeviceTraits& device, const Problem& given,
                            const Config& config) const {
  const Problem problem = WithWidthsOf(config, GetInputForm(given), given);
  const Repacking repacking =
      FitRepacking(device, problem, GetInputForm(problem), SharedValue(config, kRepack));
  const Problem product = AsRepacked(problem, repacking);
  if (Refusal refusal = KernelRefuses(device, product, config)) return refusal;
  if (MayMerge(config) && !HasScopedAtomics(device)) return "merge needs NVIDIA's sm_70 or later";
  const Tiling tiling = GetTiling(device, product, config);
  if (tiling.threads > device.max_work_group_size) {
    return fmt::format("it needs work-groups of {}, and the device allows {}", tiling.threads,
                       device.max_work_group_size);
  }
  if (tiling.local_bytes > UsableLocalMemory(device)) {
    return fmt::format("it needs {} bytes of local memory, and the device has {}",
                       tiling.local_bytes, UsableLocalMemory(device));
  }
  if (LaunchedTiles(problem, tiling) > std::int64_t{1} << 30) return "there are too many tiles";
  if (repacking.Any() && !CanRepack(device, problem)) {
    return "an input would have to be repacked, which needs scratch and a batch that is no list";
  }
  return std::nullopt;
}

TileFamily::Schedule TileFamily::MakeSchedule(const DeviceTraits& device, const Problem& problem,
                                              const Config& config, const Tiling& tiling) const {
  const Shape& shape = problem.DecidingShape();
  Schedule schedule{
      FitRepacking(device, problem, GetInputForm(problem), SharedValue(config, kRepack))};
  const std::int64_t room = problem.scratch_limit - kKernelScratchBytes -
                            RepackedBytes(problem, shape, schedule.repacking);

  if (problem.listed || problem.HasGroups()) return schedule;

  const std::int64_t tiles = TileCount(shape, tiling);
  const bool last_wave_only = SharedValue(config, kMerge) == kOnlyTheLastWave;
  const std::int64_t sliced_tiles = last_wave_only ? tiles % device.compute_units : tiles;
  if (sliced_tiles == 0) return schedule;
  const std::int64_t tile_bytes = MergedTileBytes(problem, tiling);
  const std::int64_t slice_bytes =
      MayMerge(config) ? sliced_tiles * tile_bytes : PartialSumBytes(problem, shape, 1);
  std::int64_t slices =
      std::min(std::int64_t{SharedValue(config, kSplitK)} * device.compute_units / sliced_tiles,
               room / slice_bytes);
  if (last_wave_only) {
    slices = SlicesOfLastWave(device, tiling,
                              {sliced_tiles, CeilDiv(shape.k, tiling.k), tile_bytes}, slices);
  }
  schedule.slices = EvenSlices(shape.k, tiling, slices);
  schedule.merges = MayMerge(config) && schedule.slices > 1;
  if (schedule.merges) schedule.whole_tiles = tiles - sliced_tiles;
  return schedule;
}

double TileFamily::EstimateSeconds(const DeviceTraits& device, const Problem& given,
                                   const Config& config) const {
  const Problem problem = WithWidthsOf(config, GetInputForm(given), given);
  Tiling tiling = GetTiling(device, problem, config);
  const auto [repacking, slices, merges, whole_tiles] =
      MakeSchedule(device, problem, config, tiling);
  double seconds = 0;
  Problem product = AsRepacked(problem, repacking);
  if (repacking.Any()) {
    tiling = GetTiling(device, product, config);
    const auto written = static_cast<double>(RepackedBytes(problem, problem.shape, repacking));
    seconds += CopyKernelSeconds(device, 2 * written);
  }
  if (slices > 1) {
    product.c = {Slot::kScratch, AccumulatorOf(problem.InputType())};
    if (SharesCsKernel(problem, config)) product.c.base_alignment = ColumnAlignment(problem.c);
    const auto written = static_cast<double>(PartialSumBytes(problem, problem.shape, slices));
    seconds += merges ? MergeSeconds(device, tiling, MergedTileBytes(problem, tiling), slices)
                      : CopyKernelSeconds(device, written);
  }
  return CallSeconds(device,
                     seconds + TileKernelSeconds(device, product, tiling, slices, whole_tiles),
                     1 + (repacking.Any() ? 1 : 0) + (slices > 1 && !merges ? 1 : 0));
}

bool TileFamily::NeedsUntriedMemory(const DeviceTraits& device, const Problem& problem,
                                    const Config& config) const {
  return !ProfileOf(device).is_timed &&
         GetTiling(device, problem, config).local_bytes > device.local_memory_bytes;
}

// Moves a configuration to each schedule that the model clearly prefers.
class TileFamily::ScheduleSearch {
 public:
  ScheduleSearch(const TileFamily& family, const DeviceTraits& device, const Problem& problem,
                 Config& config)
      : family_(family),
        device_(device),
        problem_(problem),
        best_(config),
        seconds_(family.EstimateSeconds(device, problem, config)),
        tiling_(family.GetTiling(device, problem, config)),
        tiles_(TileCount(problem.DecidingShape(), tiling_)) {}

  double Seconds() const { return seconds_; }
  int TileElements() const { return tiling_.m * tiling_.n; }
  bool FillsDevice() const { return tiles_ > device_.compute_units; }

  // Values that cut k in the same way as the one before, or not at all, are passed over.
  void TrySplits(MergePolicy merge, std::span<const int> values) {
    if (merge != kInAnotherLaunch && !HasScopedAtomics(device_)) return;
    std::int64_t tried = 1;
    for (const int value : values) {
      const std::int64_t slices = EvenSlices(problem_.DecidingShape().k, tiling_,
                                             std::int64_t{value} * device_.compute_units / tiles_);
      if (merge != kOnlyTheLastWave && std::exchange(tried, slices) == slices) continue;
      Try({{kMerge, merge}, {kSplitK, value}});
    }
  }

  void TryRepacking(int policy) {
    const InputForm form = family_.GetInputForm(problem_);
    const Problem problem = WithWidthsOf(best_, form, problem_);
    const auto copies = [&](int one) {
      const Repacking repacking = ChooseRepacking(problem, form, one);
      return std::pair(repacking.Of(Side::kA).copied, repacking.Of(Side::kB).copied);
    };
    if (copies(policy) != copies(SharedValue(best_, kRepack))) Try({{kRepack, policy}});
  }

  // The model does not see bands, so these rules come from timings.
  int MeasuredBand() const {
    constexpr int kLongestStoreBoundK = 128;
    constexpr int kLongestUpdateK = 512;
    constexpr std::int64_t kCachedRowsBytes = 8 << 20;
    const Shape& shape = problem_.shape;
    const int usual = SharedValue(best_, kBand);
    // With a short k, storing C is most of the work. If C is not aligned, each edge of a band cuts
    // through sectors, whose two parts reach memory apart. A tall band gains a tenth at a k of 17
    // to 35, and 0 to 4% at 255.
    if (shape.k <= kLongestStoreBoundK && OutputVectorBytes(problem_) < kMaxAlignment)
      return kTallestBand;
    // Each band reads all of B, which adds a tenth to the traffic of an update in double. One whose
    // rows of A just stay in the cache gains 2 to 4% at a k of 128 to 512.
    if (problem_.InputType() == DataType::kDouble && shape.k <= kLongestUpdateK &&
        ProfileOf(device_).is_timed) {
      int band = kTallestBand;
      while (band > usual &&
             shape.k * band * tiling_.m * SizeOf(DataType::kDouble) > kCachedRowsBytes)
        band /= 2;
      return band;
    }
    // A wave that spans all of B anyway gains nothing from a tall band. In a low one, the tiles
    // that share rows of A run side by side, which pays with the TMA's loads.
    const bool spans_b = CeilDiv(shape.n, tiling_.n) * usual <= device_.compute_units;
    const bool has_tma = family_.GetInputForm(problem_).min_alignment == kMaxAlignment;
    return has_tma && shape.m > shape.n && spans_b ? 2 : usual;
  }

 private:
  void Try(std::initializer_list<std::pair<SharedParameter, int>> values) {
    trial_ = best_;
    for (const auto& [parameter, value] : values) trial_[trial_.size() - parameter] = value;
    const double seconds = family_.EstimateSeconds(device_, problem_, trial_);
    // Scratch has costs that the model leaves out, so a gain has to be clear.
    if (seconds >= 0.97 * seconds_) return;
    const bool only_splits = SharedValue(trial_, kMerge) == SharedValue(best_, kMerge) &&
                             SharedValue(trial_, kRepack) == SharedValue(best_, kRepack);
    if (!only_splits && (family_.Refuses(device_, problem_, trial_) ||
                         family_.NeedsUntriedMemory(device_, problem_, trial_))) {
      return;
    }
    seconds_ = seconds;
    best_.swap(trial_);
  }

  const TileFamily& family_;
  const DeviceTraits& device_;
  const Problem& problem_;
  Config& best_;
  Config trial_;
  double seconds_;
  Tiling tiling_;
  std::int64_t tiles_;
};

Config TileFamily::DesignOf(Config config) const {
  for (std::size_t index = config.size() - kWidths; index < config.size(); ++index) {
    config[index] = space_[index].default_value;
  }
  return config;
}

// Each way of merging is a further kernel, so a design gets only the one that suits its tile.
double TileFamily::FitSchedule(const DeviceTraits& device, const Problem& problem, Config& design,
                               bool thorough) const {
  constexpr int kLargestMergedTile = 32 * 32;
  constexpr int kSmallestTileOfALastWave = 64 * 64;
  design = DesignOf(std::move(design));
  // A batch of small matrices is seldom worth repacking, so it keeps the widest loads that it can.
  design[design.size() - kWidths] = problem.shape.batch > 1 ? kAnyWidth : kFewWidths;
  if (Refuses(device, problem, design)) {
    design[design.size() - kRepack] = kIfUnaligned;
    if (Refuses(device, problem, design)) return std::numeric_limits<double>::infinity();
  }
  ScheduleSearch search(*this, device, problem, design);
  const bool is_small = search.TileElements() <= kLargestMergedTile;
  const std::span<const int> splits = thorough ? std::span<const int>(kSplits) : kLikelySplits;
  if (thorough || !is_small || !HasScopedAtomics(device))
    search.TrySplits(kInAnotherLaunch, splits);
  if (is_small) search.TrySplits(kInTheSameLaunch, splits);
  // So is each form in which the inputs can arrive, except for a kernel that takes only one.
  const InputForm form = GetInputForm(problem);
  if (!is_small) {
    search.TryRepacking(form.prefers_outer_major || form.prefers_k_major ? kIntoPreferredForm
                                                                         : kIfUnaligned);
    if (form.min_alignment == kMaxAlignment) search.TryRepacking(kSmallerIfUnaligned);
  }
  if (search.TileElements() >= kSmallestTileOfALastWave && search.FillsDevice() &&
      IsAligned(problem)) {
    search.TrySplits(kOnlyTheLastWave, kSplitsOfLastWave);
  }
  design[design.size() - kBand] = search.MeasuredBand();
  return search.Seconds();
}

std::vector<Config> TileFamily::Seeds(const DeviceTraits& device, const Problem& problem) const {
  std::vector<Config> seeds = KernelSeeds(device, problem);
  std::erase_if(seeds,
                [&](const Config& seed) { return NeedsUntriedMemory(device, problem, seed); });
  for (Config& seed : seeds) {
    if (problem.shape.k == 0) continue;
    // Unaligned inputs take more registers, so a large tile may need them copied.
    if (Refuses(device, problem, seed)) seed[seed.size() - kRepack] = kIfUnaligned;
    if (Refuses(device, problem, seed)) continue;
    ScheduleSearch search(*this, device, problem, seed);
    search.TrySplits(kInAnotherLaunch, kSplits);
    search.TrySplits(kInTheSameLaunch, kSplits);
    search.TrySplits(kOnlyTheLastWave, kSplitsOfLastWave);
    for (const int policy : kRepackPolicies) search.TryRepacking(policy);
  }
  return seeds;
}

Shape TileFamily::Footprint(const Problem& problem, const Config& config) const {
  const Tiling tiling = GetTiling(DeviceTraits{}, problem, config);
  return {tiling.m, tiling.n, std::int64_t{tiling.k} * tiling.stages};
}

Plan TileFamily::MakePlan(const DeviceTraits& device, const Problem& given,
                          const Config& config) const {
  const Problem problem = WithWidthsOf(config, GetInputForm(given), given);
  const Tiling tiling = GetTiling(device, problem, config);
  const Schedule schedule = MakeSchedule(device, problem, config, tiling);
  // A proof's small problem gets at most two slices, so that each still uses every buffer.
  const std::int64_t slices =
      problem.stands_for
          ? EvenSlices(problem.shape.k, tiling, std::min<std::int64_t>(schedule.slices, 2))
          : schedule.slices;
  const std::int64_t slice_k = CeilDiv(CeilDiv(problem.shape.k, tiling.k), slices) * tiling.k;

  Plan plan;
  const std::int64_t tiles = LaunchedTiles(problem, tiling);
  const std::int64_t whole_tiles =
      problem.stands_for ? std::min(schedule.whole_tiles, tiles / 2) : schedule.whole_tiles;
  const std::int64_t sliced_tiles = tiles - whole_tiles;
  TileJob job{problem,
              problem,
              tiling,
              whole_tiles + sliced_tiles * slices,
              whole_tiles,
              schedule.merges,
              SharedValue(config, kBand)};
  if (schedule.repacking.Any()) job.problem = Repack(problem, schedule.repacking, plan);
  const bool reduces = slices > 1 && !job.merges;
  if (reduces) job.problem = RedirectToPartialSums(job.problem, slices, plan);
  if (reduces && SharesCsKernel(problem, config)) {
    job.problem.c.base_alignment = ColumnAlignment(problem.c);
  }
  job.arguments = PackedArguments(job.problem, {slices, slice_k, job.band});
  if (job.merges) {
    job.arguments.insert(
        job.arguments.end(),
        {Argument::Buffer(Slot::kScratch),
         Argument::Long(plan.ReserveScratch(sliced_tiles * sizeof(std::uint64_t), 1)),
         Argument::Long(
             plan.ReserveScratch(sliced_tiles * slices * MergedTileBytes(problem, tiling), 1))});
    if (whole_tiles > 0) job.arguments.push_back(Argument::Long(whole_tiles));
  }
  Launch product = MakeLaunch(device, job, config, plan);
  plan.launches.push_back(std::move(product));
  if (reduces) {
    plan.launches.push_back(
        ReducePartialSums(device, problem, job.problem.c, slices, schedule.slices));
  }
  return plan;
}

}  // namespace clgemm::autogemm
