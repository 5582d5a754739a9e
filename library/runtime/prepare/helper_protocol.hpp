// The lines that the library and clgemm-helper exchange. Results travel through the disk cache.
//
//   library: ID URGENCY JOB    orders a job, or changes its urgency
//   helper:  ready             it has found the device
//            started ID
//            finished ID       whether or not the driver took the kernels
//            hung ID           and then it exits
#pragma once

#include <string>
#include <string_view>

#include "library/select/ladder.hpp"

namespace clgemm::runtime {

/// A rung to build. The helper plans it again, since plans point into the library.
struct HelperJob {
  autogemm::Problem problem{};
  select::Rung rung{};
  bool prove = true;
};

std::string EncodeJob(const autogemm::Problem& problem, const select::Rung& rung, bool prove);

/// Throws std::exception if the text comes from another version of the library.
HelperJob DecodeJob(std::string_view text);

}  // namespace clgemm::runtime
