#include "autogemm/families/packed/packed.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "autogemm/families/block_family.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kPackedKernel{"gemm_packed", "families/packed/packed.cl"};

constexpr int kCacheLine = 64;
// Steps of k between two bursts of prefetches.
constexpr int kStretch = 32;
// Where B's columns are neighbours in memory, a slab takes this much of each of its rows.
constexpr int kSlabRowBytes = 384;

enum PrefetchPolicy : std::uint8_t { kOnlyC, kAlsoB, kAlsoAWhereNarrow };

ParameterSpace PackedParameters() {
  return {
      {"tile_vectors", {1, 2, 3, 4}, 2, "height of the register tile, in vectors"},
      {"tile_columns", {1, 2, 3, 4, 5, 6, 8, 12, 14}, 4, "width of the register tile"},
      {"block_kib",
       {16, 32, 64, 96, 128, 192, 256, 384, 512, 768, 1024},
       128,
       "most KiB of packed A"},
      {"pack_b", {0, 1}, 1, "whether B is copied too; types narrower than float always are"},
      {"unroll", {1, 2, 4}, 2, "steps of k in the inner loop"},
      {"prefetch",
       {kOnlyC, kAlsoB, kAlsoAWhereNarrow},
       kAlsoAWhereNarrow,
       "0 only C, 1 also the next slab of B, 2 also the next block of A if few columns use it"},
  };
}

// A configuration as it applies to one problem's types and transposes.
struct PackedShape {
  int vector_bytes, tile_vectors, tile_columns, block_kib, unroll, prefetch;
  bool pack_b;
  bool b_k_major;
  int parts;
  int element_bytes;
  int vector_elements;

  PackedShape(const Problem& problem, const Config& c)
      : vector_bytes(c[BlockFamily::kVectorBytes]),
        tile_vectors(c[BlockFamily::kFirstOwn]),
        tile_columns(c[BlockFamily::kFirstOwn + 1]),
        block_kib(c[BlockFamily::kFirstOwn + 2]),
        unroll(c[BlockFamily::kFirstOwn + 4]),
        prefetch(c[BlockFamily::kFirstOwn + 5]),
        pack_b(c[BlockFamily::kFirstOwn + 3] != 0 || SizeOf(problem.input) < 4),
        b_k_major(IsKMajor(problem, Side::kB)),
        parts(IsComplex(problem.input) ? 2 : 1),
        element_bytes(SizeOf(AccumulatorOf(problem.input))),
        vector_elements(BlockFamily::VectorElements(problem, c)) {}

  int TileRows() const { return tile_vectors * vector_elements; }

  int PanelLanes() const {
    return static_cast<int>(
        std::bit_ceil(static_cast<unsigned>(std::max(tile_columns * parts, 2))));
  }

  std::int64_t PanelBytes(int depth) const {
    if (!pack_b) return 0;
    return b_k_major ? tile_columns * RoundUp(depth, vector_elements) * element_bytes
                     : std::int64_t{depth} * PanelLanes() * element_bytes / parts;
  }

  std::int64_t SlabPanels(const DeviceTraits& device, int depth) const {
    if (b_k_major) return 1;
    const std::int64_t wanted = CeilDiv(kSlabRowBytes / element_bytes, tile_columns);
    if (!pack_b) return wanted;
    return std::clamp<std::int64_t>(LocalBytes(device) / 4 / PanelBytes(depth), 1, wanted);
  }

  std::int64_t SlabBytes(const DeviceTraits& device, int depth) const {
    return RoundUp(SlabPanels(device, depth) * PanelBytes(depth), kCacheLine);
  }

  std::int64_t PackedABytes(std::int64_t rows, int depth) const {
    return RoundUp(RoundUp(rows, TileRows()) * depth * element_bytes, 2 * kCacheLine);
  }

  // Of one step of k over a whole block.
  double BlockStepCycles(const Shape& block) const {
    const auto strip = [&](std::int64_t vectors) {
      const auto tile = [&](int width) {
        return StepCycles(static_cast<int>(vectors) * width * parts,
                          static_cast<int>(vectors) + width * parts);
      };
      const std::int64_t whole_tiles = block.n / tile_columns;
      const std::int64_t edge = block.n % tile_columns;
      const int half = (tile_columns + 1) / 2;
      const double edge_cycles = edge == 0 ? 0 : tile(edge > half ? tile_columns : half);
      return static_cast<double>(whole_tiles) * tile(tile_columns) + edge_cycles;
    };
    const std::int64_t vectors = CeilDiv(block.m, vector_elements);
    const std::int64_t whole_strips = vectors / tile_vectors;
    const std::int64_t edge = vectors % tile_vectors;
    return static_cast<double>(whole_strips) * strip(tile_vectors) + (edge == 0 ? 0 : strip(edge));
  }
};

