// Functions that the headers no longer declare, and that compiled programs still call.
#include "clgemm/explanation.hpp"

namespace clgemm {

struct Explanation {
  std::string variant;
  std::string reason;
  std::vector<std::string> ladder;
  std::size_t launches = 0;
  std::size_t workspace_bytes = 0;
};

CLGEMM_API Explanation Explain(cl_command_queue queue, const Call& call, const Options& options) {
  const v2::Explanation all = v2::Explain(queue, call, options);
  return {all.variant, all.reason, all.ladder, all.launches, all.workspace_bytes};
}

}  // namespace clgemm
