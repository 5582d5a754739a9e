#include "autogemm/families/packed/geometry.hpp"

#include <algorithm>
#include <bit>

#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

// Where B's columns are neighbours in memory, a slab takes this much of each of its rows.
constexpr int kSlabRowBytes = 384;

// In cycles.
constexpr double kTileOverhead = 40;
constexpr double kEdgeTileOverhead = 40;
constexpr double kCopyVector = 1.5;
constexpr double kTransposeByte = 1.0 / 12;
constexpr double kCopyPanelRow = 2.5;

// A block of A is many short runs, which memory delivers more slowly than a stream.
constexpr double kShortRunSlowdown = 1.4;

}  // namespace

PackedGeometry::PackedGeometry(const Problem& problem, const Config& config, int step)
    : vector_bytes(config[BlockFamily::kVectorBytes]),
      tile_vectors(config[kTileVectors]),
      tile_columns(config[kTileColumns]),
      pack_b(config[kPackB] != 0 || SizeOf(problem.InputType()) < 4),
      b_k_major(IsKMajor(problem, Side::kB)),
      parts(IsComplex(problem.InputType()) ? 2 : 1),
      element_bytes(SizeOf(AccumulatorOf(problem.InputType()))),
      vector_elements(vector_bytes / element_bytes),
      step_depth(step) {}

int PackedGeometry::PanelLanes() const {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(tile_columns * parts, 2))));
}

std::int64_t PackedGeometry::PanelBytes(int depth) const {
  if (!pack_b) return 0;
  return b_k_major ? tile_columns * RoundUp(Steps(depth), vector_elements) * element_bytes
                   : std::int64_t{Steps(depth)} * tile_columns * element_bytes + kCacheLine;
}

std::int64_t PackedGeometry::SlabPanels(const DeviceTraits& device, int depth) const {
  if (b_k_major) return 1;
  const std::int64_t wanted = CeilDiv(kSlabRowBytes / element_bytes, tile_columns);
  if (!pack_b) return wanted;
  return std::clamp<std::int64_t>(LocalBytes(device) / 4 / PanelBytes(depth), 1, wanted);
}

std::int64_t PackedGeometry::SlabBytes(const DeviceTraits& device, int depth) const {
  return RoundUp(SlabPanels(device, depth) * PanelBytes(depth), kCacheLine);
}

std::int64_t PackedGeometry::PackedABytes(std::int64_t rows, int depth) const {
  return RoundUp(RoundUp(rows, TileRows()) * StepsOfA(depth) * element_bytes, kCacheLine);
}

// One step of k for a row of tiles. The last tile computes half of its columns, or all.
double PackedGeometry::StripStepCycles(int vectors, std::int64_t columns) const {
  if (vectors == 0) return 0;
  const auto tile = [&](int width) {
    return StepCycles(vectors * width * parts, vectors + width * parts);
  };
  const std::int64_t whole_tiles = columns / tile_columns;
  const std::int64_t edge = columns % tile_columns;
  const int half = (tile_columns + 1) / 2;
  const double edge_cycles = edge == 0 ? 0 : tile(edge > half ? tile_columns : half);
  return static_cast<double>(whole_tiles) * tile(tile_columns) + edge_cycles;
}

// Lines of B that lie far apart tend to share sets of the L1 cache, which has eight ways.
double PackedGeometry::SlowdownFromUnpackedB(const Problem& problem) const {
  if (pack_b) return 1;
  if (b_k_major) return tile_columns > 8 ? 1.3 : 1 + 0.015 * std::max(tile_columns - 6, 0);
  return 1 + std::min(static_cast<double>(problem.b.ld) * element_bytes / 8192, 0.4);
}

double PackedGeometry::BlockCycles(const DeviceTraits& device, const Problem& problem,
                                   const Shape& block, int depth) const {
  const auto k = static_cast<double>(block.k);
  const auto steps = static_cast<double>(CeilDiv(block.k, step_depth));
  const auto rows = static_cast<double>(block.m);
  const auto columns = static_cast<double>(block.n);
  const auto passes = static_cast<double>(CeilDiv(block.k, depth));
  const auto panels = static_cast<double>(CeilDiv(block.n, tile_columns));
  const auto strips = static_cast<double>(CeilDiv(block.m, TileRows()));
  const std::int64_t vectors = CeilDiv(block.m, vector_elements);
  const std::int64_t whole_strips = vectors / tile_vectors;

  const double step = static_cast<double>(whole_strips) * StripStepCycles(tile_vectors, block.n) +
                      StripStepCycles(static_cast<int>(vectors % tile_vectors), block.n);
  const double storing =
      panels * (strips * kTileOverhead + (block.m % TileRows() == 0 ? 0 : kEdgeTileOverhead)) +
      static_cast<double>(vectors) * columns * kCopyVector;
  const double arithmetic = steps * step * SlowdownFromUnpackedB(problem) + passes * storing;

  double packing =
      static_cast<double>(vectors) *
      (IsKMajor(problem, Side::kA) ? steps * vector_bytes * kTransposeByte : k * kCopyVector);
  if (UsesDots()) packing += steps * static_cast<double>(vectors) * kCopyVector;
  if (pack_b) {
    packing += b_k_major ? steps * columns * kCopyVector / vector_elements
                         : (k + steps) / 2 * panels * kCopyPanelRow;
  }

  // Packing A waits for memory, whereas B and C arrive during the arithmetic.
  const double a_bytes = rows * k * SizeOf(problem.InputType());
  const double other_bytes =
      columns * (k * SizeOf(problem.InputType()) + passes * rows * element_bytes);
  return kBlockOverhead + packing + kShortRunSlowdown * FetchCycles(device, problem, a_bytes) +
         OverlappedCycles(arithmetic, FetchCycles(device, problem, other_bytes));
}

}  // namespace clgemm::autogemm
