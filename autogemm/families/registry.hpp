// The list of kernel families.
#pragma once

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

/// Every family's seeds that can run the problem, the lowest estimate first.
std::vector<Variant> RankedSeeds(const DeviceTraits& device, const Problem& problem);

}  // namespace clgemm::autogemm
