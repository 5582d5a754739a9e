// For CPUs, when C has few rows or few columns: the large input is read once, where it lies.
#include <algorithm>

#include "autogemm/families/streamed/geometry.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kStreamedKernel{"gemm_streamed", "families/streamed/streamed.cl"};

// With more lines than this on both sides, packing both costs next to nothing.
constexpr int kMaxNarrowLines = 64;

enum RunPrefetch : std::uint8_t { kNone, kAlongRuns, kNextRuns };

ParameterSpace StreamedParameters() {
  return {
      {"stream_b", {0, 1}, 0, "which input is read where it lies: 0 for A, 1 for B"},
      {"tile_wide",
       {1, 2, 3, 4, 6, 8},
       4,
       "lines of that input in the register tile; vectors of them unless they run along k"},
      {"tile_narrow", {1, 2, 3, 4, 5, 6, 8}, 1, "lines of the other input in the register tile"},
      {"prefetch",
       {kNone, kAlongRuns, kNextRuns},
       kNone,
       "0 none, 1 further along the runs being read, 2 the runs that will be read next"},
  };
}

class Streamed final : public BlockFamily {
 public:
  Streamed() : BlockFamily(StreamedParameters()) {}

  std::string_view Name() const override { return "streamed"; }

  // A 16-bit input is not always the weights: beside a larger one of floats, it is decoded first
  // where that is sure to be possible.
  bool ReadsAsStored(const DeviceTraits& /*device*/, const Problem& problem) const override {
    if (!problem.Types().AreMixed() || IsBlocks(problem.Types().Weights())) return true;
    if (problem.listed || problem.HasGroups() || problem.scratch_limit == 0) return true;
    const Shape& shape = problem.DecidingShape();
    return shape.Outer(problem.WeightSide()) >=
           std::min<std::int64_t>(shape.Outer(OtherSide(problem.WeightSide())), kMaxNarrowLines);
  }

  std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const override {
    const Shape& shape = problem.shape;
    if (device.kind != DeviceKind::kCpu) return {};
    std::vector<Config> seeds;
    for (const Side wide : kSides) {
      const std::int64_t narrow_lines = wide == Side::kA ? shape.n : shape.m;
      // Weights that are not streamed would have to be decoded first, which may cost more.
      if (problem.Types().AreMixed() ? wide != problem.WeightSide()
                                     : narrow_lines > kMaxNarrowLines)
        continue;
      for (const int tile_narrow : {1, 2, 3, 4, 6, 8}) {
        const bool is_half_empty = tile_narrow >= 2 * narrow_lines;
        const bool is_too_small = tile_narrow < std::min<std::int64_t>(narrow_lines, 3);
        if (is_half_empty || is_too_small) continue;
        seeds.push_back(Fitted(device, problem, wide, tile_narrow));
      }
    }
    return seeds;
  }

  Shape Footprint(const Problem& problem, const Config& config) const override {
    const StreamedGeometry geometry(problem, config);
    return geometry.Oriented(geometry.TileLines() + geometry.vector_elements, geometry.tile_narrow,
                             std::max(config[kBlockK], 16));
  }

 private:
  // The widest tile that the registers hold, and a pass as deep as suits the layout.
  Config Fitted(const DeviceTraits& device, const Problem& problem, Side wide,
                int tile_narrow) const {
    const bool along_k = IsKMajor(problem, wide);
    const bool is_bound_by_memory = tile_narrow < 4;
    // Unless lines run along k, each step of a pass is a stream that the hardware has to follow.
    const int streams = is_bound_by_memory ? 8 : 16;
    const bool is_mixed = problem.Types().AreMixed();
    const int run = is_bound_by_memory || (is_mixed && tile_narrow == 4) ? 4096 : 1024;
    Config config =
        ConfigOf({{"vector_bytes", NativeVectorBytes(device)},
                  {"block_k", along_k ? run : streams},
                  {"stream_b", wide == Side::kB},
                  {"tile_wide", 1},
                  {"tile_narrow", tile_narrow},
                  {"prefetch", is_bound_by_memory && !(is_mixed && along_k) ? kNone : kNextRuns}});
    for (const int tile_wide : {2, 3, 4}) {
      Config wider = config;
      wider[StreamedGeometry::kTileWide] = tile_wide;
      if (Registers(problem, wider) <= VectorRegisters(device)) config = wider;
    }
    while (config[kBlockK] > 256 && Refuses(device, problem, config)) config[kBlockK] /= 2;
    return config;
  }

