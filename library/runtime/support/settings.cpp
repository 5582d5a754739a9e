#include "library/runtime/support/settings.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <list>
#include <mutex>
#include <string>

#include "autogemm/formats/math_mode.hpp"
#include "clgemm/error.hpp"
#include "library/platform/system.hpp"
#include "library/runtime/support/immortal.hpp"
#include "library/runtime/support/log.hpp"
#include "library/runtime/support/recorder.hpp"

namespace clgemm::runtime {
namespace {

struct State {
  std::mutex mutex;
  std::optional<bool> strict_override;
  std::optional<bool> prove_override;
  std::optional<std::int64_t> scratch_limit_override;
  std::optional<bool> wait_override;
  std::list<Settings> used;  // Never shrinks, since calls point into it.
  std::atomic<const Settings*> current = nullptr;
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
  if (!mode) Reject(name, value, autogemm::kMathModeNames);
  return *mode == MathMode::kDefault ? MathMode::kFp32 : *mode;
}

std::optional<std::int64_t> ScratchLimitFromEnvironment() {
  const std::string name = "CLGEMM_SCRATCH_LIMIT";
  const std::optional<std::string> value = platform::GetEnv(name);
  if (!value) return std::nullopt;
  const std::optional<std::int64_t> bytes = platform::ParseByteCount(*value);
  if (!bytes) Reject(name, *value, "a count of bytes such as 0, 65536 or 256M");
  return bytes;
}

int BuildTimeoutFromEnvironment() {
  const std::string name = "CLGEMM_BUILD_TIMEOUT";
  const std::optional<std::string> value = platform::GetEnv(name);
  if (!value) return Settings().build_timeout_seconds;
  int seconds = 0;
  const char* const end = value->data() + value->size();
  if (std::from_chars(value->data(), end, seconds).ptr != end || seconds < 1) {
    Reject(name, *value, "a whole number of seconds above 0");
  }
  return seconds;
}

// Whoever sets it wants to see something, so a word that is no level does not fail the call.
std::optional<LogLevel> LogLevelFromEnvironment() {
  const std::string value = LowerCaseVariable("CLGEMM_LOG").value_or("off");
  if (!platform::ParseSwitch(value).value_or(true)) return std::nullopt;
  if (value == "warning" || value == "warn" || value == "error") return LogLevel::kWarning;
  return value == "debug" ? LogLevel::kDebug : LogLevel::kInfo;
}

void CheckSwitches() {
  for (const std::string name :
       {"CLGEMM_STRICT", "CLGEMM_PROVE", "CLGEMM_WAIT", "CLGEMM_SHIPPED_DATABASE"}) {
    const std::optional<std::string> value = platform::GetEnv(name);
    if (value && !platform::ParseSwitch(*value).has_value()) {
      Reject(name, *value, "1, on, yes, true, 0, off, no or false");
    }
  }
}

const Settings& Refresh(State& state) {
  const std::scoped_lock lock(state.mutex);
  if (const Settings* current = state.current) return *current;
  SetPrintedLevel(LogLevelFromEnvironment());
  CheckSwitches();
  const std::optional<std::string> record = platform::GetEnv("CLGEMM_RECORD");
  const std::string helper = platform::GetEnv("CLGEMM_HELPER").value_or("on");
  const Settings settings{
      .strict = state.strict_override.value_or(platform::GetEnvFlag("CLGEMM_STRICT", false)),
      .prove = state.prove_override.value_or(platform::GetEnvFlag("CLGEMM_PROVE", true)),
      .wait = state.wait_override.value_or(platform::GetEnvFlag("CLGEMM_WAIT", false)),
      .record = record.has_value(),
      .math_mode = MathModeFromEnvironment(),
      .scratch_limit = state.scratch_limit_override ? state.scratch_limit_override
                                                    : ScratchLimitFromEnvironment(),
      .variant = platform::GetEnv("CLGEMM_VARIANT").value_or(""),
      .helper = platform::ParseSwitch(helper).value_or(true),
      .helper_path = platform::ParseSwitch(helper).has_value() ? "" : helper,
      .build_timeout_seconds = BuildTimeoutFromEnvironment()};
  RecordTo(record.value_or(""));
  auto found = std::ranges::find(state.used, settings);
  if (found == state.used.end()) found = state.used.insert(found, settings);
  state.current = &*found;
  return *found;
}

template <typename T>
void Override(std::optional<T> State::*setting, T value) {
  auto& state = Immortal<State>();
  const std::scoped_lock lock(state.mutex);
  state.*setting = value;
  state.current = nullptr;
}

}  // namespace

const Settings& CurrentSettings() {
  auto& state = Immortal<State>();
  const Settings* const current = state.current;
  return current != nullptr ? *current : Refresh(state);
}

std::int64_t ScratchCap(const autogemm::DeviceTraits& device, const Settings& settings) {
  constexpr std::int64_t kLargestDefault = std::int64_t{1} << 30;
  return settings.scratch_limit.value_or(
      std::min({kLargestDefault, device.global_memory_bytes / 4, device.max_allocation_bytes}));
}

void OverrideStrict(bool strict) { Override(&State::strict_override, strict); }
void OverrideProve(bool prove) { Override(&State::prove_override, prove); }
void OverrideWait(bool wait) { Override(&State::wait_override, wait); }
void OverrideScratchLimit(std::int64_t bytes) { Override(&State::scratch_limit_override, bytes); }

void ForgetEnvironment() { Immortal<State>().current = nullptr; }

}  // namespace clgemm::runtime
