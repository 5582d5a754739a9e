// Where the emulated mode emulates, and how it plans that.
#include <gtest/gtest.h>

#include "autogemm/families/planning.hpp"
#include "library/select/selection.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

constexpr std::array kEmulatedTypes = {DataType::kFloat, DataType::kDouble, DataType::kComplexFloat,
                                       DataType::kComplexDouble};

Problem WithinTheUsualCap(DataType type, const Shape& shape) {
  Problem problem = test::Dense(type, "NT", shape, MathMode::kEmulated);
  problem.scratch_limit = std::int64_t{1} << 30;
  return problem;
}

Variant Chosen(const DeviceTraits& device, const Problem& problem) {
  return select::BestVariant(device, problem, database::Tunings{}).variant;
}

TEST(Emulation, TakesLargeProductsOnTensorCores) {
  for (const auto& [architecture, kernel] : {std::pair{90, "gemm_hopper"}, {89, "gemm_mma"}}) {
    const DeviceTraits device = test::NvidiaGpu(architecture);
    for (const DataType type : kEmulatedTypes) {
      if (architecture == 89 && !NeedsFp64(type)) continue;  // Its halves are too slow.
      const Problem problem = WithinTheUsualCap(type, {8192, 8192, 8192});
      const Variant variant = Chosen(device, problem);
      SCOPED_TRACE(test::Describe(device, problem, variant));
      ASSERT_EQ(variant.family->Name(), "emulated");
      const std::vector<Plan> plans = PlanInBlocks(device, problem, variant);
      ASSERT_FALSE(plans.empty());
      EXPECT_EQ(plans[0].launches.at(3).kernel.source->entry, kernel);
    }
  }
}

TEST(Emulation, LeavesTheRestToWhatTheDefaultModeRuns) {
  const auto expect_native = [](const DeviceTraits& device, const Problem& problem) {
    Problem native = problem;
    native.mode = MathMode::kFp32;
    const Variant variant = Chosen(device, problem);
    ASSERT_EQ(variant, Chosen(device, native)) << test::Describe(device, problem, variant);
    EXPECT_EQ(variant.MakePlan(device, problem).launches.back().kernel,
              variant.MakePlan(device, native).launches.back().kernel);
  };
  for (const DataType type : kEmulatedTypes) {
    for (const Shape& shape : {Shape{256, 256, 256}, Shape{8192, 8192, 64}, Shape{11008, 32, 4096},
                               Shape{128, 128, 131072}}) {
      expect_native(test::NvidiaGpu(90), WithinTheUsualCap(type, shape));
    }
    Problem large = WithinTheUsualCap(type, {4096, 4096, 4096});
    expect_native(test::Cpu(16), large);
    large.scratch_limit = 1 << 20;
    expect_native(test::NvidiaGpu(90), large);
  }
}

TEST(Emulation, CutsBOnceForEachColumnOfBlocks) {
  const Problem problem = WithinTheUsualCap(DataType::kDouble, {8192, 8192, 8192});
  std::vector<Problem> blocks;
  const std::vector<Plan> plans =
      PlanInBlocks(test::NvidiaGpu(90), problem, ParseVariant("emulated"), &blocks);
  ASSERT_GT(plans.size(), 2U);
  ASSERT_EQ(blocks[1].b, blocks[0].b);
  const auto items_cutting = [&](std::size_t block) { return plans[block].launches[2].work_items; };
  EXPECT_EQ(items_cutting(0) * blocks[0].shape.m,
            items_cutting(1) * (blocks[0].shape.m + blocks[0].shape.n));
}

}  // namespace
}  // namespace clgemm::autogemm
