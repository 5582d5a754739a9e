// NVIDIA's tensor cores through mma.sync, from sm_75 on. They are fed by ldmatrix, and from sm_80
// on by cp.async.
#include <algorithm>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/isa/ptx/matrix_instructions.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kMmaKernel{"gemm_mma", "families/mma/mma.cl", Tier::kVendorInstructions,
                                    EmitMma};

ParameterSpace MmaParameters() {
  return {
      {"tile_m", {16, 32, 48, 64, 96, 128, 192, 256}, 64, "rows of C for a work-group"},
      {"tile_n", {8, 16, 32, 48, 64, 96, 128, 192, 256}, 64, "columns of C for a work-group"},
      {"tile_k_bytes", {64, 128, 256, 512, 1024}, 128, "depth of one buffer in local memory"},
      {"warp_m", {16, 32, 48, 64}, 32, "rows of C for a warp"},
      {"warp_n", {8, 16, 32, 48, 64}, 32, "columns of C for a warp"},
      {"k_lanes", {1, 2, 4, 8}, 1, "sets of warps that share each buffer's k"},
      {"stages", {2, 3, 4, 6, 8}, 3, "buffers in the pipeline"},
      {"double_k", {4, 8}, 4, "depth of the instruction for double types"},
  };
}

bool IsTuring(const DeviceTraits& device) { return device.ptx_architecture == 75; }

// Whether an input waits in registers on its way to local memory, for want of a cp.async.
bool IsHeld(const DeviceTraits& device, const Problem& problem, Side side) {
  return IsTuring(device) || InputVectorBytes(problem, side) < 4;
}

struct MmaConfig {
  int tile_m, tile_n, tile_k_bytes, warp_m, warp_n, k_lanes, stages, double_k;

  int Threads() const { return tile_m / warp_m * (tile_n / warp_n) * k_lanes * 32; }
  int Outer(Side side) const { return side == Side::kA ? tile_m : tile_n; }
  int TileK(const Problem& problem) const { return tile_k_bytes / SizeOf(problem.InputType()); }
  int MmaK(const Problem& problem) const {
    return NeedsFp64(problem.InputType()) ? double_k : 32 / SizeOf(problem.InputType());
  }

  int StepK(const Problem& problem) const {
    return IsComplex(problem.InputType()) ? 4 : MmaK(problem);
  }

  // Fragments of 8-byte and wider elements fill whole sectors of C as they are.
  bool Staged(const Problem& problem) const {
    return k_lanes > 1 || !NeedsFp64(problem.InputType());
  }

  int LoadsPerThread(const Problem& problem, Side side) const {
    return static_cast<int>(CeilDiv(std::int64_t{Outer(side)} * tile_k_bytes,
                                    std::int64_t{InputVectorBytes(problem, side)} * Threads()));
  }

  int FragmentRegisters(const Problem& problem) const {
    return (warp_m + warp_n) * StepK(problem) * SizeOf(problem.InputType()) / 128;
  }

  // An outer-major input needs further addresses, so a kernel that just fits for TN spills for NT.
  int SpilledRegisters(const DeviceTraits& device, const Problem& problem) const {
    int registers = Registers(device, problem);
    for (const Side side : kSides) {
      if (!IsKMajor(problem, side)) registers += FragmentRegisters(problem) / 8;
    }
    return std::max(registers - ProfileOf(device).RegisterLimit(Threads()), 0);
  }

  int Registers(const DeviceTraits& device, const Problem& problem) const {
    const int sums = warp_m * warp_n * SizeOf(AccumulatorOf(problem.InputType())) / 128;
    int copies = 0;
    for (const Side side : kSides) {
      const int held =
          IsHeld(device, problem, side) ? std::max(InputVectorBytes(problem, side) / 4, 2) : 0;
      copies += LoadsPerThread(problem, side) * (1 + held);
    }
    const int terms = IsFloat8(problem.InputType()) ? 16 : 0;  // Of the instructions under way.
    return sums + terms + 3 * FragmentRegisters(problem) / 2 + copies + 28;
  }
};

class Mma final : public TileFamily {
 public:
  Mma() : TileFamily(MmaParameters()) {}

  std::string_view Name() const override { return "mma"; }
  Tier GetTier() const override { return Tier::kVendorInstructions; }
  PlaneIntake GetPlaneIntake() const override { return PlaneIntake::kEndToEnd; }

  // Within the 48 KiB of local memory that the driver reports.
  std::optional<Config> Conservative(const DeviceTraits& /*device*/,
                                     const Problem& /*problem*/) const override {
    return ConfigOf({{"tile_k_bytes", 64}, {"stages", 2}});
  }

  bool ReadsAsStored(const DeviceTraits& device, const Problem& problem) const override {
    return IsFloat8(problem.InputType()) && InstructionFor(device, problem, 0) != nullptr;
  }

