// The first rung of a call: what Options::variant, the database and the scratch limit make it.
#pragma once

#include <string_view>

#include "library/runtime/target.hpp"
#include "library/select/selection.hpp"

namespace clgemm::runtime {

using select::Rung;

/// Whether Options::variant names one variant, which then runs or fails.
bool IsPinned(std::string_view wish);

/// `wish` is Options::variant. Throws clgemm::Error if it is not valid, or cannot run the problem.
Rung ChooseFirstRung(DeviceState& device, const autogemm::Problem& problem, std::string_view wish,
                     bool strict);

/// True as well if planning throws, so that the ladder gets to report that.
bool FitsScratch(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                 const autogemm::Variant& variant);

}  // namespace clgemm::runtime
