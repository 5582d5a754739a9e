// When kernels are built and by whom, with the real helper and with scripts that fail in its place.
#include "library/runtime/prepare/backlog.hpp"

#include <gtest/gtest.h>
#ifndef _WIN32
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "library/opencl/devices.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "test/support/device.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::runtime {
namespace {

constexpr const char* kNoProcess = "2147483644";
constexpr double kOnlyAHangTakes = 240;

class Orders : public testing::Test {
 protected:
  Orders() { settings_.helper_path = HELPER_PATH; }

  // Loses that share of the build's time.
  bool Lose(double share) {
    return backlog_.ChargeLoss(order_, share * order_->build_seconds, settings_);
  }
  void Await(double seconds = kOnlyAHangTakes) { backlog_.Await(order_, seconds, settings_); }
  Compiler::Survey Survey() { return compiler_.LookUp(order_->kernels, true); }

#ifndef _WIN32
  void UseScript(const std::string& lines) {
    settings_.helper_path = folder_.Path("helper");
    platform::WriteFileAtomically(settings_.helper_path, "#!/bin/sh\n" + lines + "\n");
    chmod(settings_.helper_path.c_str(), 0700);
  }
#endif

  const test::ScopedFolder folder_;
  const autogemm::DeviceTraits& device_ = test::SharedDevice().traits;
  Settings settings_;
  Compiler compiler_{device_, {folder_.Path("cache"), cache::kDefaultLimitBytes}};
  Backlog backlog_{compiler_, opencl::IndexInPlatform(test::SharedDevice().id)};
  const autogemm::Problem problem_ = database::ProblemOf({.shape = {8, 8, 8}});
  const std::shared_ptr<Order> order_ =
      backlog_.OrderFor(problem_, select::TopRung(device_, problem_, {"reference"}, {}), true);
};

TEST_F(Orders, TheHelperBuildsAndProvesIntoTheCache) {
  EXPECT_FALSE(Lose(0.1));
  Await();
  EXPECT_TRUE(Lose(0));
  EXPECT_EQ(Survey().seconds_to_build, 0);
  EXPECT_FALSE(Survey().failure);
}

TEST_F(Orders, WithTheHelperSwitchedOffABuildComesOnceTheLossesWouldPayForIt) {
  settings_.helper = false;
  EXPECT_FALSE(Lose(0.6));
  EXPECT_TRUE(Lose(0.6));
  EXPECT_FALSE(order_->settled);
}

TEST_F(Orders, SoItDoesWithTheHelperMissing) {
  settings_.helper_path = folder_.Path("missing");
  EXPECT_FALSE(Lose(0.6));
  EXPECT_TRUE(Lose(0.6));
}

TEST(Helper, EndsWithItsProgramEvenIfItsInputStaysOpen) {
  platform::ChildProcess helper({HELPER_PATH, kNoProcess,
                                 cache::DeviceKey(test::SharedDevice().traits).digest, "-1", "1",
                                 "60"});
  std::string line;
  helper.ReadLine(line, std::chrono::minutes(4));
  EXPECT_EQ(line, "") << "it got ready to serve";
  EXPECT_EQ(helper.Wait(std::chrono::minutes(4)), 0);
}

#ifndef _WIN32
TEST_F(Orders, ASmallLossStartsNoHelper) {
  UseScript("exit 1");
  EXPECT_FALSE(Lose(0.001));
  EXPECT_EQ(order_->urgency_sent, 0);
}

TEST_F(Orders, AHelperThatCannotStartIsGivenUp) {
  UseScript("exit 1");
  Await();
  EXPECT_FALSE(Survey().IsSettled());
  EXPECT_TRUE(Lose(1));
}

TEST_F(Orders, AHelperThatIsKilledOnceIsReplaced) {
  UseScript(
      "if mkdir \"$0.once\"; then read id rest; echo ready; echo started $id; kill -9 $$; fi\n"
      "exec '" HELPER_PATH "' \"$@\"");
  Await();
  EXPECT_TRUE(order_->settled);
  EXPECT_FALSE(Survey().failure);
}

TEST_F(Orders, AKernelThatEndsTwoHelpersIsRefused) {
  UseScript("read id rest; echo ready; echo started $id; kill -9 $$");
  Await();
  EXPECT_TRUE(test::Mentions(Survey().failure.value().build_log, "crashed in the helper"));
}

TEST_F(Orders, ASilentHelperHoldsNoCallForLong) {
  UseScript("cat > /dev/null");
  EXPECT_FALSE(Lose(0.1));
  Await(0.05);
  EXPECT_FALSE(Survey().IsSettled());
}

TEST_F(Orders, AForkedChildLeavesItsParentsRepliesAlone) {
  UseScript("mkdir \"$0.$1\"; read id rest; echo ready; echo hung $id; cat > /dev/null");
  EXPECT_FALSE(Lose(0.1));
  const pid_t child = fork();
  if (child == 0) {
    Await();
    _exit(platform::Exists(folder_.Path("helper." + std::to_string(getpid()))) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  Await();
  EXPECT_TRUE(order_->settled);
  EXPECT_EQ(order_->crashes, 0);
}
#endif

}  // namespace
}  // namespace clgemm::runtime
