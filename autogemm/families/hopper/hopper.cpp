// Hopper's wgmma, fed by the TMA. Its build has two stages; see isa/ptx/sm90a.cl.
#include <algorithm>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/isa/ptx/matrix_instructions.hpp"
#include "autogemm/isa/ptx/sm90a.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kHopperKernel{"gemm_hopper", "families/hopper/hopper.cl",
                                       Tier::kEditedBinary, EmitWgmma, RevealSm90a};

constexpr int kBoxRowBytes = 128;
constexpr int kStripRows = 64;
constexpr int kProducerRegisters = 32;
constexpr int kMapBytesPerGroup = 5 * 128;  // Two for each input, and one for C.
constexpr std::int64_t kMaxTmaStrideBytes = std::int64_t{1} << 40;

ParameterSpace HopperParameters() {
  return {
      {"tile_m", {64, 128, 192, 256}, 128, "rows of C for a work-group"},
      {"tile_n", {64, 128, 192, 256}, 128, "columns of C for a work-group, 64 for each warpgroup"},
      {"stages", {2, 3, 4, 5, 6, 8, 12}, 4, "buffers in the pipeline"},
      {"slots", {1, 2, 4, 8}, 2, "boxes through which each warp stores C"},
      {"groups", {1, 2, 3}, 1, "work-groups that share a compute unit"},
  };
}

int Planes(const Problem& problem) { return SchemeOf(problem.mode, problem.InputType()).planes; }

// In `split` the kernel is its own guard: it sums what the planes cannot hold from the originals.
bool RedoesSums(const Problem& problem) { return problem.mode == MathMode::kSplit; }

// The last column of tiles may be narrow, and so quick. A work-group that met it in every wave
// would end early and leave the rest to others. This rotation moves each on to the next column.
std::int64_t RotationOfWaves(const TileJob& job, std::int64_t groups) {
  if (job.problem.stands_for) return 1;  // A proof's two work-groups change places.
  const std::int64_t band_tiles = job.band * CeilDiv(job.problem.shape.n, job.tiling.n);
  return (job.band + band_tiles - groups % band_tiles) % band_tiles % groups;
}

struct HopperConfig {
  int tile_m, tile_n, stages, slots, groups;
  bool promotes;  ///< Tensor cores sum FP8 in few bits, so each buffer's terms are added apart.

  static HopperConfig Of(const Problem& problem, const Config& config) {
    return {config[0], config[1], config[2], config[3], config[4], IsFloat8(problem.InputType())};
  }

  // The largest tile's sums fit only if the producer gives up registers, which takes a warpgroup.
  bool LendsRegisters() const {
    if (promotes) return groups == 1 && tile_n >= 128 && tile_m * tile_n > 128 * 128;
    return tile_m == 256 && tile_n == 192 && groups == 1;
  }
  int ProducerWarps() const { return LendsRegisters() ? 4 : 1; }
  int Warps() const { return tile_n / 16 + ProducerWarps(); }

  // The rows of one wgmma. ptxas limits its operands to the registers that a warp starts with, so
  // a tile that needs borrowed ones takes two. That also leaves room for FP8's terms.
  int ProductRows() const {
    return tile_m == 256 && (LendsRegisters() || promotes) ? tile_m / 2 : tile_m;
  }

  // Into how many strips the last wave's tiles can be cut.
  int Strips(const Problem& problem) const {
    return groups == 1 && Planes(problem) == 1 && !problem.HasGroups() ? tile_m / kStripRows : 1;
  }

  // Each quarter of a multiprocessor has its own 512 registers for each lane.
  int RegisterLimit() const {
    return std::min(512 / static_cast<int>(CeilDiv(std::int64_t{Warps()} * groups, 4)) / 8 * 8,
                    248);
  }

  int ConsumerRegisters() const {
    // Only the registers that the work-group starts with can be dealt anew.
    const int all = RegisterLimit() * Warps() / 4;
    return LendsRegisters() ? (all - kProducerRegisters) / (tile_n / 64) / 8 * 8 : RegisterLimit();
  }