// Lines to prefetch in each stretch, for `lines` to arrive within `tiles` tiles.
std::int64_t PrefetchRate(std::int64_t lines, std::int64_t tiles, int depth) {
  return CeilDiv(lines, tiles * CeilDiv(depth, kStretch));
}

std::int64_t LinesOf(const Problem& problem, Side side, std::int64_t outer, std::int64_t depth) {
  const bool k_major = IsKMajor(problem, side);
  const std::int64_t run_bytes = (k_major ? depth : outer) * SizeOf(problem.input);
  return (k_major ? outer : depth) * (CeilDiv(run_bytes, kCacheLine) + 1);
}

bool KeepsSums(const Problem& problem) { return SizeOf(problem.output) < 4; }

class Packed final : public BlockFamily {
 public:
  Packed() : BlockFamily(PackedParameters()) {}

  std::string_view Name() const override { return "packed"; }

  std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const override {
    if (device.kind != DeviceKind::kCpu) return {};
    std::vector<Config> seeds;
    const int parts = IsComplex(problem.input) ? 2 : 1;
    const auto add = [&](int tile_vectors, int tile_columns) {
      for (const int pack_b : {0, 1}) {
        seeds.push_back(Fitted(device, problem,
                               ConfigOf({NativeVectorBytes(device), 0, tile_vectors,
                                         tile_columns / parts, 0, pack_b})));
      }
    };
    if (VectorRegisters(device) == 32) {
      add(4, 6);
      add(3, 8);
      add(2, 12);
    } else {
      add(2, 6);
      add(3, 4);
    }
    return seeds;
  }

  std::optional<Config> Conservative(const DeviceTraits& device,
                                     const Problem& /*problem*/) const override {
    if (device.kind != DeviceKind::kCpu) return std::nullopt;
    return ConfigOf({16, 64, 2, 2, 16, 1, 1, kOnlyC, 0});
  }

  Shape Footprint(const Problem& problem, const Config& config) const override {
    const PackedShape s(problem, config);
    return {std::int64_t{2} * s.TileRows(), std::int64_t{2} * s.tile_columns,
            std::max(MaxDepth(problem, config), 16)};
  }

 private:
  // Sets block_k and block_kib: A takes half of L2, and is about as tall as it is deep.
  Config Fitted(const DeviceTraits& device, const Problem& problem, Config config) const {
    const auto at_most = [&](std::size_t index, double limit) {
      const std::vector<int>& values = Space()[index].values;
      config[index] = *(std::upper_bound(values.begin() + 1, values.end(), limit) - 1);
    };
    const int bytes = std::min(CoreCacheBytes(device) / 2, LocalBytes(device));
    at_most(kFirstOwn + 2, std::max(bytes / 1024, 32));
    at_most(kBlockK, 1.5 * std::sqrt(bytes / SizeOf(AccumulatorOf(problem.input))));
    while (config[kBlockK] > 16 && Check(device, problem, config)) {
      at_most(kBlockK, config[kBlockK] - 1);
    }
    return config;
  }

  int Registers(const Problem& problem, const Config& config) const override {
    const PackedShape s(problem, config);
    return s.tile_vectors * (s.tile_columns * s.parts + 1) + 1;
  }

  Refusal CheckKernel(const Problem& problem, const Config& config) const override {
    const PackedShape s(problem, config);
    if (s.PanelLanes() > 16) return "the tile is too wide for a complex type";
    if (IsKMajor(problem, Side::kA) && s.tile_vectors * s.vector_bytes % 32 != 0) {
      return "a transposed A needs a tile whose height is a multiple of 32 bytes";
    }
    return std::nullopt;
  }

