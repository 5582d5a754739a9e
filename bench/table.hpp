// The text that closes a run: a table for each set and type, then the targets.
#pragma once

#include <string>

#include "bench/result.hpp"

namespace clgemm::bench {

std::string FormatReport(const Report& report);

/// "8.12us", "22.4ms", "1.50s".
std::string FormatSeconds(double seconds);

}  // namespace clgemm::bench
