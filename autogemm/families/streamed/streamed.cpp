#include "autogemm/families/streamed/streamed.hpp"

#include <algorithm>
#include <utility>

#include "autogemm/families/block_family.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kStreamedKernel{"gemm_streamed", "families/streamed/streamed.cl"};

// With more lines than this on both sides, packing both costs next to nothing.
constexpr int kMaxNarrowLines = 64;

enum PrefetchPolicy : std::uint8_t { kNone, kAlongRuns, kNextRuns };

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

// A configuration as it applies to one problem's types and transposes.
struct StreamedShape {
  Side wide, narrow;
  int tile_wide, tile_narrow, prefetch;
  bool along_k;  // Whether vectors run along k.
  int parts;
  int element_bytes;
  int vector_elements;

  StreamedShape(const Problem& problem, const Config& c)
      : wide(c[BlockFamily::kFirstOwn] == 0 ? Side::kA : Side::kB),
        narrow(wide == Side::kA ? Side::kB : Side::kA),
        tile_wide(c[BlockFamily::kFirstOwn + 1]),
        tile_narrow(c[BlockFamily::kFirstOwn + 2]),
        prefetch(c[BlockFamily::kFirstOwn + 3]),
        along_k(IsKMajor(problem, wide)),
        parts(IsComplex(problem.input) ? 2 : 1),
        element_bytes(SizeOf(AccumulatorOf(problem.input))),
        vector_elements(BlockFamily::VectorElements(problem, c)) {}

  int TileLines() const { return along_k ? tile_wide : tile_wide * vector_elements; }

  // Leading dimensions are odd numbers of vectors, so that lines fall into different cache sets.
  std::int64_t OddVectors(std::int64_t elements) const {
    return CeilDiv(elements, vector_elements) | 1;
  }

  Shape Oriented(std::int64_t of_wide, std::int64_t of_narrow, std::int64_t k) const {
    return wide == Side::kA ? Shape{of_wide, of_narrow, k} : Shape{of_narrow, of_wide, k};
  }

  double TileStepCycles(int lines) const {
    return StepCycles(lines * tile_narrow * parts, lines + tile_narrow * parts);
  }
};

class Streamed final : public BlockFamily {
 public:
  Streamed() : BlockFamily(StreamedParameters()) {}

  std::string_view Name() const override { return "streamed"; }

  std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const override {
    const Shape& shape = problem.shape;
    if (device.kind != DeviceKind::kCpu || std::min(shape.m, shape.n) > kMaxNarrowLines) return {};
    std::vector<Config> seeds;
    for (const Side wide : kSides) {
      const std::int64_t narrow_lines = wide == Side::kA ? shape.n : shape.m;
      if (narrow_lines > kMaxNarrowLines) continue;
      for (const int tile_narrow : {1, 2, 3, 4, 6, 8}) {
        if (tile_narrow >= 2 * narrow_lines ||
            4 * tile_narrow < std::min<std::int64_t>(narrow_lines, 8))
          continue;
        seeds.push_back(Fitted(device, problem, wide, tile_narrow));
      }
    }
    return seeds;
  }

  Shape Footprint(const Problem& problem, const Config& config) const override {
    const StreamedShape s(problem, config);
    return s.Oriented(s.TileLines() + s.vector_elements, s.tile_narrow,
                      std::max(config[kBlockK], 16));
  }

 private:
  // The widest tile that the registers hold, and a pass as deep as suits the layout.
  Config Fitted(const DeviceTraits& device, const Problem& problem, Side wide,
                int tile_narrow) const {
    const bool along_k = IsKMajor(problem, wide);
    const int block_k = along_k ? (tile_narrow == 1 ? 4096 : 1024) : (tile_narrow < 4 ? 8 : 16);
    Config config = ConfigOf({NativeVectorBytes(device), block_k, wide == Side::kB, 1, tile_narrow,
                              tile_narrow < 4 ? kNone : kNextRuns});
    for (const int tile_wide : {2, 3, 4}) {
      Config wider = config;
      wider[kFirstOwn + 1] = tile_wide;
      if (Registers(problem, wider) <= VectorRegisters(device)) config = wider;
    }
    while (config[kBlockK] > 256 && Check(device, problem, config)) config[kBlockK] /= 2;
    return config;
  }

  int Registers(const Problem& problem, const Config& config) const override {
    const StreamedShape s(problem, config);
    return s.tile_wide * (s.tile_narrow * s.parts + 1) + 1;
  }

  Refusal CheckKernel(const Problem& problem, const Config& config) const override {
    const StreamedShape s(problem, config);
    return CheckExactSums(problem, config[kBlockK] / (s.along_k ? s.vector_elements : 1));
  }

