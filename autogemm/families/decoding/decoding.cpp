// Mixed inputs with few columns on a GPU: the weights are read once, as they are stored, and
// decoded in registers. `decoding` multiplies them as floats, and `decoding_mma` on NVIDIA's tensor
// cores.
#include <algorithm>
#include <bit>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/isa/ptx/matrix_instructions.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kDecodingKernel{"gemm_decoding", "families/decoding/decoding.cl",
                                         Tier::kPortable,
                                         [](const KernelSpec&) { return std::string(); }};
constexpr KernelTemplate kDecodingMmaKernel{"gemm_decoding", "families/decoding/decoding.cl",
                                            Tier::kVendorInstructions, EmitMma};
constexpr int kDecodedSpan = 256;

ParameterSpace DecodingParameters() {
  return {
      {"tile_wide", {8, 16, 32, 48, 64, 96, 112, 128}, 32, "lines of weights for a work-group"},
      {"tile_narrow", {1, 2, 4, 8, 16, 32, 64}, 8, "lines of the other input for a work-group"},
      {"warp_wide", {8, 16, 32}, 16, "lines of weights for 32 work-items"},
      {"k_warps", {1, 2, 4, 8}, 1, "sets of warps that share k, 256 steps at a time each"},
      {"stages", {1, 2, 3, 4, 6}, 1, "buffers in the pipeline"},
  };
}

bool DecodesWithPtx(const DeviceTraits& device) {
  return device.TakesPtx() && device.ptx_architecture >= 80;
}

int SpanBytes(const Problem& problem) {
  const DataType type = problem.Types().Weights();
  return ElementsFor(type, kDecodedSpan) * SizeOf(type);
}

bool WeightsAreAligned(const Problem& problem) {
  return ColumnAlignment(problem.Input(problem.WeightSide())) == kMaxAlignment &&
         SpanBytes(problem) % kMaxAlignment == 0;
}

bool NarrowIsInVectors(const Problem& problem) {
  const Side narrow = OtherSide(problem.WeightSide());
  return IsKMajor(problem, narrow) && InputVectorBytes(problem, narrow) == kMaxAlignment;
}

struct DecodingConfig {
  int tile_wide, tile_narrow, warp_wide, k_warps, stages;

  int Decoders() const { return tile_wide / warp_wide * k_warps * 32; }
  int TileK() const { return k_warps * kDecodedSpan; }

  // The rest are those of stages.cl.
  int LineVectors(const Problem& problem) const {
    return (k_warps * SpanBytes(problem) + (WeightsAreAligned(problem) ? 0 : 30)) / kMaxAlignment;
  }

  int StageBytes(const Problem& problem, int narrow_size) const {
    const int narrow_vectors = TileK() * narrow_size / kMaxAlignment + TileK() / 32;
    return (tile_wide * (LineVectors(problem) | 1) + tile_narrow * (narrow_vectors | 1)) *
           kMaxAlignment;
  }
};

class Decoding final : public TileFamily {
 public:
  explicit Decoding(bool on_tensor_cores)
      : TileFamily(DecodingParameters()), on_tensor_cores_(on_tensor_cores) {}

  std::string_view Name() const override { return on_tensor_cores_ ? "decoding_mma" : "decoding"; }
  Tier GetTier() const override {
    return on_tensor_cores_ ? Tier::kVendorInstructions : Tier::kPortable;
  }

  bool ReadsAsStored(const DeviceTraits& /*device*/, const Problem& /*problem*/) const override {
    return true;
  }

  std::optional<Config> Conservative(const DeviceTraits& device,
                                     const Problem& problem) const override {
    if (on_tensor_cores_ || device.kind == DeviceKind::kCpu || !Takes(device, problem))
      return std::nullopt;
    return ConfigOf({{"tile_wide", 8}, {"tile_narrow", 2}, {"warp_wide", 8}});
  }

 private:
  static const MatrixInstruction* InstructionFor(const DeviceTraits& device,
                                                 const Problem& problem) {
    if (SizeOf(problem.InputType()) != 2 || SizeOf(problem.Types().Weights()) == 2) return nullptr;
    return FindMatrixInstruction(device, MatrixOpcode::kMma, problem.InputType());
  }

