// A report as JSON, which plot/ reads. docs/benchmarking.md describes the fields.
#pragma once

#include <string>

#include "bench/result.hpp"

namespace clgemm::bench {

std::string ToJson(const Report& report);

/// How a child process hands a measurement, without its engine's name, to its parent.
std::string ToJsonLine(const Measurement& measurement);
Measurement ParseMeasurement(const std::string& line);

}  // namespace clgemm::bench
