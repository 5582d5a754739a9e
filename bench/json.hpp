// A report as JSON, which plot/ reads. docs/benchmarking.md describes the fields.
#pragma once

#include <string>

#include "bench/result.hpp"

namespace clgemm::bench {

std::string ToJson(const Report& report);

}  // namespace clgemm::bench
