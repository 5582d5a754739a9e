// How a call flows: validate it, look up its executable, launch that.
#pragma once

#include "clgemm/clgemm.hpp"

namespace clgemm::runtime {

// As the functions of the same names in clgemm.hpp, but they may throw any std::exception.
void Gemm(cl_command_queue queue, const Call& call, const Options& options);
void Prepare(cl_command_queue queue, const Call& call, const Options& options);
Explanation Explain(cl_command_queue queue, const Call& call, const Options& options);
std::size_t WorkspaceSize(cl_command_queue queue, const Call& call, const Options& options);

}  // namespace clgemm::runtime