 private:
  static const MatrixInstruction* InstructionFor(const DeviceTraits& device, const Problem& problem,
                                                 int k) {
    const std::optional<DataType> type = MatrixTypeOf(problem);
    if (type != problem.InputType()) return nullptr;
    const auto opcode = IsTuring(device) ? MatrixOpcode::kShortMma : MatrixOpcode::kMma;
    return FindMatrixInstruction(device, opcode, *type, k);
  }

  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const auto c = ConfigAs<MmaConfig>(config);
    if (InstructionFor(device, problem, c.MmaK(problem)) == nullptr) {
      return "the device has no mma.sync for this type and math mode";
    }
    if (!NeedsFp64(problem.InputType()) && c.double_k != 4) return "double_k is for double types";
    if (c.tile_m % c.warp_m != 0 || c.tile_n % c.warp_n != 0) {
      return "warp_m and warp_n must divide tile_m and tile_n";
    }
    if (c.TileK(problem) < c.k_lanes * c.StepK(problem)) return "the tile is too shallow";
    if (c.Registers(device, problem) > ProfileOf(device).RegisterLimit(c.Threads()))
      return "it would spill registers";
    return std::nullopt;
  }

  std::vector<Config> KernelSeeds(const DeviceTraits& device,
                                  const Problem& problem) const override {
    if (InstructionFor(device, problem, 0) == nullptr) return {};
    return TileFamily::KernelSeeds(device, problem);
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    const auto c = ConfigAs<MmaConfig>(config);
    const int size = SizeOf(problem.InputType());
    const int tile_k = c.TileK(problem);
    const int stage_bytes = (c.tile_m + c.tile_n) * c.tile_k_bytes;
    double copy_slots = 0;
    bool blocks = false;
    for (const Side side : kSides) {
      const bool held = IsHeld(device, problem, side);
      copy_slots += c.LoadsPerThread(problem, side) * (held ? 20.0 : 8.7);
      blocks = blocks || held;
    }
    const int sum_size = SizeOf(AccumulatorOf(problem.InputType()));
    const int staged = c.Staged(problem) || MayMerge(config)
                           ? c.k_lanes * c.tile_n * (c.tile_m * sum_size + 16)
                           : 0;

    // Tensor cores, the bandwidth of local memory and the issue of copies each set a limit.
    const MatrixInstruction* mma = InstructionFor(device, problem, 0);
    const double warps = c.Threads() / 32.0;
    const double products = 1.0 * c.tile_m * c.tile_n * tile_k * (size == 16 ? 4 : 1) /
                            (mma != nullptr ? mma->multiply_adds_per_cycle : 1);
    const double reads =
        (warps / c.k_lanes * (c.warp_m + c.warp_n) + c.tile_m + c.tile_n) * c.tile_k_bytes / 128;
    // Narrow types lower a busy chip's clock, and double's deeper instruction needs fewer slots.
    const double of_double = c.double_k == 8 ? 0.93 : 0.955;
    const double slowdown = NeedsFp64(problem.InputType()) ? of_double : 1.15;
    const double cycles = std::max(slowdown * products, 1.06 * reads) + copy_slots * warps * 0.29;
    const double memory_latency = 1200.0 / (blocks ? 1 : c.stages - 1);
    return {.m = c.tile_m,
            .n = c.tile_n,
            .k = tile_k,
            .stages = c.stages,
            .threads = c.Threads(),
            .local_bytes = std::max(c.stages * stage_bytes, staged),
            .registers = c.Registers(device, problem),
            .step_cycles = cycles * (1 + 0.04 * c.SpilledRegisters(device, problem)),
            .step_latency = std::max(memory_latency,
                                     210.0 + copy_slots + products / std::min(warps, 4.0) * 1.6),
            .tile_cycles = (390.0 + 0.5 * c.warp_m * c.warp_n) * warps / 4,
            .scalar_store_cycles = c.Staged(problem) ? 0.05 : 0.12,
            .tile_latency = 2900.0 + 1.9 * c.warp_m * c.warp_n,
            // About half of what reading C costs there, since selection does not know beta.
            .lone_tile_cycles = c.tile_m * c.tile_n * SizeOf(problem.c.type) / 40.0,
            .setup_cycles = 280.0};
  }

  InputForm GetInputForm(const Problem& problem) const override {
    return {.needs_k_major = SizeOf(problem.InputType()) == 1};
  }

  Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                    Plan& /*plan*/) const override {
    const auto c = ConfigAs<MmaConfig>(config);
    const Problem& problem = job.problem;
    const bool staged = c.Staged(problem) || job.merges;
    const int a_bytes = InputVectorBytes(problem, Side::kA);
    const int b_bytes = InputVectorBytes(problem, Side::kB);
    return LaunchOverTiles(
        GemmKernel(kMmaKernel, problem,
                   {{"ARCHITECTURE", device.ptx_architecture},
                    {"MMA_M", InstructionFor(device, problem, c.MmaK(problem))->m},
                    {"MMA_K", c.MmaK(problem)},
                    {"TILE_M", c.tile_m},
                    {"TILE_N", c.tile_n},
                    {"TILE_K", c.TileK(problem)},
                    {"WARP_M", c.warp_m},
                    {"WARP_N", c.warp_n},
                    {"K_LANES", c.k_lanes},
                    {"STAGES", c.stages},
                    {"STAGED", staged},
                    {"A_BYTES", a_bytes},
                    {"B_BYTES", b_bytes},
                    {"C_BYTES", OutputVectorBytes(problem, staged ? kMaxAlignment : 1)},
                    {"A_SPAN", c.tile_k_bytes / a_bytes},
                    {"B_SPAN", c.tile_k_bytes / b_bytes},
                    {"WIDE_OFFSETS", NeedsWideOffsets(job)}},
                   /*use_ptx=*/true),
        job);
  }
};

}  // namespace

const Family& MmaFamily() {
  static const auto& family = *new Mma;
  return family;
}

}  // namespace clgemm::autogemm
