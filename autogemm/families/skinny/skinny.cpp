#include "autogemm/families/skinny/skinny.hpp"

#include <algorithm>

#include "autogemm/families/tile_family.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kSkinnyKernel{"gemm_skinny", "families/skinny/skinny.cl"};

ParameterSpace SkinnyParameters() {
  return {
      {"tile_m", {1, 2, 4, 8, 16, 32, 64, 128, 256}, 16, "rows of C for a work-group"},
      {"tile_n", {1, 2, 4, 8, 16, 32, 64, 128, 256}, 1, "columns of C for a work-group"},
      {"thread_m", {1, 2, 4, 8, 16}, 4, "rows of C for a work-item"},
      {"thread_n", {1, 2, 4, 8, 16}, 1, "columns of C for a work-item"},
      {"thread_k", {1, 2, 4, 8, 16, 32, 64}, 4, "steps of k that a work-item loads at once"},
      {"threads", {32, 64, 128, 256, 512}, 256, "work-items; those beyond the tile's share k"},
  };
}

struct SkinnyConfig {
  int tile_m, tile_n, thread_m, thread_n, thread_k, threads;

  explicit SkinnyConfig(const Config& c)
      : tile_m(c[0]), tile_n(c[1]), thread_m(c[2]), thread_n(c[3]), thread_k(c[4]), threads(c[5]) {}

  int TileThreads() const { return tile_m / thread_m * (tile_n / thread_n); }
  int KLanes() const { return threads / TileThreads(); }
  int PerThread(Side side) const { return side == Side::kA ? thread_m : thread_n; }

  int LoadBytes(const Problem& problem, Side side) const {
    return InputVectorBytes(problem, side, IsKMajor(problem, side) ? thread_k : PerThread(side));
  }

  int Registers(const Problem& problem) const {
    const int sums = thread_m * thread_n * SizeOf(AccumulatorOf(problem.InputType()));
    int in_flight = 0;
    for (const Side side : kSides) {
      const int bytes = LoadBytes(problem, side);
      in_flight +=
          PerThread(side) * thread_k * SizeOf(problem.InputType()) / bytes * std::max(bytes, 4);
    }
    return (sums + in_flight) / 4 + 24;
  }
};

class Skinny final : public TileFamily {
 public:
  Skinny() : TileFamily(SkinnyParameters()) {}

  std::string_view Name() const override { return "skinny"; }
  Tier GetTier() const override { return Tier::kPortable; }

 private:
  Refusal KernelRefuses(const DeviceTraits& /*device*/, const Problem& problem,
                        const Config& config) const override {
    const SkinnyConfig c(config);
    if (c.thread_m > c.tile_m || c.thread_n > c.tile_n) {
      return "thread_m and thread_n must divide tile_m and tile_n";
    }
    if (c.TileThreads() > c.threads) return "the tile needs more threads";
    if (c.Registers(problem) > std::min(232, 65536 / c.threads)) return "it would spill registers";
    return std::nullopt;
  }

  std::vector<Config> KernelSeeds(const DeviceTraits& device,
                                  const Problem& problem) const override {
    if (device.kind == DeviceKind::kCpu) return {};
    const Side wide = problem.shape.m >= problem.shape.n ? Side::kA : Side::kB;
    const int vector = kMaxAlignment / SizeOf(problem.InputType());
    std::vector<Config> seeds;
    const auto add = [&](int tile, int narrow, int per_thread, int thread_k, int threads) {
      seeds.push_back(wide == Side::kA
                          ? ConfigOf({tile, narrow, per_thread, narrow, thread_k, threads})
                          : ConfigOf({narrow, tile, narrow, per_thread, thread_k, threads}));
    };
    for (const int narrow : {1, 2, 4, 8}) {
      if (IsKMajor(problem, wide)) {
        add(std::max(narrow, 2), narrow, std::max(narrow, 2), (narrow < 4 ? 4 : 1) * vector, 128);
        add(16, narrow, 4, (narrow < 4 ? 2 : 1) * vector, 128);
      } else {
        add(4 * vector, narrow, vector, narrow < 4 ? 8 : 4, 256);
        add(16 * vector, narrow, vector, narrow < 4 ? 8 : 4, 256);
      }
    }
    // Tiny problems finish soonest with all their loads in flight at once.
    seeds.push_back(ConfigOf({8, 8, 2, 2, 4, 256}));
    seeds.push_back(ConfigOf({16, 4, 1, 1, 16, 256}));
    return seeds;
  }

  Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                   const Config& config) const override {
    const SkinnyConfig c(config);
    double slots = c.thread_m * c.thread_n * c.thread_k * (IsComplex(problem.InputType()) ? 4 : 1);
    for (const Side side : kSides) {
      const int elements = c.PerThread(side) * c.thread_k;
      const int loads = elements * SizeOf(problem.InputType()) / c.LoadBytes(problem, side);
      slots += 18.0 * loads + elements * (SizeOf(problem.InputType()) < 4 ? 3 : 1);
    }
    const int bytes = SizeOf(AccumulatorOf(problem.InputType()));
    return {.m = c.tile_m,
            .n = c.tile_n,
            .k = c.KLanes() * c.thread_k,
            .threads = c.threads,
            .local_bytes = c.KLanes() * c.tile_n * (c.tile_m + 1) * bytes,
            .registers = c.Registers(problem),
            .step_cycles = slots * c.threads / MultiplyAddsPerCycle(device, problem.InputType()),
            .step_latency = 2600.0 + 2.0 * slots,
            .tile_cycles = (110.0 + 8.0 * c.thread_m * c.thread_n) * c.threads / 128,
            .tile_latency = 400.0 + 36.0 * c.thread_m * c.thread_n,
            .setup_cycles = 270.0};
  }

  InputForm GetInputForm(const Problem& /*problem*/) const override { return {}; }

  Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                    Plan& /*plan*/) const override {
    const SkinnyConfig c(config);
    const Problem& problem = job.problem;
    return LaunchOverTiles(GemmKernel(kSkinnyKernel, problem,
                                      {{"TILE_M", c.tile_m},
                                       {"TILE_N", c.tile_n},
                                       {"THREAD_M", c.thread_m},
                                       {"THREAD_N", c.thread_n},
                                       {"THREAD_K", c.thread_k},
                                       {"THREADS", c.threads},
                                       {"A_BYTES", c.LoadBytes(problem, Side::kA)},
                                       {"B_BYTES", c.LoadBytes(problem, Side::kB)},
                                       {"C_BYTES", SizeOf(problem.c.type)}},
                                      // The portable conversion would be slower than the memory.
                                      problem.InputType() == DataType::kHalf && device.TakesPtx()),
                           job);
  }
};

}  // namespace

const Family& SkinnyFamily() {
  static const auto& family = *new Skinny;
  return family;
}

}  // namespace clgemm::autogemm
