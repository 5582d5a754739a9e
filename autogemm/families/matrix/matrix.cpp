// One main loop for AMD's WMMA and MFMA, Intel's DPAS, and everybody's dot products of bytes.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

using enum MatrixOpcode;

// In the order of preference.
constexpr std::array kOpcodes = {kWmma11, kWmma12, kMfma, kMfma3,
                                 kDpas,   kAmdDot, kDp4a, kKhronosDot};

std::string IncludeInstruction(const KernelSpec& spec) {
  const auto dot = [](std::string_view vendor) {
    return fmt::format("#include \"isa/{}/dot.cl\"\n#include \"families/matrix/dot_products.cl\"\n",
                       vendor);
  };
  switch (static_cast<MatrixOpcode>(spec.Get("OPCODE"))) {
    case kWmma11:
      return "#define GENERATION 3\n#include \"isa/amd/wmma.cl\"\n";
    case kWmma12:
      return "#define GENERATION 4\n#include \"isa/amd/wmma.cl\"\n";
    case kMfma:
      return "#define GENERATION 2\n#include \"isa/amd/mfma.cl\"\n";
    case kMfma3:
      return "#define GENERATION 3\n#include \"isa/amd/mfma.cl\"\n";
    case kDpas:
      return "#include \"isa/intel/dpas.cl\"\n";
    case kAmdDot:
      return dot("amd");
    case kDp4a:
      return dot("ptx");
    case kKhronosDot:
      return dot("khronos");
    default:
      throw std::logic_error("the matrix family has no such instruction");
  }
}

constexpr KernelTemplate kMatrixKernel{"gemm_matrix", "families/matrix/matrix.cl",
                                       Tier::kVendorInstructions, IncludeInstruction};

ParameterSpace MatrixParameters() {
  return {
      {"tile_m", {16, 32, 64, 96, 128, 192, 256}, 64, "rows of C for a work-group"},
      {"tile_n", {16, 32, 64, 96, 128, 192, 256}, 64, "columns of C for a work-group"},
      {"tile_k_bytes", {32, 64, 128, 256}, 64, "depth of the tiles in local memory"},
      {"warp_m", {8, 16, 32, 48, 64}, 32, "rows of C for a warp"},
      {"warp_n", {8, 16, 32, 48, 64}, 32, "columns of C for a warp"},
  };
}

// The device's instruction for a problem. Without one the shape is of no meaning, but harmless.
struct Instruction {
  const MatrixInstruction* found = nullptr;
  int lanes = 32;
  int m = 8;
  int n = 8;
  int k_bytes = 8;
  int a_registers = 8;  // Of a fragment.

  Instruction(const DeviceTraits& device, const Problem& problem) {
    for (const MatrixOpcode opcode : kOpcodes) {
      if (found == nullptr) found = FindMatrixInstruction(device, opcode, problem.InputType());
    }
    if (found == nullptr) return;
    m = found->m;
    k_bytes = found->k * SizeOf(found->input);
    if (found->opcode >= kAmdDot) return;  // A dot product needs no warp, so any lanes will do.
    lanes = ProfileOf(device).unit.warp_size;
    n = std::min(lanes, 16);
    a_registers = found->opcode == kWmma11 ? 8 : m * k_bytes / lanes / 4;
  }
};

struct MatrixConfig {
  int tile_m, tile_n, tile_k_bytes, warp_m, warp_n;

  int Warps() const { return tile_m / warp_m * (tile_n / warp_n); }
  int Outer(Side side) const { return side == Side::kA ? tile_m : tile_n; }

  int LoadsPerThread(const Problem& problem, Side side, int threads) const {
    return static_cast<int>(
        CeilDiv(Outer(side) * tile_k_bytes, InputVectorBytes(problem, side) * threads));
  }

  int Registers(const Problem& problem, const Instruction& instruction) const {
    int registers =
        warp_m * warp_n * SizeOf(AccumulatorOf(problem.InputType())) / 4 / instruction.lanes +
        warp_m / instruction.m * instruction.a_registers + 36;
    for (const Side side : kSides) {
      registers += LoadsPerThread(problem, side, Warps() * instruction.lanes) *
                   (InputVectorBytes(problem, side) / 4 + 2);
    }
    return registers;
  }
};

class Matrix final : public TileFamily {
 public:
  Matrix() : TileFamily(MatrixParameters()) {}

  std::string_view Name() const override { return "matrix"; }
  Tier GetTier() const override { return Tier::kVendorInstructions; }

