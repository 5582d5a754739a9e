// Requests and results as lines of JSON: what workers and the tuner say to each other, and what the
// journal keeps.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "library/tuner/search/runner.hpp"

namespace clgemm::tuner {

// A worker's other lines.
inline constexpr std::string_view kReadyLine = "ready";      ///< It has a context.
inline constexpr std::string_view kRunningLine = "running";  ///< Kernels are about to be launched.
inline constexpr std::string_view kSpentLine = "spent";      ///< Its context no longer works.

std::string_view NameOf(Task task);
std::string_view NameOf(Status status);

/// One line, without its end. A request travels as a result with an empty outcome. The journal adds
/// the run's clock and the family's estimate.
std::string Encode(const Result& result, double at = 0, double estimate = 0);

/// Empty for a line that is no result, is cut short, or names what this version does not know.
std::optional<Result> Decode(std::string_view line);

/// The first line of a run in the journal. Results hold only for an equal line.
std::string EncodeStart(const autogemm::DeviceTraits& device, std::string_view version);

}  // namespace clgemm::tuner
