// Where an emulated product keeps what in scratch, the two ordinary problems within it, and the
// launches round those.
#pragma once

#include <array>
#include <cstdint>

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

/// Of each of the emulation's own work-groups.
inline constexpr int kEmulationThreads = 256;

/// Scratch from its start on that the planes' product kernel may use for itself.
inline constexpr std::int64_t kProductScratchBytes = std::int64_t{256} * 1024;

/// A line is a row of op(A) or a column of op(B). Each extent is padded to a multiple of this.
inline constexpr std::int64_t kLineGranule = 64;

class Emulation {
 public:
  /// `intake` is that of the family that multiplies the planes, and matters only for halves.
  Emulation(const Problem& problem, PlaneIntake intake);

  std::int64_t ScratchBytes() const { return scratch_.scratch_bytes; }
  /// What the launches round the products read and write, for an input and for C.
  double BytesMovedFor(Side side) const;
  double BytesMovedForC() const;

  /// The product of the planes, as one batch. It takes no scratch that it can do without.
  const Problem& Products() const { return products_; }
  /// The plain sums of the problem itself, in scratch.
  const Problem& Native() const { return native_; }

  /// Survey, judge, cut, `products`, `native` and join.
  Plan MakePlan(const DeviceTraits& device, Launch products, Launch native,
                PlaceInColumn place) const;

 private:
  /// Distances and places count bytes.
  struct Input {
    std::int64_t padded_lines = 0;
    std::int64_t shifts = 0;
    std::int64_t spreads = 0;
    std::int64_t planes = 0;
    std::int64_t ld = 0;
    std::int64_t plane_step = 0;
    std::int64_t item_step = 0;
  };

  const Input& Of(Side side) const { return inputs_.at(static_cast<std::size_t>(side)); }
  void LayOut(Side side, std::int64_t least_bytes);
  std::int64_t Cells() const;

  KernelSpec WithScheme(KernelSpec kernel) const;
  Launch Survey(PlaceInColumn place) const;
  Launch Judge() const;
  Launch Cut(const DeviceTraits& device, PlaceInColumn place) const;
  Launch Join(const DeviceTraits& device) const;

  Problem problem_;
  bool in_residues_;
  bool end_to_end_;
  Problem products_;
  Problem native_;
  Plan scratch_;  ///< Only reserves.
  std::array<Input, 2> inputs_{};
  std::int64_t strips_ = 0;
  std::int64_t verdict_ = 0;
};

}  // namespace clgemm::autogemm
