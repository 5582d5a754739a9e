// Works out what a GPU is from what its driver says, be that its maker's driver or Mesa.
#pragma once

#include <string>
#include <string_view>

#include "autogemm/model/device_traits.hpp"

namespace clgemm::autogemm {

/// Answers that are not traits themselves. Those that the driver lacks stay as they are here.
struct DriverAnswers {
  std::string version;     ///< CL_DEVICE_VERSION.
  std::string extensions;  ///< With spaces between them.
  std::string board_name;  ///< AMD's.
  unsigned device_id = 0;  ///< This and the next two are Intel's.
  int least_sub_group_size = 0;
  int execution_units_per_core = 0;
  bool has_kernel_timeout = false;  ///< NVIDIA's.

  bool HasExtension(std::string_view name) const;
};

/// Sets a GPU's architecture, chip, instructions and limits on launches, and counts its compute
/// units as its profile does. The other traits must be set.
void RecogniseGpu(const DriverAnswers& answers, DeviceTraits& device);

}  // namespace clgemm::autogemm