  int Registers(const Problem& problem, const Config& config) const override {
    const StreamedGeometry geometry(problem, config);
    return geometry.tile_wide * (geometry.tile_narrow * geometry.parts + 1) + 1;
  }

  Refusal KernelRefuses(const Problem& problem, const Config& config) const override {
    const StreamedGeometry geometry(problem, config);
    if (problem.Types().AreMixed() && geometry.wide != problem.WeightSide()) {
      return "stream_b must name the input that holds the weights";
    }
    if (config[kBlockK] % BlockLengthOf(problem.Types().Weights()) != 0)
      return "block_k must be whole blocks of weights";
    return RefusesInexactSums(problem,
                              config[kBlockK] / (geometry.along_k ? geometry.vector_elements : 1));
  }

  // The packed input and the totals each get up to half of the room.
  BlockLimits GetLimits(const DeviceTraits& device, const Problem& problem, const Config& config,
                        int depth) const override {
    const StreamedGeometry geometry(problem, config);
    const std::int64_t vectors =
        std::min(LocalBytes(device), CoreCacheBytes(device) * 3 / 4) / 2 / config[kVectorBytes];
    const std::int64_t line_vectors =
        std::max(geometry.OddVectors(depth), geometry.OddVectors(geometry.TileLines()) + 2);
    const std::int64_t narrow_lines = std::min(
        {vectors / line_vectors / geometry.tile_narrow * geometry.tile_narrow,
         RoundUp(std::min<std::int64_t>(problem.shape.Outer(geometry.narrow), kMaxNarrowLines),
                 geometry.tile_narrow)});
    if (narrow_lines == 0) return {};
    const std::int64_t wide_lines = (vectors / narrow_lines - 1) * geometry.vector_elements;
    const Shape granule = geometry.Oriented(geometry.TileLines(), geometry.tile_narrow, 0);
    const Shape most = geometry.Oriented(wide_lines, narrow_lines, 0);
    return {static_cast<int>(granule.m), static_cast<int>(granule.n), most.m, most.n};
  }

  double BlockCycles(const DeviceTraits& device, const Problem& problem, const Config& config,
                     const Shape& block, int depth) const override {
    return StreamedGeometry(problem, config).BlockCycles(device, problem, block, depth);
  }

  BlockKernel MakeKernel(const DeviceTraits& /*device*/, const BlockJob& job,
                         const Config& config) const override {
    constexpr int kBytesAlongRuns = 512;
    const Problem& problem = job.problem;
    const StreamedGeometry geometry(problem, config);
    const std::int64_t totals_vectors =
        geometry.OddVectors(RoundUp(job.block.Outer(geometry.wide), geometry.TileLines()));
    const std::int64_t elements_ahead =
        config[StreamedGeometry::kPrefetch] == kAlongRuns
            ? kBytesAlongRuns / SizeOf(problem.Input(geometry.wide).type)
            : problem.Input(geometry.wide).ld * (geometry.along_k ? geometry.tile_wide : job.depth);
    return {GemmKernel(kStreamedKernel, problem,
                       {{"STREAM_B", geometry.wide == Side::kB},
                        {"TILE_WIDE", geometry.tile_wide},
                        {"TILE_NARROW", geometry.tile_narrow},
                        {"PREFETCHES", config[StreamedGeometry::kPrefetch] != kNone}}),
            {totals_vectors * geometry.vector_elements,
             totals_vectors * RoundUp(job.block.Outer(geometry.narrow), geometry.tile_narrow),
             geometry.OddVectors(job.depth), elements_ahead * geometry.parts}};
  }
};

}  // namespace

const Family& StreamedFamily() {
  static const auto& family = *new Streamed;
  return family;
}

}  // namespace clgemm::autogemm
