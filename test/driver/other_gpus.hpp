// Lets any OpenCL device pass for a GPU of test/autogemm/gpus.hpp. The layer does so for a whole
// program if CLGEMM_TEST_GPU names one.
#pragma once

#include <string_view>

#include "test/driver/driver.hpp"

namespace clgemm::test {

/// Gives that GPU's answers, and replaces AMD's and Intel's instructions with stand_ins.cl. PTX
/// stays, so NVIDIA's GPUs need NVIDIA's driver. Throws std::invalid_argument for an unknown `id`.
Faults PoseAs(std::string_view id);

}  // namespace clgemm::test
