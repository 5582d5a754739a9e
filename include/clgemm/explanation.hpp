// What clgemm tells of the kernels that a call gets. Include clgemm/clgemm.hpp to use it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "clgemm/call.hpp"
#include "clgemm/export.h"

// Programs compile the struct's layout into themselves, so each layout has a namespace of its own.
namespace clgemm::v2 {

struct Explanation {
  std::string variant;              ///< The family and its parameters: "tiled tile_m=128 ...".
  std::string reason;               ///< The database entry and its file, or why there is none.
  std::vector<std::string> ladder;  ///< Every variant that would be tried, in order.
  std::size_t launches = 0;
  std::size_t workspace_bytes = 0;
  /// What runs in the place of `variant` until that has been built. Empty if a call runs `variant`.
  std::string interim{};
};

/// Which variant the call gets, and why. Builds nothing.
CLGEMM_API Explanation Explain(cl_command_queue queue, const Call& call,
                               const Options& options = {});

}  // namespace clgemm::v2
