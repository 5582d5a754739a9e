#include "test/correctness/settings.hpp"

#include <gtest/gtest.h>

#include <charconv>
#include <stdexcept>

#include "library/platform/system.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

// PoCL 3.1's vectoriser aborts on, or miscompiles, a few configurations of the GPU families. No
// program gets those on a CPU, but this suite samples them.
class WithoutPoclsVectoriser : public testing::Environment {
  void SetUp() override {
    const std::string name = "POCL_WORK_GROUP_METHOD";
    if (!platform::GetEnv(name)) platform::SetEnv(name, "loops");
  }
};

[[maybe_unused]] const auto* const kPoclSetting =
    testing::AddGlobalTestEnvironment(new WithoutPoclsVectoriser);

std::uint64_t NumberFromEnvironment(const std::string& name, std::uint64_t if_unset) {
  const auto text = platform::GetEnv(name);
  if (!text) return if_unset;
  std::uint64_t value = 0;
  const char* const end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error != std::errc() || stop != end || value == 0) {
    throw std::invalid_argument(name + " must be a whole number above 0, not \"" + *text + "\"");
  }
  return value;
}

Settings ReadSettings() {
  const bool gpu = SharedDevice().IsGpu();
  const std::uint64_t max_work = gpu ? 4'000'000'000 : 20'000'000;
  return {.seed = NumberFromEnvironment("CLGEMM_TEST_SEED", 1),
          .cases = NumberFromEnvironment("CLGEMM_TEST_CASES", gpu ? 2 : 1),
          .quick = !gpu && !platform::GetEnv("CLGEMM_TEST_CASES"),
          .max_work = static_cast<double>(NumberFromEnvironment("CLGEMM_TEST_MAX_WORK", max_work)),
          .heavy = platform::GetEnvFlag("CLGEMM_TEST_HEAVY", gpu),
          .variant = platform::GetEnv("CLGEMM_TEST_VARIANT").value_or(""),
          .verbose = platform::GetEnvFlag("CLGEMM_TEST_VERBOSE", false)};
}

}  // namespace

const Settings& GetSettings() {
  static const Settings settings = ReadSettings();
  return settings;
}

}  // namespace clgemm::test
