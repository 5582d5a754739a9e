// Neighbours, restarts and screening problems, for every family on every sample device.
#include "library/tuner/search/space.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "test/autogemm/samples.hpp"

namespace clgemm::tuner {
namespace {

using autogemm::ParseVariant;
using autogemm::Variant;

constexpr std::int64_t kScratch = std::int64_t{1} << 30;

TEST(Space, OffersOnlyLegalVariants) {
  test::Sampler sampler(1);
  testbed::Random random(1);
  for (const autogemm::DeviceTraits& device : test::AllDevices()) {
    Space space(device, kScratch);
    for (int round = 0; round < 10; ++round) {
      const autogemm::Problem problem = space.ProblemOf(database::KeyOf(sampler.Problem(device)));
      for (const autogemm::Family* family : autogemm::Families()) {
        const std::optional<Variant> start = sampler.Variant(*family, device, problem);
        if (!start) continue;
        std::vector<Variant> offered = space.Neighbours(problem, *start);
        EXPECT_EQ(std::ranges::count(offered, *start), 0);
        offered.push_back(space.RandomWalk(problem, *start, random));
        for (const Variant& variant : offered) {
          EXPECT_EQ(variant.Refuses(device, problem), std::nullopt);
          EXPECT_EQ(ParseVariant(ToString(variant)), variant);
        }
      }
    }
  }
}

TEST(Space, LearnsWhichParametersCostNoCompile) {
  Space space(test::NvidiaGpu(90), kScratch);
  const autogemm::Problem problem = test::Dense(DataType::kFloat, "NN", {512, 512, 512});
  const auto core = [&](const char* text) { return space.CoreOf(problem, ParseVariant(text)); };
  EXPECT_EQ(core("tiled"), core("tiled split_k=4 band=2 repack=1"));
  EXPECT_NE(core("tiled"), core("tiled tile_k=8"));
  EXPECT_NE(core("tiled"), core("tiled registers=128"));
}

TEST(Space, SeesThatTwoVariantsDoTheSame) {
  const Space space(test::NvidiaGpu(90), kScratch);
  const autogemm::Problem full = test::Dense(DataType::kFloat, "NN", {4096, 4096, 512});
  const auto signature = [&](const char* text) {
    return space.WorkOf(full, ParseVariant(text)).value_or(Work{}).signature;
  };
  EXPECT_EQ(signature("tiled split_k=0"), signature("tiled split_k=1"));
  EXPECT_NE(signature("tiled band=8"), signature("tiled band=4"));
}

TEST(Space, ScreensOnSmallProblemsThatNeedNoOtherKernels) {
  for (const autogemm::DeviceTraits& device : test::AllDevices()) {
    const Space space(device, kScratch);
    for (const autogemm::Shape& shape : {autogemm::Shape{2048, 2048, 2048}, {2047, 2049, 2051}}) {
      const database::EntryKey key{.shape = shape};
      const autogemm::Problem problem = space.ProblemOf(key);
      const Variant variant = autogemm::RankedSeeds(device, problem).at(0);
      const std::vector<database::EntryKey> smaller = space.SmallerProblems(key, variant);
      ASSERT_FALSE(smaller.empty()) << test::Describe(device, problem, variant);
      EXPECT_LT(FlopCount(space.ProblemOf(smaller[0])), FlopCount(problem) / 10);
      for (const database::EntryKey& small : smaller) {
        EXPECT_TRUE(space.SharesKernels(problem, space.ProblemOf(small), variant));
      }
    }
  }
}

}  // namespace
}  // namespace clgemm::tuner
