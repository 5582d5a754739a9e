#include "autogemm/families/streamed/geometry.hpp"

#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

// In cycles.
constexpr double kLoopOverhead = 20;
constexpr double kSumAcrossVector = 5;
constexpr double kAddToTotal = 2;
constexpr double kCopy = 1.5;  // Of a vector, or of a single element.
constexpr double kUpdateVector = 6;

// Unlike packed panels, the wide input comes from L2 or beyond, and is not aligned.
constexpr double kUnpackedSlowdown = 1.1;

// Widening a 16-bit type hides behind the loads.
double DecodeCycles(DataType type) {
  if (type == DataType::kQ6_K || type == DataType::kFloat8E4M3) return 2;
  return IsBlocks(type) || IsFloat8(type) ? 1 : 0;
}

}  // namespace

StreamedGeometry::StreamedGeometry(const Problem& problem, const Config& config)
    : wide(config[kStreamB] == 0 ? Side::kA : Side::kB),
      narrow(wide == Side::kA ? Side::kB : Side::kA),
      tile_wide(config[kTileWide]),
      tile_narrow(config[kTileNarrow]),
      along_k(IsKMajor(problem, wide)),
      parts(IsComplex(problem.InputType()) ? 2 : 1),
      vector_elements(config[BlockFamily::kVectorBytes] /
                      SizeOf(AccumulatorOf(problem.InputType()))),
      decode_cycles(DecodeCycles(problem.Input(wide).type)) {}

// All wide lines times one tile of narrow ones.
double StreamedGeometry::SweepCycles(std::int64_t wide_lines, std::int64_t k, double passes) const {
  const auto step = [&](int vectors) {
    return kUnpackedSlowdown *
               StepCycles(vectors * tile_narrow * parts, vectors + tile_narrow * parts) +
           vectors * decode_cycles;
  };
  const auto tiles = static_cast<double>(CeilDiv(wide_lines, TileLines()));
  const double finishing =
      passes * tiles *
      (kLoopOverhead + tile_wide * tile_narrow * (along_k ? kSumAcrossVector : kAddToTotal));
  if (along_k) {
    return tiles * static_cast<double>(CeilDiv(k, vector_elements)) * step(tile_wide) + finishing;
  }
  const std::int64_t whole_tiles = wide_lines / TileLines();
  const std::int64_t edge_vectors = CeilDiv(wide_lines % TileLines(), vector_elements);
  return static_cast<double>(k) * (static_cast<double>(whole_tiles) * step(tile_wide) +
                                   static_cast<double>(edge_vectors) * step(1)) +
         finishing;
}

double StreamedGeometry::BlockCycles(const DeviceTraits& device, const Problem& problem,
                                     const Shape& block, int depth) const {
  const auto k = static_cast<double>(block.k);
  const auto passes = static_cast<double>(CeilDiv(block.k, depth));
  const auto wide_lines = static_cast<double>(block.Outer(wide));
  const auto narrow_lines = static_cast<double>(block.Outer(narrow));
  const double arithmetic = static_cast<double>(CeilDiv(block.Outer(narrow), tile_narrow)) *
                            SweepCycles(block.Outer(wide), block.k, passes);
  const double copies = IsKMajor(problem, narrow) ? k / vector_elements : k;
  const double packing = narrow_lines * (copies * kCopy + passes * kLoopOverhead);
  const double storing = static_cast<double>(block.n * CeilDiv(block.m, vector_elements)) *
                         (kUpdateVector + (wide == Side::kB ? vector_elements * kCopy : 0));

  const double line_bytes = k * SizeOf(problem.InputType());
  const DataType wide_type = problem.Input(wide).type;
  const auto wide_line_bytes =
      static_cast<double>(ElementsFor(wide_type, block.k) * SizeOf(wide_type));
  const double c_bytes = wide_lines * narrow_lines * SizeOf(problem.c.type);
  return kBlockOverhead + packing + storing +
         FetchCycles(device, problem, narrow_lines * line_bytes + c_bytes) +
         OverlappedCycles(arithmetic, FetchCycles(device, problem, wide_lines * wide_line_bytes));
}

}  // namespace clgemm::autogemm