  Refusal RefusesInputs(const DeviceTraits& device, const Problem& problem) const {
    if (!problem.Types().AreMixed() || IsFloat8(problem.InputType()) ||
        !IsKMajor(problem, problem.WeightSide())) {
      return "it takes mixed inputs whose weights run along k";
    }
    if (on_tensor_cores_ && InstructionFor(device, problem) == nullptr) {
      return "the device has no mma.sync for these types";
    }
    return std::nullopt;
  }

  bool Takes(const DeviceTraits& device, const Problem& problem) const {
    return !RefusesInputs(device, problem);
  }

  int NarrowSize() const { return on_tensor_cores_ ? 2 : 4; }  // In local memory.

  // Work-items that only copy. So few would be slow with a narrow input that passes through their
  // registers.
  int Loaders(const DeviceTraits& device, const Problem& problem, const DecodingConfig& c) const {
    const bool all_asynchronous = DecodesWithPtx(device) && NarrowIsInVectors(problem) &&
                                  SizeOf(problem.InputType()) == NarrowSize();
    if (!all_asynchronous || c.stages == 1) return 0;
    return c.tile_narrow * NarrowSize() > 16 ? 128 : 64;
  }

  int Threads(const DeviceTraits& device, const Problem& problem, const DecodingConfig& c) const {
    return c.Decoders() + Loaders(device, problem, c);
  }

