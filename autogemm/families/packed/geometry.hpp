// A configuration of the packed family as it applies to one problem: the sizes of its tile and of
// what it keeps in local memory, and what a block costs.
#pragma once

#include <cstdint>

#include "autogemm/families/block_family.hpp"

namespace clgemm::autogemm {

struct PackedGeometry {
  /// Of the family's own parameters in a Config.
  enum Index : std::uint8_t {
    kTileVectors = BlockFamily::kFirstOwn,
    kTileColumns,
    kBlockKib,
    kPackB,
    kUnroll,
    kPrefetch,
  };

  /// `step` is the elements of k in one step: 4 with a dot product of bytes. Only what takes a
  /// depth depends on it.
  PackedGeometry(const Problem& problem, const Config& config, int step = 1);

  int TileRows() const { return tile_vectors * vector_elements; }

  bool UsesDots() const { return step_depth > 1; }
  int Steps(int depth) const { return static_cast<int>(CeilDiv(depth, step_depth)); }
  /// Dot products need one more; see pack_bytes.cl.
  int StepsOfA(int depth) const { return Steps(depth) + (UsesDots() ? 1 : 0); }

  /// PANEL_LANES of pack.cl.
  int PanelLanes() const;

  /// Panels of B that are packed or prefetched together, and the local memory that they take.
  std::int64_t SlabPanels(const DeviceTraits& device, int depth) const;
  std::int64_t SlabBytes(const DeviceTraits& device, int depth) const;

  std::int64_t PackedABytes(std::int64_t rows, int depth) const;

  double BlockCycles(const DeviceTraits& device, const Problem& problem, const Shape& block,
                     int depth) const;

  int vector_bytes;
  int tile_vectors;
  int tile_columns;
  bool pack_b;
  bool b_k_major;
  int parts;          ///< Lanes of an element.
  int element_bytes;  ///< When packed.
  int vector_elements;
  int step_depth;

 private:
  std::int64_t PanelBytes(int depth) const;
  double StripStepCycles(int vectors, std::int64_t columns) const;
  double SlowdownFromUnpackedB(const Problem& problem) const;
};

}  // namespace clgemm::autogemm
