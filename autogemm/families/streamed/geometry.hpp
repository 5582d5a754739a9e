// A configuration of the streamed family as it applies to one problem, in the terms of sides.cl,
// and what a block costs.
#pragma once

#include <cstdint>

#include "autogemm/families/block_family.hpp"

namespace clgemm::autogemm {

struct StreamedGeometry {
  /// Of the family's own parameters in a Config.
  enum Index : std::uint8_t {
    kStreamB = BlockFamily::kFirstOwn,
    kTileWide,
    kTileNarrow,
    kPrefetch,
  };

  StreamedGeometry(const Problem& problem, const Config& config);

  /// Lines of the wide input in a tile.
  int TileLines() const { return along_k ? tile_wide : tile_wide * vector_elements; }

  /// A leading dimension in local memory. It is odd, so that lines fall into different cache sets.
  std::int64_t OddVectors(std::int64_t elements) const {
    return CeilDiv(elements, vector_elements) | 1;
  }

  Shape Oriented(std::int64_t of_wide, std::int64_t of_narrow, std::int64_t k) const {
    return wide == Side::kA ? Shape{of_wide, of_narrow, k} : Shape{of_narrow, of_wide, k};
  }

  double BlockCycles(const DeviceTraits& device, const Problem& problem, const Shape& block,
                     int depth) const;

  Side wide;
  Side narrow;
  int tile_wide;
  int tile_narrow;
  bool along_k;  ///< Whether vectors run along k.
  int parts;     ///< Lanes of an element.
  int vector_elements;
  double decode_cycles;  ///< For each vector of the wide input.

 private:
  double SweepCycles(std::int64_t wide_lines, std::int64_t k, double passes) const;
};

}  // namespace clgemm::autogemm
