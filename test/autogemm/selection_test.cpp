// What a device gets before anybody has tuned it.
#include <gtest/gtest.h>

#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

Variant DefaultFor(const DeviceTraits& device, const Problem& problem) {
  return RankedSeeds(device, problem).front();
}

TEST(Defaults, NoDeviceIsLeftWithTheReferenceKernel) {
  test::Sampler sampler(2);
  for (const DeviceTraits& device : test::AllDevices()) {
    for (int i = 0; i < 60; ++i) {
      const Problem problem = sampler.Problem(device);
      const Variant variant = DefaultFor(device, problem);
      ASSERT_NE(variant, ReferenceVariant()) << test::Describe(device, problem, variant);
    }
  }
}

TEST(Defaults, OddSizesAreRepackedForLargeTiles) {
  const DeviceTraits ampere = test::NvidiaGpu(80);
  const Problem problem = test::Dense(DataType::kHalf, "NN", {5001, 5003, 5005});
  const Variant variant = DefaultFor(ampere, problem);
  EXPECT_EQ(variant.family->Name(), "mma");
  const Shape tile = variant.family->Footprint(problem, variant.config);
  EXPECT_GE(tile.m * tile.n, 128 * 64);
  EXPECT_EQ(variant.MakePlan(ampere, problem).launches.size(), 2U);
}

TEST(Defaults, LargeHalfTakesWgmmaAlsoWhereColumnsStartInTheMiddleOfASector) {
  const Problem problem = test::Dense(DataType::kHalf, "TN", {2048, 2040, 1032});
  EXPECT_EQ(DefaultFor(test::NvidiaGpu(90), problem).family->Name(), "hopper");
}

TEST(Repacking, CanCopyTheSmallerInputAlone) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const auto copied_columns = [&](const Shape& shape, const char* variant) {
    const Plan plan =
        ParseVariant(variant).MakePlan(device, test::Dense(DataType::kHalf, "TN", shape));
    return plan.scratch_bytes / (2 * shape.k) / 1000 * 1000;
  };
  // A k of 4008 starts every other column in the middle of a sector.
  EXPECT_EQ(copied_columns({6000, 1000, 4008}, "hopper repack=0"), 0);
  EXPECT_EQ(copied_columns({6000, 1000, 4008}, "hopper repack=1"), 7000);
  EXPECT_EQ(copied_columns({6000, 1000, 4008}, "hopper repack=3"), 1000);
  EXPECT_EQ(copied_columns({1000, 6000, 4008}, "hopper repack=3"), 1000);
  EXPECT_EQ(copied_columns({6000, 1000, 4096}, "hopper repack=3"), 0);
}

TEST(Defaults, EachRegimeGetsItsKindOfPlan) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const auto family = [&](DataType type, const Shape& shape) {
    return DefaultFor(device, test::Dense(type, "TN", shape)).family->Name();
  };
  EXPECT_EQ(family(DataType::kHalf, {3000, 5000, 3000}), "hopper");
  EXPECT_EQ(family(DataType::kDouble, {3000, 5000, 3000}), "mma");
  EXPECT_EQ(family(DataType::kFloat, {3000, 5000, 3000}), "tiled");
  EXPECT_EQ(family(DataType::kFloat, {5000, 1, 3000}), "skinny");

  const auto plan = [&](const Shape& shape) {
    const Problem problem = test::Dense(DataType::kFloat, "NN", shape);
    return DefaultFor(device, problem).MakePlan(device, problem);
  };
  EXPECT_EQ(plan({50, 60, 70}).launches.size(), 1U);
  EXPECT_EQ(plan({50, 60, 70}).scratch_bytes, 0);
  EXPECT_GT(plan({50, 60, 200000}).scratch_bytes, 0) << "k is not split";
}

}  // namespace
}  // namespace clgemm::autogemm
