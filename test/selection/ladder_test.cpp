// What holds for every ladder, with the real families and the shipped databases.
#include <gtest/gtest.h>

#include <algorithm>

#include "autogemm/families/registry.hpp"
#include "library/select/ladder.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::select {
namespace {

using autogemm::DeviceTraits;
using autogemm::Problem;
using autogemm::Tier;

std::vector<Rung> Ladder(const DeviceTraits& device, const Problem& problem,
                         const database::Tunings& tunings) {
  const Rung top = TopRung(device, problem, {}, tunings);
  std::vector<Rung> rungs = LowerRungs(device, problem, {}, top);
  rungs.insert(rungs.begin(), top);
  return rungs;
}

void ExpectSound(const std::vector<Rung>& ladder, const DeviceTraits& device,
                 const Problem& problem) {
  EXPECT_EQ(ladder.back().variant, autogemm::ReferenceVariant());
  Tier above = Tier::kEditedBinary;
  for (const Rung& rung : ladder) {
    SCOPED_TRACE(ToString(rung.variant));
    EXPECT_EQ(rung.variant.Refuses(device, problem), std::nullopt);
    const auto is_same = [&](const Rung& other) {
      return other.variant == rung.variant && other.GetTier() == rung.GetTier();
    };
    EXPECT_EQ(std::ranges::count_if(ladder, is_same), 1);
    EXPECT_LE(rung.GetTier(), above);
    EXPECT_FALSE(rung.plans.empty());
    // Below the top, a portable family holds none of the vendor's instructions.
    if (&rung != &ladder.front()) {
      EXPECT_EQ(rung.GetTier(), rung.variant.family->GetTier());
    }
    EXPECT_NE(rung.reason, "");
    above = rung.GetTier();
  }
}

TEST(Ladder, DescendsWithoutRepeatsThroughWhatCanRunToTheReference) {
  test::Sampler sampler(1);
  for (const DeviceTraits& device : test::AllDevices()) {
    const database::Tunings tunings = database::LoadTunings(device, {{}, database::ShippedFiles()});
    for (int count = 0; count < 100; ++count) {
      const Problem problem = sampler.Problem(device);
      SCOPED_TRACE(device.name + ": " + ToString(database::KeyOf(problem)));
      ExpectSound(Ladder(device, problem, tunings), device, problem);
    }
  }
}

TEST(Ladder, AnUntunedDeviceHasAPortableKernelAboveTheReference) {
  const Problem problem = database::ProblemOf({.shape = {1024, 1024, 1024}});
  for (const DeviceTraits& device : test::AllDevices()) {
    const std::vector<Rung> ladder = Ladder(device, problem, {});
    ASSERT_GE(ladder.size(), 2U) << device.name;
    EXPECT_EQ(ladder[ladder.size() - 2].variant.family->GetTier(), Tier::kPortable);
  }
}

// As llvmpipe does. A tiled kernel gave wrong sums there at k = 3239.
TEST(Ladder, KeepsDeepProductsFromADriverThatEndsLongLoops) {
  DeviceTraits device = test::AmdGpu();
  device.loop_limit = 65535;
  const auto deep = [](std::int64_t k) { return database::ProblemOf({.shape = {56, 50, k}}); };
  EXPECT_GE(Ladder(device, deep(256), {}).size(), 2U);
  EXPECT_EQ(Ladder(device, deep(3239), {}).size(), 1U);
  EXPECT_EQ(autogemm::ReferenceVariant().Refuses(device, deep(65527)), std::nullopt);
  EXPECT_NE(autogemm::ReferenceVariant().Refuses(device, deep(65528)), std::nullopt);
}

// Left to itself, Clover took 716 for this launch, and the last lanes of each group were wrong.
TEST(Ladder, TheReferenceFillsLlvmpipesVectors) {
  DeviceTraits device = test::AmdGpu();
  const Problem problem = database::ProblemOf({.shape = {424, 216, 208}});
  const auto group_size = [&] {
    return autogemm::ReferenceVariant().MakePlan(device, problem).launches.at(0).group_size;
  };
  EXPECT_EQ(group_size(), 0);
  device.loop_limit = 65535;
  EXPECT_EQ(group_size(), 32);
}

TEST(Ladder, OnlyScalingCNeedsOnlyTheReference) {
  Problem problem = database::ProblemOf({.shape = {1024, 1024, 1024}});
  problem.shape.k = 0;
  for (const DeviceTraits& device : test::AllDevices()) {
    const database::Tunings tunings = database::LoadTunings(device, {{}, database::ShippedFiles()});
    EXPECT_EQ(Ladder(device, problem, tunings).size(), 1U) << device.name;
  }
}

}  // namespace
}  // namespace clgemm::select