  int Registers(const DeviceTraits& device, const Problem& problem, const DecodingConfig& c) const {
    const int octets = c.warp_wide / 8;
    const int copies =
        static_cast<int>(CeilDiv(std::int64_t{c.tile_wide} * c.LineVectors(problem), c.Decoders()));
    const int for_each_copy = Loaders(device, problem, c) > 0 ? 0 : DecodesWithPtx(device) ? 2 : 4;
    return 48 + 18 * octets + octets * c.tile_narrow / (on_tensor_cores_ ? 4 : 1) +
           copies * for_each_copy;
  }

  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const auto c = ConfigAs<DecodingConfig>(config);
    if (Refusal refusal = RefusesInputs(device, problem)) return refusal;
    if (c.tile_wide % c.warp_wide != 0) return "warp_wide must divide tile_wide";
    if (on_tensor_cores_ && c.warp_wide < 16) return "tensor cores take 16 lines of weights";
    // Its loops are unrolled, so they would take long to build and gain nothing.
    if (!on_tensor_cores_ && c.tile_narrow > 8)
      return "without tensor cores tile_narrow is at most 8";
    // Spilling a few still costs much less than decoding into scratch.
    constexpr int kSpilled = 24;
    if (Registers(device, problem, c) >
        ProfileOf(device).RegisterLimit(Threads(device, problem, c)) + kSpilled)
      return "it would spill registers";
    return std::nullopt;
  }

  std::vector<Config> KernelSeeds(const DeviceTraits& device,
                                  const Problem& problem) const override {
    if (device.kind == DeviceKind::kCpu || !Takes(device, problem)) return {};
    const std::int64_t lines = problem.shape.Outer(OtherSide(problem.WeightSide()));
    const auto narrow = static_cast<int>(std::bit_ceil(
        static_cast<unsigned>(std::min<std::int64_t>(lines, on_tensor_cores_ ? 32 : 8))));
    std::vector<Config> seeds;
    const auto add = [&](int tile_wide, int warp_wide, int k_warps, int stages) {
      seeds.push_back(ConfigOf({{"tile_wide", tile_wide},
                                {"tile_narrow", narrow},
                                {"warp_wide", warp_wide},
                                {"k_warps", k_warps},
                                {"stages", stages}}));
    };
    if (DecodesWithPtx(device)) {
      // On an H100, long runs of each line matter more than a third buffer.
      add(64, 16, 2, 2);
      add(32, 16, 4, 2);
      add(112, 16, 2, 3);  // With its loaders, four warps for each scheduler.
      if (narrow >= 16) add(128, 16, 1, 4);
      if (narrow >= 16) add(128, 32, 2, 2);
      add(64, 16, 1, 1);  // Within the 48 KiB that the driver reports, whatever the types.
    } else {
      // Without asynchronous copies, other work-groups have to hide the wait for memory.
      add(32, 16, 2, 1);
      add(64, 16, 1, 1);
      add(16, 8, 2, 1);
      add(16, 8, 1, 1);
    }
    return seeds;
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    const auto c = ConfigAs<DecodingConfig>(config);
    const bool in_a = problem.WeightSide() == Side::kA;
    const int m = in_a ? c.tile_wide : c.tile_narrow;
    const int n = in_a ? c.tile_narrow : c.tile_wide;
    const int staged = c.k_warps * (on_tensor_cores_ ? 1 : 4) * n * (m + 1) * 4;

    // Instructions for each weight, as counted in the machine code. Those that read the narrow
    // input serve every line of a work-item.
    const int loaders = Loaders(device, problem, c);
    const double decoding = loaders > 0 ? 4.4 : 5.3;
    const double octets = c.warp_wide / 8.0;
    const double per_line = on_tensor_cores_ ? 0.05 + 0.1 / octets : 1 + 0.5 / octets;
    const double slots = (decoding + per_line * c.tile_narrow) * c.tile_wide * c.TileK();
    const FixedCycles& fixed = ProfileOf(device).latencies.through_local_memory;
    const double own_cycles = 1.5 * slots / c.Decoders();
    const double memory_cycles = 1.7 * fixed.step_latency;
    return {.m = m,
            .n = n,
            .k = c.TileK(),
            .stages = c.stages,
            .threads = c.Decoders() + loaders,
            .helper_warps = loaders / 32,
            .local_bytes =
                std::max(c.stages * c.StageBytes(problem, NarrowSize()), staged + kMaxAlignment),
            .registers = Registers(device, problem, c),
            .step_cycles = slots / MultiplyAddsPerCycle(device, DataType::kFloat),
            .step_latency = DecodesWithPtx(device) && c.stages > 1
                                ? std::max(own_cycles, memory_cycles / (c.stages - 1))
                                : own_cycles + memory_cycles,
            .tile_cycles = fixed.tile * c.Decoders() / 128,
            .tile_latency = memory_cycles + fixed.tile_latency,
            .setup_cycles = fixed.setup};
  }

  InputForm GetInputForm(const Problem& /*problem*/) const override { return {}; }

  Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                    Plan& /*plan*/) const override {
    const auto c = ConfigAs<DecodingConfig>(config);
    const Problem& problem = job.problem;
    return LaunchOverTiles(
        GemmKernel(on_tensor_cores_ ? kDecodingMmaKernel : kDecodingKernel, problem,
                   {{"ARCHITECTURE", DecodesWithPtx(device) ? device.ptx_architecture : 0},
                    {"ON_TENSOR_CORES", on_tensor_cores_},
                    {"MMA_M", 16},
                    {"MMA_K", 16},
                    {"TILE_M", job.tiling.m},
                    {"TILE_N", job.tiling.n},
                    {"WARP_WIDE", c.warp_wide},
                    {"K_WARPS", c.k_warps},
                    {"STAGES", c.stages},
                    {"SPAN_BYTES", SpanBytes(problem)},
                    {"WIDE_IS_ALIGNED", WeightsAreAligned(problem)},
                    {"NARROW_IN_VECTORS", NarrowIsInVectors(problem)},
                    {"LOADERS", Loaders(device, problem, c)},
                    {"C_BYTES", SizeOf(problem.c.type)}},
                   DecodesWithPtx(device)),
        job);
  }

  bool on_tensor_cores_;
};

}  // namespace

const Family& DecodingFamily() {
  static const auto& family = *new Decoding(false);
  return family;
}

const Family& DecodingMmaFamily() {
  static const auto& family = *new Decoding(true);
  return family;
}

}  // namespace clgemm::autogemm
