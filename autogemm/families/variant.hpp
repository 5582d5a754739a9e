// A family with a configuration: what the tuner picks, the database stores and the runtime runs.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

struct Variant {
  const Family* family = nullptr;
  Config config;

  /// Also refuses extents past kMaxExtent, which only the reference takes, and k of 0, which only
  /// it and the general families take.
  Refusal Refuses(const DeviceTraits& device, const Problem& problem) const;
  double EstimateSeconds(const DeviceTraits& device, const Problem& problem) const;
  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                PlaceInColumn place = PlaceInColumn::kOnly) const;
  bool operator==(const Variant&) const = default;
};

/// The problem as the family's own functions are given it; see Family::ReadsAsStored.
Problem AsSeenBy(const Family& family, const DeviceTraits& device, const Problem& problem);

/// Up to here, kernels may hold m, n, k and the batch count in an int. Addresses are always 64-bit.
inline constexpr std::int64_t kMaxExtent = (std::int64_t{1} << 31) - (1 << 20);

/// Parameters left out take their defaults. Throws std::invalid_argument, naming what is allowed,
/// for an unknown family, parameter or value.
Variant MakeVariant(std::string_view family,
                    const std::vector<std::pair<std::string, int>>& parameters);

/// "tiled tile_m=128 tile_n=64 ...".
std::string ToString(const Variant& variant);

/// Reads what ToString writes; throws as MakeVariant does.
Variant ParseVariant(std::string_view text);

}  // namespace clgemm::autogemm
