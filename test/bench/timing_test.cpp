// The timing loop, on a simulated clock.
#include "bench/timing.hpp"

#include <gtest/gtest.h>

#include <string>

namespace clgemm::bench {
namespace {

class Simulation : public testing::Test {
 protected:
  /// A call takes `seconds` times the current slowdown, and much longer after another engine's.
  std::function<void()> Engine(char name, double seconds) {
    return [this, name, seconds] {
      const bool switched = !order_.ends_with(name);
      now_ += seconds * (1 + drift_ * now_) + (switched ? switch_seconds_ : 0);
      if (switched) order_ += name;
    };
  }

  TimingRules Rules(double seconds) {
    return {seconds, [this] { order_ += ' '; }, [this] { return now_; }};
  }

  double now_ = 0;
  double drift_ = 0;
  double switch_seconds_ = 0;
  std::string order_;
};

TEST(Summarise, TakesTheMedianAndIgnoresOutliers) {
  const Timing timing = Summarise({1000, 3, 5, 4, 0.001});
  EXPECT_EQ(timing.seconds, 4);
  EXPECT_EQ(timing.spread, 0.5);
  EXPECT_EQ(timing.calls, 5U);
  EXPECT_EQ(Summarise({1, 2}).seconds, 1.5);
  EXPECT_EQ(Summarise({}).calls, 0U);
}

TEST_F(Simulation, BlocksAlternateWithARestBetweenThem) {
  TimeInTurn({Engine('a', 1e-3), Engine('b', 1e-3), Engine('c', 1e-3)}, Rules(0.06));
  EXPECT_EQ(order_, " a b c b c a c a b a b c b c a c a b");
  EXPECT_NEAR(now_, 3 * 0.06, 0.04);
}

TEST_F(Simulation, ADeviceThatSlowsDownFavoursNobody) {
  drift_ = 2;
  const auto timings = TimeInTurn({Engine('a', 1e-4), Engine('b', 1e-4)}, Rules(0.1));
  EXPECT_GT(timings[0].seconds, 1.15e-4);
  EXPECT_NEAR(timings[0].seconds / timings[1].seconds, 1, 0.03);
}

TEST_F(Simulation, SwitchingEnginesIsNotTimed) {
  switch_seconds_ = 5e-3;
  const auto timings = TimeInTurn({Engine('a', 0.02), Engine('b', 0.01)}, Rules(0.05));
  EXPECT_NEAR(timings[0].seconds, 0.02, 1e-9);
  EXPECT_NEAR(timings[1].seconds, 0.01, 1e-9);
}

TEST_F(Simulation, ASlowEngineMakesThreeCalls) {
  const auto timings = TimeInTurn({Engine('a', 1e-3), Engine('b', 2)}, Rules(0.06));
  EXPECT_GE(timings[0].calls, 60U);
  EXPECT_EQ(timings[1].calls, 3U);
  EXPECT_LT(now_, 6.1);
}

TEST(Settling, EndsNearTheSteadyStateOrAtTheLimit) {
  double now = 100;
  int passes = 0;
  // Every tenth pass is lucky, and all are fast from the fifth second on.
  const auto pass = [&] { now += now >= 105 || ++passes % 10 == 0 ? 0.0104 : 0.02; };
  const Settling stopped = RunUntilSettled(pass, 0.01, 100, 2, [&] { return now; });
  EXPECT_NEAR(stopped.seconds, 2.15, 0.15);
  EXPECT_NEAR(stopped.over_steady, 2, 1e-6);
  const Settling settled = RunUntilSettled(pass, 0.01, 100, 60, [&] { return now; });
  EXPECT_NEAR(settled.seconds, 5.25, 0.25);
  EXPECT_NEAR(settled.over_steady, 1.04, 1e-6);
}

}  // namespace
}  // namespace clgemm::bench