  int LocalBytes(const Problem& problem) const {
    return (stages * Planes(problem) * (tile_m + tile_n) + slots * tile_n) * kBoxRowBytes +
           16 * stages;
  }
};

class Hopper final : public TileFamily {
 public:
  Hopper() : TileFamily(HopperParameters()) {}

  std::string_view Name() const override { return "hopper"; }
  Tier GetTier() const override { return Tier::kEditedBinary; }
  PlaneIntake GetPlaneIntake() const override { return PlaneIntake::kTogether; }

  bool ReadsAsStored(const DeviceTraits& device, const Problem& problem) const override {
    return IsFloat8(problem.InputType()) && InstructionFor(device, problem) != nullptr;
  }

 private:
  static const MatrixInstruction* InstructionFor(const DeviceTraits& device,
                                                 const Problem& problem) {
    const std::optional<DataType> type = MatrixTypeOf(problem);
    return type ? FindMatrixInstruction(device, MatrixOpcode::kWgmma, *type) : nullptr;
  }

  static int ElementSize(const Problem& problem) {
    return SizeOf(MatrixTypeOf(problem).value_or(problem.InputType()));
  }

  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const auto c = HopperConfig::Of(problem, config);
    if (InstructionFor(device, problem) == nullptr) {
      return "the device has no wgmma for this type and math mode";
    }
    if (MayMerge(config)) return "hopper adds up slices in a second launch only";
    if (problem.listed) return "the TMA cannot follow a list of offsets";
    if (problem.HasGroups() && Planes(problem) > 1) return "it cuts no groups into planes";
    if (problem.scratch_limit == 0) return "the TMA's descriptors need scratch";
    for (const Operand& operand : {problem.a, problem.b, problem.c}) {
      if (std::max(operand.ld, operand.stride) >= kMaxTmaStrideBytes / 4) {
        return "a stride is too long for the TMA";
      }
    }
    // Products of planes are summed apart before they are added to the tile's sums.
    const int terms = c.promotes ? c.ProductRows() / 2 : 0;
    if (c.tile_m / 2 * std::min(Planes(problem), 2) + terms + 32 > c.ConsumerRegisters()) {
      return "it would spill registers";
    }
    // The system keeps 1 KiB for each work-group.
    if ((c.LocalBytes(problem) + 1152) * c.groups > UsableLocalMemory(device) + 3072) {
      return "so many work-groups do not fit into local memory";
    }
    return std::nullopt;
  }

  std::vector<Config> KernelSeeds(const DeviceTraits& device,
                                  const Problem& problem) const override {
    if (InstructionFor(device, problem) == nullptr) return {};
    return TileFamily::KernelSeeds(device, problem);
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    const auto c = HopperConfig::Of(problem, config);
    const MatrixInstruction* wgmma = InstructionFor(device, problem);
    const int tile_k = kBoxRowBytes / ElementSize(problem);
    const double products = 1.0 * c.tile_m * c.tile_n * tile_k /
                            (wgmma != nullptr ? wgmma->multiply_adds_per_cycle : 1);
    const double reads = c.tile_n / 64.0 * (c.tile_m + 64.0 * c.tile_m / c.ProductRows());
    // A busy chip lowers its clock, and more so if two instructions read one box of B.
    const double slowdown = c.ProductRows() < c.tile_m ? 1.14 : 1.1;
    // A tile that is much larger than the matrix runs slower than its products explain, and loses
    // to a smaller one. The weights are fitted to timings of 21 to 92 columns.
    const auto empty_rows =
        static_cast<double>(std::max<std::int64_t>(c.tile_m - problem.shape.m, 0) +
                            std::max<std::int64_t>(c.tile_n - problem.shape.n, 0));
    const double loads = empty_rows > 0 ? 2.0 * (c.tile_m + c.tile_n) + 5.5 * empty_rows : 0;
    const double cycles = std::max(std::max(slowdown * products, 1.15 * reads) *
                                       SchemeOf(problem.mode, problem.InputType()).products,
                                   loads);
    return {.m = c.tile_m,
            .n = c.tile_n,
            .k = tile_k,
            .stages = c.stages,
            .threads = c.Warps() * 32,
            .helper_warps = c.ProducerWarps(),
            .local_bytes = c.LocalBytes(problem),
            .registers = c.RegisterLimit(),
            .strips = c.Strips(problem),
            .step_cycles = cycles,
            .step_latency = 1600.0 / (c.stages - 1) + 96.0,
            .tile_cycles = 940.0,
            .scalar_store_cycles = 0.29,
            .mid_sector_cycles = 1.5,  // The TMA takes every other column in 16-byte steps.
            .tile_latency = 360.0,
            .setup_cycles = 8100.0};
  }

  InputForm GetInputForm(const Problem& problem) const override {
    return {.min_alignment = kMaxAlignment,
            .prefers_whole_lines = true,
            .needs_k_major = ElementSize(problem) != 2,
            .takes_planes = true};
  }

  Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                    Plan& plan) const override {
    const Problem& problem = job.problem;
    const auto c = HopperConfig::Of(problem, config);
    const Shape& shape = problem.shape;
    const int c_bytes = OutputVectorBytes(problem);
    Launch launch = LaunchOverTiles(
        GemmKernel(kHopperKernel, problem,
                   {{"ARCHITECTURE", device.ptx_architecture},
                    {"TILE_M", c.tile_m},
                    {"TILE_N", c.tile_n},
                    {"STAGES", c.stages},
                    {"SLOTS", c.slots},
                    {"PRODUCT_ROWS", c.ProductRows()},
                    {"PRODUCER_WARPS", c.ProducerWarps()},
                    {"PRODUCER_REGISTERS", kProducerRegisters},
                    {"CONSUMER_REGISTERS", c.ConsumerRegisters()},
                    {"RESIDENT_GROUPS", c.groups},
                    {"CUTS_LAST_WAVE", job.tiling.strips > 1},
                    {"PLANES", Planes(problem)},
                    {"C_BYTES", c_bytes},
                    {"TMA_STORE", c_bytes == kMaxAlignment && !RedoesSums(problem)}},
                   /*use_ptx=*/true),
        job);

    // A proof's small problem gets two work-groups, so that each takes several tiles and a strip.
    const std::int64_t most_groups = problem.stands_for ? 2 : device.compute_units * c.groups;
    const std::int64_t cut =
        problem.stands_for ? 1 : TilesToCut(job.tiles, most_groups, job.tiling);
    const std::int64_t tiles = job.tiles + cut * (job.tiling.strips - 1);
    const std::int64_t groups = std::min(tiles, most_groups);
    launch.work_items = groups * launch.group_size;
    const Operand& a = job.original.a;
    const Operand& b = job.original.b;
    const auto layers = [&](const Operand& input) {
      return (input.stride == 0 ? 1 : shape.batch) * Planes(problem);
    };
    const std::int64_t c_layers =
        problem.HasGroups() ? 1
                            : job.tiles / (CeilDiv(shape.m, c.tile_m) * CeilDiv(shape.n, c.tile_n));
    AppendNumbers({job.tiles - cut, tiles, layers(a), layers(b), c_layers,
                   plan.ReserveScratch(groups * kMapBytesPerGroup, 1), OffsetOf(a), a.ld, a.stride,
                   OffsetOf(b), b.ld, b.stride, RotationOfWaves(job, groups)},
                  launch.arguments);
    launch.arguments.push_back(Argument::Buffer(Slot::kScratch));
    if (RedoesSums(problem)) {
      launch.arguments.insert(launch.arguments.end(),
                              {Argument::Buffer(a.slot), Argument::Buffer(b.slot)});
    }
    return launch;
  }
};

}  // namespace

const Family& HopperFamily() {
  static const auto& family = *new Hopper;
  return family;
}

}  // namespace clgemm::autogemm
