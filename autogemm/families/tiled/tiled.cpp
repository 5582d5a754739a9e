// Register tiles fed through double-buffered local memory, for GPUs of any vendor.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/families/variant.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kTiledKernel{"gemm_tiled", "families/tiled/tiled.cl"};

ParameterSpace TiledParameters() {
  return {
      {"tile_m", {8, 16, 32, 48, 64, 96, 128, 192, 256}, 64, "rows of C for a work-group"},
      {"tile_n", {8, 16, 32, 48, 64, 96, 128, 192, 256}, 64, "columns of C for a work-group"},
      {"tile_k", {4, 8, 16, 32, 64, 128}, 16, "depth of one buffer in local memory"},
      {"thread_m", {1, 2, 4, 8, 12, 16}, 4, "rows of C for a work-item"},
      {"thread_n", {1, 2, 4, 8, 12, 16}, 4, "columns of C for a work-item"},
      {"k_lanes", {1, 2, 4, 8, 16}, 1, "parts of a work-group that share each buffer's k"},
      {"load_span", {32, 64, 128}, 32, "bytes along k that neighbouring work-items load"},
      {"registers", {0, 128, 168, 255}, 0, "cap for each work-item on NVIDIA; 0 sets none"},
      {"unroll", {2, 4, 8, 64}, 64, "steps of k that are unrolled"},
      {"vector_bytes", {4, 8, 16}, 16, "widest access to global memory"},
      {"padding", {0, 1}, 1, "pad rows of local memory against bank conflicts"},
  };
}

struct TiledConfig {
  int tile_m, tile_n, tile_k, thread_m, thread_n, k_lanes, load_span, registers, unroll,
      vector_bytes, padding;

  int Threads() const { return tile_m / thread_m * (tile_n / thread_n) * k_lanes; }
  int Outer(Side side) const { return side == Side::kA ? tile_m : tile_n; }
  int RegisterLimit(const GpuProfile& gpu) const {
    return std::min(registers != 0 ? registers : gpu.unit.max_registers,
                    gpu.RegisterLimit(Threads()));
  }

  int LoadBytes(const Problem& problem, Side side) const {
    const int widest = std::max(vector_bytes / SizeOf(problem.InputType()), 1);
    return InputVectorBytes(problem, side,
                            std::gcd(widest, IsKMajor(problem, side) ? tile_k : Outer(side)));
  }

  int LoadsPerThread(const Problem& problem, Side side) const {
    return static_cast<int>(CeilDiv(Outer(side) * tile_k * SizeOf(problem.InputType()),
                                    LoadBytes(problem, side) * Threads()));
  }

  int LoadSpan(const Problem& problem, Side side) const {
    return std::max(
        std::min(load_span, tile_k * SizeOf(problem.InputType())) / LoadBytes(problem, side), 1);
  }
};

int AccumulatorBytes(const Problem& problem) { return SizeOf(AccumulatorOf(problem.InputType())); }

// Bytes that a work-item with this many rows or columns reads from local memory at once.
int FragmentBytes(const Problem& problem, int thread_extent) {
  return std::gcd(thread_extent * AccumulatorBytes(problem), kMaxAlignment);
}

int StagedBytes(const Problem& problem, const TiledConfig& c) {
  return c.k_lanes * c.tile_n * (c.tile_m * AccumulatorBytes(problem) + 16);
}

// If C is not aligned, stores from registers would be scattered, so the tile goes through local
// memory.
bool StagesForAlignment(const DeviceTraits& device, const Problem& problem, const TiledConfig& c) {
  return c.vector_bytes == kMaxAlignment && OutputVectorBytes(problem) < kMaxAlignment &&
         StagedBytes(problem, c) <= UsableLocalMemory(device) / 3;
}

int TiledRegisters(const Problem& problem, const TiledConfig& c) {
  const int values = c.thread_m * c.thread_n + 2 * (c.thread_m + c.thread_n);
  const int in_flight =
      (c.tile_m + c.tile_n) * c.tile_k * SizeOf(problem.InputType()) / c.Threads();
  return (values * AccumulatorBytes(problem) + in_flight) / 4 + 16;
}

class Tiled final : public TileFamily {
 public:
  Tiled() : TileFamily(TiledParameters()) {}

  std::string_view Name() const override { return "tiled"; }
  Tier GetTier() const override { return Tier::kPortable; }

  // 64 work-items, scalar loads and at most 4.5 KiB of local memory.
  std::optional<Config> Conservative(const DeviceTraits& /*device*/,
                                     const Problem& problem) const override {
    return ParseVariant(AccumulatorBytes(problem) > 4
                            ? "tiled tile_m=16 tile_n=16 tile_k=4 thread_m=2 thread_n=2 unroll=2 "
                              "vector_bytes=4"
                            : "tiled tile_m=32 tile_n=32 tile_k=8 thread_m=4 thread_n=4 unroll=2 "
                              "vector_bytes=4")
        .config;
  }

