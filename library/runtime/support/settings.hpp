// Settings of the whole process: environment variables, and the API's calls that override them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "autogemm/model/device_traits.hpp"
#include "clgemm/types.hpp"

namespace clgemm::runtime {

struct Settings {
  bool strict = false;
  bool prove = true;
  bool wait = false;  ///< For tuned kernels, where an interim one could run.
  bool record = false;
  MathMode math_mode = MathMode::kFp32;
  std::optional<std::int64_t> scratch_limit{};  ///< Empty leaves it to the device's size.
  /// CLGEMM_VARIANT, which stands in for an empty Options::variant.
  std::string variant{};
  bool helper = true;
  std::string helper_path{};       ///< Empty for the one beside the library.
  int build_timeout_seconds = 60;  ///< In the helper.

  bool operator==(const Settings&) const = default;
};

/// The result is valid for ever, and never changes. Takes no lock once the environment has been
/// read. Throws clgemm::Error, naming the variable, if one holds what it cannot mean.
const Settings& CurrentSettings();

/// The most scratch that a context's pool may hold.
std::int64_t ScratchCap(const autogemm::DeviceTraits& device, const Settings& settings);

void OverrideStrict(bool strict);
void OverrideProve(bool prove);
void OverrideWait(bool wait);
void OverrideScratchLimit(std::int64_t bytes);

/// Makes the next CurrentSettings read the environment again. Overrides stay.
void ForgetEnvironment();

}  // namespace clgemm::runtime
