// The list of kernel families.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "autogemm/families/variant.hpp"

namespace clgemm::autogemm {

/// Highest tier first; the reference family is last.
std::span<const Family* const> Families();

/// Null if there is none of that name.
const Family* FindFamily(std::string_view name);

/// The last rung: runs every problem whose types the device has.
Variant ReferenceVariant();

/// The default for MathMode::kEmulated, whether or not it pays. Empty if there is none.
std::optional<Variant> EmulatedVariant(const DeviceTraits& device, const Problem& problem);

/// The variant whose one kernel serves every problem of these types, with or without scratch. Empty
/// if the device or the problem's size rules them all out.
std::optional<Variant> GeneralVariant(const DeviceTraits& device, const Problem& problem);

/// Every family's seeds that can run the problem, the lowest estimate first.
std::vector<Variant> RankedSeeds(const DeviceTraits& device, const Problem& problem);

}  // namespace clgemm::autogemm
