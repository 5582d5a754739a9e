// The main family for CPUs: cache blocks, packed panels and a micro-kernel of vector registers.
#include <algorithm>
#include <cmath>

#include "autogemm/families/packed/geometry.hpp"
#include "autogemm/families/variant.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kPackedKernel{"gemm_packed", "families/packed/packed.cl"};

// Steps of k between two bursts of prefetches.
constexpr int kStretch = 32;

// Bytes in a lane of a dot product.
constexpr int kDotDepth = 4;

bool MultipliesBytes(const Problem& problem) {
  return problem.a.type == DataType::kInt8 && problem.b.type == DataType::kInt8;
}

enum PrefetchPolicy : std::uint8_t { kOnlyC, kAlsoB, kAlsoSmallA };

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
       {kOnlyC, kAlsoB, kAlsoSmallA},
       kAlsoSmallA,
       "0 only C, 1 also the next slab of B, 2 also the next block of A if the cache holds both"},
  };
}

// Lines to prefetch in each stretch, for `outer` rows or columns to arrive within `tiles` tiles.
std::int64_t PrefetchRate(const BlockJob& job, Side side, std::int64_t outer, std::int64_t tiles,
                          int steps) {
  const bool k_major = IsKMajor(job.problem, side);
  const std::int64_t run_bytes = (k_major ? job.depth : outer) * SizeOf(job.problem.InputType());
  const std::int64_t lines = (k_major ? outer : job.depth) * (CeilDiv(run_bytes, kCacheLine) + 1);
  return CeilDiv(lines, tiles * CeilDiv(steps, kStretch));
}

class Packed final : public BlockFamily {
 public:
  Packed() : BlockFamily(PackedParameters()) {}

  std::string_view Name() const override { return "packed"; }

  std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const override {
    if (device.kind != DeviceKind::kCpu) return {};
    std::vector<Config> seeds;
    const bool has_32_registers = VectorRegisters(device) == 32;
    const int unroll = has_32_registers ? 2 : 4;  // Either way, 48 multiply-adds.
    const auto add = [&](int tile_vectors, int lanes_of_b) {
      const int tile_columns = lanes_of_b / (IsComplex(problem.InputType()) ? 2 : 1);
      for (int pack_b = SizeOf(problem.InputType()) < 4 ? 1 : 0; pack_b <= 1; ++pack_b) {
        Config seed = ConfigOf({{"vector_bytes", NativeVectorBytes(device)},
                                {"tile_vectors", tile_vectors},
                                {"tile_columns", tile_columns},
                                {"pack_b", pack_b},
                                {"unroll", unroll}});
        FitToCache(device, problem, seed);
        seeds.push_back(std::move(seed));
      }
    };
    if (has_32_registers) {
      add(4, 6);
      add(3, 8);
      add(2, 8);
    } else {
      add(2, 6);
      add(3, 4);
    }
    if (problem.shape.m * SizeOf(AccumulatorOf(problem.InputType())) <= NativeVectorBytes(device))
      add(1, 8);
    return seeds;
  }

  std::optional<Config> Conservative(const DeviceTraits& device,
                                     const Problem& /*problem*/) const override {
    if (device.kind != DeviceKind::kCpu) return std::nullopt;
    return ParseVariant(
               "packed block_k=64 tile_columns=2 block_kib=16 unroll=1 prefetch=0 split_k=0")
        .config;
  }

  Shape Footprint(const Problem& problem, const Config& config) const override {
    const PackedGeometry geometry(problem, config);
    const int deepest_step = MultipliesBytes(problem) ? kDotDepth : 1;
    return {std::int64_t{2} * geometry.TileRows(), std::int64_t{2} * geometry.tile_columns,
            std::max(config[kBlockK] * deepest_step, 16)};
  }

 private:
  int StepDepth(const DeviceTraits& device, const Problem& problem) const override {
    const bool has_dots = device.has_cpu_dot_product && device.allows_vendor_instructions;
    return has_dots && MultipliesBytes(problem) ? kDotDepth : 1;
  }

  // Sets block_k and block_kib so that a block of A takes half of L2. A deep block means fewer
  // passes over C. If B's rows are contiguous the block is shallower, because such a B costs more
  // to fetch and its slabs need room too.
  void FitToCache(const DeviceTraits& device, const Problem& problem, Config& config) const {
    const auto set_at_most = [&](std::size_t index, double limit) {
      const std::vector<int>& values = Space()[index].values;
      config[index] = *(std::upper_bound(values.begin() + 1, values.end(), limit) - 1);
    };
    const double bytes = std::min(CoreCacheBytes(device) / 2, LocalBytes(device));
    set_at_most(PackedGeometry::kBlockKib, std::max(bytes / 1024, 32.0));
    set_at_most(kBlockK, (IsKMajor(problem, Side::kB) ? 1.5 : 0.75) *
                             std::sqrt(bytes / SizeOf(AccumulatorOf(problem.InputType()))));
    while (config[kBlockK] > 16 &&
           GetLimits(device, problem, config, MaxDepth(device, problem, config)).max_rows == 0) {
      set_at_most(kBlockK, config[kBlockK] - 1);
    }
  }

