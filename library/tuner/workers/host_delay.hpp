// How much slower than usual the host launches kernels just now. While the other workers compile,
// a launch can take half as long again, which would drown the differences between short calls.
#pragma once

#include <vector>

#include "library/opencl/programs.hpp"

namespace clgemm::tuner {

class HostDelay {
 public:
  /// If the driver refuses an empty kernel, the delay is always 0.
  HostDelay(const opencl::Place& place, cl_command_queue queue);

  /// Times one empty launch.
  void Sample();

  /// By how much the samples since the last call exceed those of a quiet host, in seconds.
  double Take();

 private:
  cl_command_queue queue_;
  opencl::Kernel kernel_;
  std::vector<double> samples_;
  std::vector<double> history_;  // Ascending.
};

}  // namespace clgemm::tuner