 private:
  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const auto c = ConfigAs<TiledConfig>(config);
    const GpuProfile& gpu = ProfileOf(device);
    if (c.tile_m % c.thread_m != 0 || c.tile_n % c.thread_n != 0) {
      return "thread_m and thread_n must divide tile_m and tile_n";
    }
    if (c.tile_k < 2 * c.k_lanes) return "tile_k must be at least twice k_lanes";
    if (c.registers != 0 && device.ptx_architecture == 0) return "only NVIDIA caps registers";
    if (c.registers * RoundUp(c.Threads(), gpu.unit.schedulers * gpu.unit.warp_size) >
        gpu.UnitRegisters())
      return "the cap on registers is too high";
    if (TiledRegisters(problem, c) > c.RegisterLimit(gpu) + 8) return "it would spill registers";
    return std::nullopt;
  }

  std::vector<Config> KernelSeeds(const DeviceTraits& device,
                                  const Problem& problem) const override {
    if (device.kind == DeviceKind::kCpu) return {};
    std::vector<Config> seeds = TileFamily::KernelSeeds(device, problem);
    if (!ProfileOf(device).is_timed) {
      std::erase_if(seeds,
                    [](const Config& seed) { return ConfigAs<TiledConfig>(seed).registers != 0; });
    }
    seeds.push_back(*Conservative(device, problem));
    return seeds;
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    const auto c = ConfigAs<TiledConfig>(config);
    const GpuProfile& gpu = ProfileOf(device);
    const FixedCycles& fixed = gpu.latencies.through_local_memory;
    const int bytes = AccumulatorBytes(problem);
    const int buffers = 2 * c.tile_k * ((c.tile_m + c.tile_n) * bytes + 2 * c.padding * 16);
    const bool aligns = StagesForAlignment(device, problem, c);
    const int staged = c.k_lanes > 1 || MayMerge(config) || aligns ? StagedBytes(problem, c) : 0;

    // `slots` is the time of a work-item's step, counted in multiply-adds. Reads of local memory
    // take slots too, and their bandwidth sets a second limit.
    const double depth = static_cast<double>(c.tile_k) / c.k_lanes;
    const double products =
        depth * c.thread_m * c.thread_n * (IsComplex(problem.InputType()) ? 4 : 1);
    const double reads =
        depth * (c.thread_m + c.thread_n) * bytes / 16 * (device.local_memory_is_global ? 4 : 1);
    double copies = 25.0;
    int registers = TiledRegisters(problem, c);
    for (const Side side : kSides) {
      const int width = c.LoadBytes(problem, side) / SizeOf(problem.InputType());
      copies +=
          c.LoadsPerThread(problem, side) * (11.0 + (IsKMajor(problem, side) ? 6.0 * width : 0));
      registers += c.LoadsPerThread(problem, side);  // Each has an offset.
    }
    const double spills = 0.01 * std::max(registers - c.RegisterLimit(gpu) - 4, 0);
    const double merging = MayMerge(config) ? 0.03 : 0;  // Also where a tile is not sliced.
    const double slots =
        std::max(1.09 * (products + reads), 11.0 * reads) * (1 + spills + merging) + copies;
    return {.m = c.tile_m,
            .n = c.tile_n,
            .k = c.tile_k,
            .stages = 2,
            .threads = c.Threads(),
            .local_bytes = std::max(buffers, staged),
            .registers =
                c.registers != 0 ? c.registers : std::min(registers + 16, c.RegisterLimit(gpu)),
            .step_cycles = slots * static_cast<double>(RoundUp(c.Threads(), gpu.unit.warp_size)) /
                           MultiplyAddsPerCycle(device, problem.InputType()),
            .step_latency = fixed.step_latency + 0.974 * slots,
            .tile_cycles = (fixed.tile + 16.0 * c.thread_m * c.thread_n) * c.Threads() / 128,
            .scalar_store_cycles = staged > 0 ? 0.06 : 0.946,
            .tile_latency = fixed.tile_latency + 21.0 * c.thread_m * c.thread_n,
            .setup_cycles = fixed.setup};
  }

  InputForm GetInputForm(const Problem& /*problem*/) const override {
    return {.prefers_outer_major = true};
  }

  Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                    Plan& /*plan*/) const override {
    const auto c = ConfigAs<TiledConfig>(config);
    const Problem& problem = job.problem;
    const int run = FragmentBytes(problem, c.thread_m) / AccumulatorBytes(problem);
    const int store_width = std::clamp(c.vector_bytes / SizeOf(problem.c.type), 1, run);
    KernelSpec kernel = GemmKernel(
        kTiledKernel, problem,
        {{"TILE_M", c.tile_m},
         {"TILE_N", c.tile_n},
         {"TILE_K", c.tile_k},
         {"THREAD_M", c.thread_m},
         {"THREAD_N", c.thread_n},
         {"K_LANES", c.k_lanes},
         {"STAGED", c.k_lanes > 1 || job.merges || StagesForAlignment(device, problem, c)},
         {"UNROLLED_PAIRS", std::min(c.unroll, c.tile_k / c.k_lanes) / 2},
         {"PADDING", c.padding},
         {"CAPS_REGISTERS", c.registers != 0},
         {"A_BYTES", c.LoadBytes(problem, Side::kA)},
         {"B_BYTES", c.LoadBytes(problem, Side::kB)},
         {"C_BYTES", OutputVectorBytes(problem, store_width)},
         {"A_SPAN", IsKMajor(problem, Side::kA) ? c.LoadSpan(problem, Side::kA) : 0},
         {"B_SPAN", IsKMajor(problem, Side::kB) ? c.LoadSpan(problem, Side::kB) : 0},
         {"A_FRAGMENT_BYTES", FragmentBytes(problem, c.thread_m)},
         {"B_FRAGMENT_BYTES", FragmentBytes(problem, c.thread_n)},
         {"WIDE_OFFSETS", NeedsWideOffsets(job)}},
        /*use_ptx=*/false);
    if (c.registers != 0 && device.ptx_architecture > 0) {
      kernel.options = fmt::format("-cl-nv-maxrregcount={}", c.registers);
    }
    return LaunchOverTiles(std::move(kernel), job);
  }
};

}  // namespace

const Family& TiledFamily() {
  static const auto& family = *new Tiled;
  return family;
}

}  // namespace clgemm::autogemm