  BlockLimits GetLimits(const DeviceTraits& device, const Problem& problem, const Config& config,
                        int depth) const override {
    const PackedShape s(problem, config);
    const bool keeps_sums = KeepsSums(problem);
    const std::int64_t room = LocalBytes(device) - s.SlabBytes(device, depth) - 2 * kCacheLine;
    const std::int64_t a_room = keeps_sums ? room / 2 : room;
    const std::int64_t strip_bytes =
        std::int64_t{s.TileRows()} * (depth + (keeps_sums ? s.tile_columns : 0)) * s.element_bytes;
    if (strip_bytes > a_room) return {};
    const std::int64_t strips =
        std::max<std::int64_t>(std::min(a_room, std::int64_t{1024} * s.block_kib) / strip_bytes, 1);
    BlockLimits limits{s.vector_elements, s.tile_columns, strips * s.TileRows(),
                       std::numeric_limits<int>::max()};
    if (keeps_sums && depth < problem.shape.k) {
      const std::int64_t rows = std::min(limits.max_rows, RoundUp(problem.shape.m, s.TileRows()));
      limits.max_columns = (room - rows * depth * s.element_bytes) / (rows * s.element_bytes);
    }
    return limits;
  }

  double BlockCycles(const DeviceTraits& device, const Problem& problem, const Config& config,
                     const Shape& block, int depth) const override {
    const PackedShape s(problem, config);
    const auto k = static_cast<double>(block.k);
    const auto columns = static_cast<double>(block.n);
    const auto vectors = static_cast<double>(CeilDiv(block.m, s.vector_elements));
    const auto tiles =
        static_cast<double>(CeilDiv(block.m, s.TileRows()) * CeilDiv(block.n, s.tile_columns));
    const auto passes = static_cast<double>(CeilDiv(block.k, depth));

    double arithmetic =
        k * s.BlockStepCycles(block) + passes * (40 * tiles + 1.5 * vectors * columns);
    double packing = k * vectors * (IsKMajor(problem, Side::kA) ? s.vector_bytes / 12.0 : 1.5);
    if (s.pack_b) {
      packing += k * columns * (s.b_k_major ? 1.5 / s.vector_elements : 2.5 / s.tile_columns);
    } else if (!s.b_k_major) {
      // Each step reads another line of B, and rows far apart soon evict each other.
      const double row_bytes = static_cast<double>(problem.b.ld) * s.element_bytes;
      arithmetic *= 1 + std::min(row_bytes / 8192, 0.4);
    }
    const double a_bytes = static_cast<double>(block.m) * k * SizeOf(problem.input);
    const double other_bytes = columns * (k * SizeOf(problem.input) +
                                          passes * static_cast<double>(block.m) * s.element_bytes);
    return 200 + packing + 0.7 * FetchCycles(device, problem, a_bytes) +
           OverlappedCycles(arithmetic, FetchCycles(device, problem, other_bytes));
  }

  BlockKernel MakeKernel(const DeviceTraits& device, const BlockJob& job,
                         const Config& config) const override {
    const Problem& problem = job.problem;
    const PackedShape s(problem, config);
    const std::int64_t slab_panels = s.SlabPanels(device, job.depth);
    const std::int64_t slab_columns = slab_panels * s.tile_columns;
    const std::int64_t b_start = s.PackedABytes(job.block.m, job.depth);
    const std::int64_t kept_start = b_start + s.SlabBytes(device, job.depth);

    const std::int64_t strips = CeilDiv(job.block.m, s.TileRows());
    const std::int64_t panels = CeilDiv(job.block.n, s.tile_columns);
    std::int64_t a_rate = 0;
    std::int64_t b_rate = 0;
    if (s.prefetch >= kAlsoB) {
      b_rate =
          PrefetchRate(LinesOf(problem, Side::kB, std::min(slab_columns, job.block.n), job.depth),
                       strips * std::min(slab_panels, panels), job.depth);
    }
    // The next block of A would push this one out of the cache unless both are small.
    if (s.prefetch >= kAlsoAWhereNarrow && 3 * b_start <= CoreCacheBytes(device)) {
      a_rate = PrefetchRate(LinesOf(problem, Side::kA, job.block.m, job.depth), strips * panels,
                            job.depth);
    }
    return {
        GemmKernel(kPackedKernel, problem,
                   {{"TILE_VECTORS", s.tile_vectors},
                    {"TILE_COLUMNS", s.tile_columns},
                    {"PACK_B", s.pack_b},
                    {"PANEL_LANES", s.PanelLanes()},
                    {"K_UNROLL", s.unroll},
                    {"STRETCH", kStretch}}),
        {Argument::Int(slab_columns), Argument::Int(b_start / s.vector_bytes),
         Argument::Int(kept_start / s.vector_bytes), Argument::Int(a_rate), Argument::Int(b_rate)}};
  }
};

}  // namespace

const Family& PackedFamily() {
  static const Packed family;
  return family;
}

}  // namespace clgemm::autogemm