  // The packed input and the totals each get up to half of the room.
  BlockLimits GetLimits(const DeviceTraits& device, const Problem& problem, const Config& config,
                        int depth) const override {
    const StreamedShape s(problem, config);
    const std::int64_t vectors =
        std::min(LocalBytes(device), CoreCacheBytes(device) * 3 / 4) / 2 / config[kVectorBytes];
    const std::int64_t line_vectors =
        std::max(s.OddVectors(depth), s.OddVectors(s.TileLines()) + 2);
    const std::int64_t narrow_lines =
        std::min({vectors / line_vectors / s.tile_narrow * s.tile_narrow,
                  RoundUp(std::min<std::int64_t>(problem.shape.Outer(s.narrow), kMaxNarrowLines),
                          s.tile_narrow)});
    if (narrow_lines == 0) return {};
    const std::int64_t wide_lines = (vectors / narrow_lines - 1) * s.vector_elements;
    const Shape granule = s.Oriented(s.TileLines(), s.tile_narrow, 0);
    const Shape most = s.Oriented(wide_lines, narrow_lines, 0);
    return {static_cast<int>(granule.m), static_cast<int>(granule.n), most.m, most.n};
  }

  double BlockCycles(const DeviceTraits& device, const Problem& problem, const Config& config,
                     const Shape& block, int depth) const override {
    const StreamedShape s(problem, config);
    const std::int64_t wide_lines = block.Outer(s.wide);
    const auto narrow_lines = static_cast<double>(block.Outer(s.narrow));
    const auto narrow_tiles = static_cast<double>(CeilDiv(block.Outer(s.narrow), s.tile_narrow));
    const auto wide_tiles = static_cast<double>(CeilDiv(wide_lines, s.TileLines()));
    const auto k = static_cast<double>(block.k);
    const auto passes = static_cast<double>(CeilDiv(block.k, depth));
    const int sums = s.tile_wide * s.tile_narrow;

    double arithmetic = 0;
    if (s.along_k) {
      const auto steps = static_cast<double>(CeilDiv(block.k, s.vector_elements));
      arithmetic =
          wide_tiles * (1.15 * steps * s.TileStepCycles(s.tile_wide) + passes * (25 + 5 * sums));
    } else {
      const std::int64_t whole_tiles = wide_lines / s.TileLines();
      const auto edge_vectors =
          static_cast<double>(CeilDiv(wide_lines % s.TileLines(), s.vector_elements));
      arithmetic = 1.1 * k *
                       (static_cast<double>(whole_tiles) * s.TileStepCycles(s.tile_wide) +
                        edge_vectors * s.TileStepCycles(1)) +
                   passes * wide_tiles * (15 + 2 * sums);
    }
    const double packing =
        narrow_lines *
        (k * (IsKMajor(problem, s.narrow) ? 1.5 / s.vector_elements : 1.5) + 15 * passes);
    const double storing = static_cast<double>(block.n * CeilDiv(block.m, s.vector_elements)) *
                           (s.wide == Side::kB ? 6 + 2 * s.vector_elements : 6);
    const double input_bytes = k * SizeOf(problem.input);
    const double output_bytes = static_cast<double>(block.m * block.n) * s.element_bytes;
    return 200 + packing + storing +
           FetchCycles(device, problem, narrow_lines * input_bytes + output_bytes) +
           OverlappedCycles(
               narrow_tiles * arithmetic,
               FetchCycles(device, problem, static_cast<double>(wide_lines) * input_bytes));
  }

  BlockKernel MakeKernel(const DeviceTraits& /*device*/, const BlockJob& job,
                         const Config& config) const override {
    constexpr int kBytesAlongRuns = 512;
    const Problem& problem = job.problem;
    const StreamedShape s(problem, config);
    const std::int64_t totals_vectors =
        s.OddVectors(RoundUp(job.block.Outer(s.wide), s.TileLines()));
    const std::int64_t elements_ahead =
        s.prefetch == kAlongRuns ? kBytesAlongRuns / SizeOf(problem.input)
                                 : problem.Input(s.wide).ld * (s.along_k ? s.tile_wide : job.depth);
    return {GemmKernel(kStreamedKernel, problem,
                       {{"STREAM_B", s.wide == Side::kB},
                        {"TILE_WIDE", s.tile_wide},
                        {"TILE_NARROW", s.tile_narrow},
                        {"PREFETCHES", s.prefetch != kNone}}),
            {Argument::Int(totals_vectors * s.vector_elements),
             Argument::Int(totals_vectors * RoundUp(job.block.Outer(s.narrow), s.tile_narrow)),
             Argument::Int(s.OddVectors(job.depth)), Argument::Long(elements_ahead * s.parts)}};
  }
};

}  // namespace

const Family& StreamedFamily() {
  static const Streamed family;
  return family;
}

}  // namespace clgemm::autogemm
