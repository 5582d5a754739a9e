// What the tests of a misbehaving driver start from, and what each must leave behind.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "test/api/staged.hpp"
#include "test/driver/driver.hpp"
#include "test/support/device.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::test {

/// The kernel of kSplitVariant that multiplies.
inline constexpr std::string_view kTiledKernel = "gemm_tiled";

/// A library that remembers nothing, an empty disk cache, a ladder that may step down, calls
/// that wait for their kernels, and a context of its own. The database gives UsualProduct and
/// DeepProduct to kSplitVariant, so that their ladders start alike on every device. A test that
/// leaks an OpenCL object fails.
class DriverTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  cl_context Context() const { return device_->context.get(); }
  cl_command_queue Queue() const { return device_->queue.get(); }
  const TestDevice& Device() const { return *device_; }
  std::string CacheFolder() const { return folder_.Path("cache"); }

  /// Gives a product that variant in the user's database, from the next ReleaseAll on.
  void Tune(const testbed::Product& product, const std::string& variant) const;

  /// What was logged at that level since it was last taken.
  std::string TakeLog(LogLevel level = LogLevel::kWarning);

  /// Calls of that function that `action` makes.
  template <typename Action>
  static int CallsOf(std::string_view function, const Action& action) {
    const int before = TheDriver().Count(function);
    action();
    return TheDriver().Count(function) - before;
  }

  /// Runs the product, expects it to be right, and returns how many sources it handed the driver.
  static int SourcesFor(const Staged& staged) {
    return CallsOf("clCreateProgramWithSource", [&] { EXPECT_TRUE(staged.RunsRight()); });
  }

  /// Fails with `status` the calls for which `matches` holds.
  static void Refuse(cl_int status, std::function<bool(const DriverCall&)> matches);
  static void Behave() { TheDriver().SetFaults({}); }

 private:
  ScopedFolder folder_;
  ScopedEnv cache_{"CLGEMM_CACHE_DIR", CacheFolder()};
  ScopedEnv database_{"CLGEMM_DATABASE", folder_.Path("tuning.json")};
  ScopedEnv shipped_{"CLGEMM_SHIPPED_DATABASE", "0"};
  References references_before_;
  std::unique_ptr<TestDevice> device_;
  std::mutex log_mutex_;
  std::map<LogLevel, std::string> log_;
};

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace clgemm::test
