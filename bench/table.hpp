// The text that closes a run: a table for each set and type, then the targets.
#pragma once

#include <string>

#include "bench/result.hpp"

namespace clgemm::bench {

std::string FormatReport(const Report& report);

/// One line with every engine's time, for the moment when a result is known.
std::string FormatProgress(const Result& result);

/// "8.12us", "22.4ms", "1.50s".
std::string FormatSeconds(double seconds);

}  // namespace clgemm::bench
