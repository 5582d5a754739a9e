// Tells whether two names in a database mean the same device.
#pragma once

#include <string_view>

namespace clgemm::database {

/// Ignores what a driver's or system's update changes: the versions that Mesa puts in a name, and
/// the name of PoCL's back end.
bool IsSameDevice(std::string_view name, std::string_view other);

}  // namespace clgemm::database
