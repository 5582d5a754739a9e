// Settings of the whole process: environment variables, and the API's calls that override them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "clgemm/types.hpp"

namespace clgemm::runtime {

struct Settings {
  bool strict = false;
  bool prove = true;
  bool record = false;
  MathMode math_mode = MathMode::kFp32;
  std::optional<std::int64_t> scratch_limit{};  ///< Empty leaves it to the device's size.
  /// CLGEMM_VARIANT, which stands in for an empty Options::variant. Null, or valid for ever.
  const std::string* variant = nullptr;
};

/// Takes no lock once the environment has been read. Throws clgemm::Error, naming the variable, if
/// one holds what it cannot mean.
Settings CurrentSettings();

void OverrideStrict(bool strict);
void OverrideProve(bool prove);
void OverrideScratchLimit(std::int64_t bytes);

/// Makes the next CurrentSettings read the environment again. Overrides stay.
void ForgetEnvironment();

}  // namespace clgemm::runtime
