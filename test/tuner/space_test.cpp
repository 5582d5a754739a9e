// Which variants do the same, and the problems on which new kernels are screened.
#include "library/tuner/search/space.hpp"

#include <gtest/gtest.h>

#include "test/autogemm/samples.hpp"

namespace clgemm::tuner {
namespace {

using autogemm::ParseVariant;
using autogemm::Variant;

constexpr std::int64_t kScratch = std::int64_t{1} << 30;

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
      const std::vector<database::EntryKey> smaller = space.SmallerProblems(key, {}, variant);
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
