// Recognises a mixture of experts in a list of groups.
#pragma once

#include <span>

#include "autogemm/parts/schedule/groups.hpp"
#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

/// If the groups only share out the columns of one B and one C, among As that lie evenly apart, the
/// request becomes one of counted columns, whose table holds the counts. More kernels take those.
/// The request has one item for each group. Returns whether it was changed.
bool CountStackedGroups(std::span<const autogemm::GroupSizes> groups, Request& request);

}  // namespace clgemm::runtime
