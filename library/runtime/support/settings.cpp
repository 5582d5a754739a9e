#include "library/runtime/support/settings.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <string>

#include "autogemm/formats/math_mode.hpp"
#include "clgemm/error.hpp"
#include "library/platform/system.hpp"
#include "library/runtime/support/immortal.hpp"
#include "library/runtime/support/log.hpp"
#include "library/runtime/support/recorder.hpp"

namespace clgemm::runtime {
namespace {

constexpr std::int64_t kNoLimitSet = -1;

struct State {
  std::mutex mutex;
  std::optional<bool> strict_override;
  std::optional<bool> prove_override;
  std::optional<std::int64_t> scratch_limit_override;
  std::set<std::string> variants;  // Never shrinks, since calls point into it.

  // What calls read, without the mutex.
  std::atomic<bool> current = false;
  std::atomic<bool> strict = false;
  std::atomic<bool> prove = true;
  std::atomic<bool> record = false;
  std::atomic<MathMode> math_mode = MathMode::kFp32;
  std::atomic<std::int64_t> scratch_limit = kNoLimitSet;
  std::atomic<const std::string*> variant = nullptr;
};

[[noreturn]] void Reject(const std::string& name, const std::string& value, const char* allowed) {
  throw Error(kInvalidArgument, name + " is \"" + value + "\", but must be " + allowed);
}

std::optional<std::string> LowerCaseVariable(const std::string& name) {
  std::optional<std::string> value = platform::GetEnv(name);
  if (!value) return value;
  for (char& letter : *value) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return value;
}

MathMode MathModeFromEnvironment() {
  const std::string name = "CLGEMM_MATH_MODE";
  const std::string value = LowerCaseVariable(name).value_or("fp32");
  const std::optional<MathMode> mode = autogemm::ParseMathMode(value);
  if (!mode) Reject(name, value, "fp32, split or tf32");
  return *mode == MathMode::kDefault ? MathMode::kFp32 : *mode;
}

std::int64_t ScratchLimitFromEnvironment() {
  const std::string name = "CLGEMM_SCRATCH_LIMIT";
  const std::optional<std::string> value = platform::GetEnv(name);
  if (!value) return kNoLimitSet;
  const std::optional<std::int64_t> bytes = platform::ParseByteCount(*value);
  if (!bytes) Reject(name, *value, "a count of bytes such as 0, 65536 or 256M");
  return *bytes;
}

// Whoever sets it wants to see something, so a word that is no level does not fail the call.
std::optional<LogLevel> LogLevelFromEnvironment() {
  const std::string value = LowerCaseVariable("CLGEMM_LOG").value_or("off");
  if (!platform::ParseSwitch(value).value_or(true)) return std::nullopt;
  if (value == "warning" || value == "warn" || value == "error") return LogLevel::kWarning;
  return value == "debug" ? LogLevel::kDebug : LogLevel::kInfo;
}

void CheckSwitches() {
  for (const std::string name : {"CLGEMM_STRICT", "CLGEMM_PROVE", "CLGEMM_SHIPPED_DATABASE"}) {
    const std::optional<std::string> value = platform::GetEnv(name);
    if (value && !platform::ParseSwitch(*value).has_value()) {
      Reject(name, *value, "1, on, yes, true, 0, off, no or false");
    }
  }
}

void Refresh(State& state) {
  const std::scoped_lock lock(state.mutex);
  if (state.current) return;
  SetPrintedLevel(LogLevelFromEnvironment());
  CheckSwitches();
  state.strict = state.strict_override.value_or(platform::GetEnvFlag("CLGEMM_STRICT", false));
  state.prove = state.prove_override.value_or(platform::GetEnvFlag("CLGEMM_PROVE", true));
  state.math_mode = MathModeFromEnvironment();
  state.scratch_limit =
      state.scratch_limit_override ? *state.scratch_limit_override : ScratchLimitFromEnvironment();
  const std::optional<std::string> variant = platform::GetEnv("CLGEMM_VARIANT");
  state.variant = variant ? &*state.variants.insert(*variant).first : nullptr;
  const std::optional<std::string> record = platform::GetEnv("CLGEMM_RECORD");
  RecordTo(record.value_or(""));
  state.record = record.has_value();
  state.current = true;
}

template <typename T>
void Override(std::optional<T> State::*setting, T value) {
  auto& state = Immortal<State>();
  const std::scoped_lock lock(state.mutex);
  state.*setting = value;
  state.current = false;
}

}  // namespace

Settings CurrentSettings() {
  auto& state = Immortal<State>();
  if (!state.current) Refresh(state);
  Settings settings{state.strict, state.prove, state.record, state.math_mode};
  if (const std::int64_t limit = state.scratch_limit; limit != kNoLimitSet) {
    settings.scratch_limit = limit;
  }
  if (const std::string* variant = state.variant) settings.variant = *variant;
  return settings;
}

std::int64_t ScratchCap(const autogemm::DeviceTraits& device, const Settings& settings) {
  constexpr std::int64_t kLargestDefault = std::int64_t{1} << 30;
  return settings.scratch_limit.value_or(
      std::min({kLargestDefault, device.global_memory_bytes / 4, device.max_allocation_bytes}));
}

void OverrideStrict(bool strict) { Override(&State::strict_override, strict); }
void OverrideProve(bool prove) { Override(&State::prove_override, prove); }
void OverrideScratchLimit(std::int64_t bytes) { Override(&State::scratch_limit_override, bytes); }

void ForgetEnvironment() { Immortal<State>().current = false; }

}  // namespace clgemm::runtime