  int Registers(const Problem& problem, const Config& config) const override {
    const PackedGeometry geometry(problem, config);
    return geometry.tile_vectors * (geometry.tile_columns * geometry.parts + 1) + 1;
  }

  Refusal KernelRefuses(const Problem& problem, const Config& config) const override {
    const PackedGeometry geometry(problem, config);
    if (geometry.PanelLanes() > 16) return "the tile is too wide for a complex type";
    if (IsKMajor(problem, Side::kA) && geometry.tile_vectors * geometry.vector_bytes % 32 != 0) {
      return "a transposed A needs a tile whose height is a multiple of 32 bytes";
    }
    return RefusesInexactSums(problem, config[kBlockK]);
  }

  // If C has not the sums' type, A and one panel's sums get half of the room, and the sums of
  // further panels what is left.
  BlockLimits GetLimits(const DeviceTraits& device, const Problem& problem, const Config& config,
                        int depth) const override {
    const PackedGeometry geometry(problem, config, StepDepth(device, problem));
    const bool keeps_sums = problem.c.type != AccumulatorOf(problem.InputType());
    const std::int64_t room = LocalBytes(device) - geometry.SlabBytes(device, depth) - kCacheLine;
    const std::int64_t a_room = keeps_sums ? room / 2 : room;
    const std::int64_t strip_bytes =
        std::int64_t{geometry.TileRows()} * geometry.element_bytes *
        (geometry.StepsOfA(depth) + (keeps_sums ? geometry.tile_columns : 0));
    if (strip_bytes > a_room) return {};
    const std::int64_t a_bytes =
        std::min(a_room, std::int64_t{1024} * config[PackedGeometry::kBlockKib]);
    const std::int64_t max_rows =
        std::max<std::int64_t>(a_bytes / strip_bytes, 1) * geometry.TileRows();
    std::int64_t max_columns = std::numeric_limits<int>::max();
    if (keeps_sums && depth < problem.shape.k) {
      const std::int64_t rows = std::min(max_rows, RoundUp(problem.shape.m, geometry.TileRows()));
      max_columns = room / (rows * geometry.element_bytes) - geometry.StepsOfA(depth);
    }
    return {geometry.vector_elements, geometry.tile_columns, max_rows, max_columns};
  }

  double BlockCycles(const DeviceTraits& device, const Problem& problem, const Config& config,
                     const Shape& block, int depth) const override {
    return PackedGeometry(problem, config, StepDepth(device, problem))
        .BlockCycles(device, problem, block, depth);
  }

  BlockKernel MakeKernel(const DeviceTraits& device, const BlockJob& job,
                         const Config& config) const override {
    const PackedGeometry geometry(job.problem, config, StepDepth(device, job.problem));
    const int steps = geometry.Steps(job.depth);
    const std::int64_t slab_panels = geometry.SlabPanels(device, job.depth);
    const std::int64_t slab_columns = slab_panels * geometry.tile_columns;
    const std::int64_t a_bytes = geometry.PackedABytes(job.block.m, job.depth);
    const std::int64_t b_bytes = geometry.SlabBytes(device, job.depth);

    const std::int64_t strips = CeilDiv(job.block.m, geometry.TileRows());
    const std::int64_t panels = CeilDiv(job.block.n, geometry.tile_columns);
    const int policy =
        FitsInCoreCache(device, job.problem) ? kOnlyC : config[PackedGeometry::kPrefetch];
    const bool cache_holds_next_a = 3 * a_bytes <= CoreCacheBytes(device);
    const std::int64_t a_rate =
        policy >= kAlsoSmallA && cache_holds_next_a
            ? PrefetchRate(job, Side::kA, job.block.m, strips * panels, steps)
            : 0;
    const std::int64_t b_rate =
        policy >= kAlsoB ? PrefetchRate(job, Side::kB, std::min(slab_columns, job.block.n),
                                        strips * std::min(slab_panels, panels), steps)
                         : 0;
    return {GemmKernel(kPackedKernel, job.problem,
                       {{"TILE_VECTORS", geometry.tile_vectors},
                        {"TILE_COLUMNS", geometry.tile_columns},
                        {"PACK_B", geometry.pack_b},
                        {"PANEL_LANES", geometry.PanelLanes()},
                        {"K_UNROLL", config[PackedGeometry::kUnroll]},
                        {"STRETCH", kStretch},
                        {"BYTE_DOTS", geometry.UsesDots(), Tier::kVendorInstructions},
                        {"NATIVE_BYTES", NativeVectorBytes(device)}}),
            {slab_columns, a_bytes / geometry.vector_bytes,
             (a_bytes + b_bytes) / geometry.vector_bytes, a_rate, b_rate}};
  }
};

}  // namespace

const Family& PackedFamily() {
  static const auto& family = *new Packed;
  return family;
}

}  // namespace clgemm::autogemm
