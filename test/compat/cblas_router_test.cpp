// Where libclgemm-cblas sends calls, from made-up times.
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "library/compat/cblas/router.hpp"

namespace clgemm::cblas {
namespace {

constexpr Work kLarge{"dgemm", {4096, 4096, 4096}};
constexpr Work kSmall{"dgemm", {256, 256, 256}};

/// The time that `calls` calls take. The device's first costs a second more.
double Play(Router& router, const Work& work, int calls, double host, double device) {
  double total = 0;
  double start = 1;
  for (int call = 0; call < calls; ++call) {
    if (router.PrefersDevice(work)) {
      const double seconds = device + std::exchange(start, 0);
      router.RecordDevice(work, seconds);
      total += seconds;
    } else {
      router.RecordHost(work, host);
      total += host;
    }
  }
  return total;
}

TEST(Router, ASlowDeviceCostsLittleWheneverTheProgramEnds) {
  for (const int calls : {1, 10, 49, 50, 60, 200, 5000}) {
    Router router;
    const double lost = Play(router, kLarge, calls, 0.1, 0.3) - 0.1 * calls;
    EXPECT_LE(lost, std::min(0.25 * 0.1 * calls, 1.61)) << calls;
  }
}

TEST(Router, AFastDeviceGetsTheSizesOnWhichItWins) {
  Router router;
  EXPECT_LT(Play(router, kLarge, 1000, 0.2, 0.02), 0.2 * 1000 / 5);
  Play(router, kSmall, 10, 1e-4, 3e-4);
  EXPECT_TRUE(router.PrefersDevice({"dgemm", {5000, 4500, 6000}}));
  EXPECT_FALSE(router.PrefersDevice(kSmall));
  EXPECT_FALSE(router.PrefersDevice({"dtrsm", kLarge.extents}));
}

TEST(Router, OneLongCallIsWorthTheDeviceUnlessALossIsExpected) {
  Router router;
  router.LearnHostPace(kLarge, 8 / kLarge.Multiplications());
  EXPECT_TRUE(router.PrefersDevice(kLarge));
  router.ExpectLoss(10);
  EXPECT_FALSE(router.PrefersDevice(kLarge));
}

}  // namespace
}  // namespace clgemm::cblas
