// The meaning of the arguments that several commands share. Each function throws
// std::invalid_argument with what is wrong and what is allowed.
#pragma once

#include <string>

#include "library/tuner/commands/commands.hpp"

namespace clgemm::tuner {

/// Seconds, from "90", "90s", "1.5m", "2 min" or "1h".
double ParseDuration(const std::string& option, const std::string& text);

/// Without repeats; "all" stands for every one.
std::vector<autogemm::InputTypes> TypesOf(const Arguments& arguments);

/// Reads the shape files. Without any, the built-in shapes are asked for.
WorkloadRequest WorkloadRequestOf(const Arguments& arguments);

/// The one call of `explain` and `emit`.
testbed::Product ProductOf(const Arguments& arguments);

/// The file that --database names, else the one that Gemm reads.
std::string DatabasePath(const Arguments& arguments);

}  // namespace clgemm::tuner
