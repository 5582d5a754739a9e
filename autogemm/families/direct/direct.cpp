// Register tiles like those of `tiled`, but without local memory or barriers: for GPUs whose local
// memory is only global memory.
#include <algorithm>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kDirectKernel{"gemm_direct", "families/direct/direct.cl"};

ParameterSpace DirectParameters() {
  return {
      {"tile_m", {8, 16, 32, 64, 128}, 32, "rows of C for a work-group"},
      {"tile_n", {8, 16, 32, 64, 128}, 32, "columns of C for a work-group"},
      {"thread_m", {1, 2, 4, 8}, 4, "rows of C for a work-item"},
      {"thread_n", {1, 2, 4, 8}, 4, "columns of C for a work-item"},
      {"thread_k", {1, 2, 4, 8}, 2, "steps of k that a work-item loads at once"},
  };
}

struct DirectConfig {
  int tile_m, tile_n, thread_m, thread_n, thread_k;

  int Threads() const { return tile_m / thread_m * (tile_n / thread_n); }
  int PerThread(Side side) const { return side == Side::kA ? thread_m : thread_n; }

  int LoadBytes(const Problem& problem, Side side) const {
    return InputVectorBytes(problem, side, IsKMajor(problem, side) ? thread_k : PerThread(side));
  }

  int Loads(const Problem& problem, Side side) const {
    return PerThread(side) * thread_k * SizeOf(problem.InputType()) / LoadBytes(problem, side);
  }

  // The sums, what is in flight, and an address for each load of one step.
  int Registers(const Problem& problem) const {
    int registers = thread_m * thread_n * SizeOf(AccumulatorOf(problem.InputType())) / 4 + 10;
    for (const Side side : kSides) {
      const int loads = Loads(problem, side);
      registers += loads * std::max(LoadBytes(problem, side) / 4, 1) +
                   2 * (IsKMajor(problem, side) ? PerThread(side) : loads / thread_k);
    }
    return registers;
  }
};

class Direct final : public TileFamily {
 public:
  Direct() : TileFamily(DirectParameters()) {}

  std::string_view Name() const override { return "direct"; }
  Tier GetTier() const override { return Tier::kPortable; }

 private:
  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const auto c = ConfigAs<DirectConfig>(config);
    if (MayMerge(config)) return "direct adds up slices in a second launch only";
    if (c.Registers(problem) > ProfileOf(device).RegisterLimit(c.Threads())) {
      return "it would spill registers";
    }
    return std::nullopt;
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    const auto c = ConfigAs<DirectConfig>(config);
    const GpuProfile& gpu = ProfileOf(device);
    const FixedCycles& fixed = gpu.latencies.through_registers;
    // Counted in multiply-adds. The unit that loads serves a few work-items in a cycle.
    const double slots =
        c.thread_m * c.thread_n * c.thread_k * (IsComplex(problem.InputType()) ? 4 : 1) +
        8.0 * (c.Loads(problem, Side::kA) + c.Loads(problem, Side::kB));
    return {.m = c.tile_m,
            .n = c.tile_n,
            .k = c.thread_k,
            .threads = c.Threads(),
            .registers = c.Registers(problem),
            .step_cycles = slots * static_cast<double>(RoundUp(c.Threads(), gpu.unit.warp_size)) /
                           MultiplyAddsPerCycle(device, problem.InputType()),
            .step_latency = 0.1 * fixed.step_latency + slots,  // Most loads hit the cache.
            .tile_cycles = (fixed.tile + 8.0 * c.thread_m * c.thread_n) * c.Threads() / 128,
            .tile_latency = fixed.tile_latency,
            .setup_cycles = fixed.setup};
  }

  InputForm GetInputForm(const Problem& /*problem*/) const override {
    return {.prefers_outer_major = true};
  }

  Launch MakeLaunch(const DeviceTraits& /*device*/, const TileJob& job, const Config& config,
                    Plan& /*plan*/) const override {
    const auto c = ConfigAs<DirectConfig>(config);
    const Problem& problem = job.problem;
    const int a_bytes = c.LoadBytes(problem, Side::kA);
    // A work-item's rows are neighbours only as far as they come in one load.
    const int run = IsKMajor(problem, Side::kA) ? 1 : a_bytes / SizeOf(problem.a.type);
    return LaunchOverTiles(GemmKernel(kDirectKernel, problem,
                                      {{"TILE_M", c.tile_m},
                                       {"TILE_N", c.tile_n},
                                       {"THREAD_M", c.thread_m},
                                       {"THREAD_N", c.thread_n},
                                       {"THREAD_K", c.thread_k},
                                       {"A_BYTES", a_bytes},
                                       {"B_BYTES", c.LoadBytes(problem, Side::kB)},
                                       {"C_BYTES", OutputVectorBytes(problem, run)}}),
                           job);
  }
};

}  // namespace

const Family& DirectFamily() {
  static const auto& family = *new Direct;
  return family;
}

}  // namespace clgemm::autogemm