 private:
  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const auto c = ConfigAs<MatrixConfig>(config);
    const Instruction instruction(device, problem);
    if (instruction.found == nullptr || IsComplex(problem.InputType())) {
      return "the device has no matrix instruction of AMD's or Intel's, nor a dot product, for "
             "this type";
    }
    if (MayMerge(config)) return "matrix adds up slices in a second launch only";
    if (c.tile_m % c.warp_m != 0 || c.tile_n % c.warp_n != 0) {
      return "warp_m and warp_n must divide tile_m and tile_n";
    }
    if (c.warp_m % instruction.m != 0 || c.warp_n % instruction.n != 0 ||
        c.tile_k_bytes < instruction.k_bytes) {
      return fmt::format("the instruction takes {} x {} by {} bytes", instruction.m, instruction.n,
                         instruction.k_bytes);
    }
    if (c.Registers(problem, instruction) >
        ProfileOf(device).RegisterLimit(c.Warps() * instruction.lanes)) {
      return "it would spill registers";
    }
    return std::nullopt;
  }

  std::vector<Config> KernelSeeds(const DeviceTraits& device,
                                  const Problem& problem) const override {
    if (Instruction(device, problem).found == nullptr) return {};
    return TileFamily::KernelSeeds(device, problem);
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    constexpr double kLocalBytesPerCycle = 128;
    constexpr double kCyclesPerTurnedElement = 0.125;  // Such stores meet on few banks.
    const auto c = ConfigAs<MatrixConfig>(config);
    const Instruction instruction(device, problem);
    const FixedCycles& fixed = ProfileOf(device).latencies.through_local_memory;
    const int tile_k = c.tile_k_bytes / SizeOf(problem.InputType());
    const int threads = c.Warps() * instruction.lanes;

    const double products =
        1.0 * c.tile_m * c.tile_n * tile_k /
        (instruction.found != nullptr ? instruction.found->multiply_adds_per_cycle : 1);
    const double reads = c.Warps() * (c.warp_m + c.warp_n) * c.tile_k_bytes / kLocalBytesPerCycle;
    double copies = 0;
    for (const Side side : kSides) {
      copies +=
          c.LoadsPerThread(problem, side, threads) * threads * kMaxAlignment / kLocalBytesPerCycle;
      if (!IsKMajor(problem, side)) copies += c.Outer(side) * tile_k * kCyclesPerTurnedElement;
    }
    return {.m = c.tile_m,
            .n = c.tile_n,
            .k = tile_k,
            .threads = threads,
            .local_bytes = (c.tile_m + c.tile_n) * (c.tile_k_bytes + 16),
            .registers = c.Registers(problem, instruction),
            .step_cycles = std::max(1.15 * products,
                                    (reads + copies) * (device.local_memory_is_global ? 4 : 1)),
            .step_latency = fixed.step_latency + copies,
            .tile_cycles = fixed.tile * threads / 128,
            .scalar_store_cycles = 0.5,
            .tile_latency = fixed.tile_latency,
            .setup_cycles = fixed.setup};
  }

  InputForm GetInputForm(const Problem& /*problem*/) const override {
    return {.prefers_k_major = true};
  }

  Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                    Plan& /*plan*/) const override {
    const auto c = ConfigAs<MatrixConfig>(config);
    const Problem& problem = job.problem;
    const Instruction instruction(device, problem);
    const MatrixOpcode opcode = instruction.found->opcode;
    const int lane_sums = instruction.m * instruction.n / instruction.lanes;
    const int a_bytes = InputVectorBytes(problem, Side::kA);
    const int b_bytes = InputVectorBytes(problem, Side::kB);
    KernelSpec kernel = GemmKernel(kMatrixKernel, problem,
                                   {{"OPCODE", static_cast<int>(opcode)},
                                    {"LANES", instruction.lanes},
                                    {"LANE_SUMS", lane_sums},
                                    {"MATRIX_M", instruction.m},
                                    {"MATRIX_N", instruction.n},
                                    {"MATRIX_K_BYTES", instruction.k_bytes},
                                    {"TILE_M", c.tile_m},
                                    {"TILE_N", c.tile_n},
                                    {"TILE_K", job.tiling.k},
                                    {"WARP_M", c.warp_m},
                                    {"WARP_N", c.warp_n},
                                    {"A_BYTES", a_bytes},
                                    {"B_BYTES", b_bytes},
                                    {"C_BYTES", OutputVectorBytes(problem, lane_sums)},
                                    {"A_SPAN", c.tile_k_bytes / a_bytes},
                                    {"B_SPAN", c.tile_k_bytes / b_bytes},
                                    {"WIDE_OFFSETS", NeedsWideOffsets(job)}},
                                   opcode == kDp4a);
    // Compilers declare the extension's functions only for OpenCL C 3.0.
    if (opcode == kKhronosDot) kernel.options = "-cl-std=CL3.0";
    return LaunchOverTiles(std::move(kernel), job);
  }
};

}  // namespace

const Family& MatrixFamily() {
  static const auto& family = *new Matrix;
  return family;
}

}  // namespace clgemm::autogemm
