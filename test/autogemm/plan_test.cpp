// What the runtime relies on in every plan, over seeded random devices, problems and variants.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "autogemm/families/planning.hpp"
#include "autogemm/parts/call.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

using Property = std::function<void(const DeviceTraits&, Problem, const Variant&)>;

void ForSamples(const Property& property) {
  test::Sampler sampler(3);
  for (const DeviceTraits& device : test::AllDevices()) {
    for (int i = 0; i < 120 && !testing::Test::HasFailure(); ++i) {
      const Problem plain = i < 100 ? sampler.Problem(device) : sampler.MixedProblem();
      const Problem problem = i % 4 == 0 ? sampler.Extended(plain) : plain;
      for (const Family* family : Families()) {
        const std::optional<Variant> variant = sampler.Variant(*family, device, problem);
        if (!variant) continue;
        SCOPED_TRACE(test::Describe(device, problem, *variant));
        property(device, problem, *variant);
      }
    }
  }
}

bool Takes(const Launch& launch, Slot slot) {
  return std::ranges::count(launch.arguments, Argument::Buffer(slot)) > 0;
}

std::vector<KernelSpec> KernelsOf(const Plan& plan) {
  std::vector<KernelSpec> kernels;
  for (const Launch& launch : plan.launches) kernels.push_back(launch.kernel);
  return kernels;
}

TEST(Plans, FitTheDeviceAndWriteCLast) {
  ForSamples([](const DeviceTraits& device, const Problem& problem, const Variant& variant) {
    const Plan plan = variant.MakePlan(device, problem);
    const std::size_t decodings = variant.family->NeedsDecoding(device, problem) ? 2 : 0;
    ASSERT_LE(plan.launches.size(), decodings + (variant.family->Name() == "emulated" ? 6 : 3));
    for (const Launch& launch : plan.launches) {
      EXPECT_EQ(Takes(launch, Slot::kC), &launch == &plan.launches.back());
      EXPECT_GT(launch.work_items, 0);
      EXPECT_LE(launch.group_size, device.max_work_group_size);
      EXPECT_EQ(launch.work_items % std::max(launch.group_size, 1), 0);
    }
    const double seconds = variant.EstimateSeconds(device, problem);
    EXPECT_TRUE(std::isfinite(seconds) && seconds > 0) << seconds;
  });
}

TEST(Plans, PassTheExtensionToExtendedKernelsAlone) {
  const auto check = [](const Plan& plan) {
    for (const Launch& launch : plan.launches) {
      EXPECT_EQ(Takes(launch, Slot::kAddend),
                std::ranges::count(launch.kernel.constants, Constant{"EXTENDED", 1}) > 0);
    }
  };
  ForSamples([&](const DeviceTraits& device, const Problem& problem, const Variant& variant) {
    check(variant.MakePlan(device, problem));
  });
  // The slices of a split k are floats, which must not make a bias seem wider or narrower than C.
  for (const DeviceTraits& device : test::AllDevices()) {
    for (const DataType bias_type : {DataType::kHalf, DataType::kFloat}) {
      Problem problem = test::Dense(DataType::kHalf, "TN", {37, 19, 1 << 20});
      problem.epilogue.bias = Bias::kPerRow;
      problem.bias.type = bias_type;
      const Plan plan = GeneralVariant(device, problem)->MakePlan(device, problem);
      EXPECT_EQ(plan.launches.size(), 2U);
      check(plan);
    }
  }
}

TEST(Plans, KeepToTheScratchLimit) {
  int cut_into_blocks = 0;
  ForSamples([&](const DeviceTraits& device, Problem problem, const Variant& variant) {
    for (const std::int64_t limit : {0, 1 << 22}) {
      problem.scratch_limit = limit;
      const std::vector<Plan> plans = PlanInBlocks(device, problem, variant);
      for (const Plan& plan : plans) ASSERT_LE(plan.scratch_bytes, limit);
      cut_into_blocks += plans.size() > 1 ? 1 : 0;
    }
  });
  EXPECT_GT(cut_into_blocks, 0);
}

TEST(Plans, AnInputThatMustBeTurnedIsCutToFit) {
  Problem problem = test::Dense(DataType::kInt8, "NN", {256, 256, 128});
  problem.scratch_limit = 10000;
  const std::vector<Plan> plans = PlanInBlocks(test::NvidiaGpu(90), problem, ParseVariant("mma"));
  EXPECT_GE(plans.size(), 4U);
}

TEST(Plans, SliceOnlyTheTilesOfTheLastWave) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const Variant variant = ParseVariant("tiled tile_m=64 tile_n=64 split_k=1 merge=2");
  const auto groups = [&](std::int64_t tiles) {
    const Problem problem = test::Dense(DataType::kFloat, "NN", {64 * tiles, 64, 16384});
    const Plan plan = variant.MakePlan(device, problem);
    EXPECT_EQ(plan.launches.size(), 1U);
    return plan.launches[0].work_items / plan.launches[0].group_size;
  };
  EXPECT_EQ(groups(264), 264);
  EXPECT_EQ(groups(264 + 33), 264 + 4 * 33);
  EXPECT_EQ(groups(264 + 131), 264 + 131);
  // One work-group would have to add up all 132 slices.
  EXPECT_LE(groups(264 + 1), 264 + 32);
}

TEST(Plans, HaveTheTierOfTheirKernels) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const Problem problem = test::Dense(DataType::kHalf, "NN", {64, 64, 4096});
  const auto tier = [&](const char* variant, const DeviceTraits& traits) {
    return TierOf(ParseVariant(variant).MakePlan(traits, problem));
  };
  EXPECT_EQ(tier("reference", device), Tier::kReference);
  EXPECT_EQ(tier("tiled", device), Tier::kPortable);
  EXPECT_EQ(tier("hopper", device), Tier::kEditedBinary);
  EXPECT_EQ(tier("tiled split_k=1 merge=1", device), Tier::kVendorInstructions);
  for (const char* variant : {"skinny", "tiled split_k=1"}) {
    EXPECT_EQ(tier(variant, device), Tier::kVendorInstructions);
    EXPECT_EQ(tier(variant, WithoutVendorInstructions(device)), Tier::kPortable);
  }
}

TEST(Plans, ArePortableWithoutVendorInstructions) {
  ForSamples([](const DeviceTraits& device, const Problem& problem, const Variant& variant) {
    const DeviceTraits plain = WithoutVendorInstructions(device);
    if (variant.Refuses(plain, problem)) return;
    EXPECT_LE(TierOf(variant.MakePlan(plain, problem)), Tier::kPortable);
  });
}

TEST(Plans, CannotDropASeventeenthNumber) {
  const Problem problem = test::Dense(DataType::kFloat, "NN", {1, 1, 1});
  EXPECT_EQ(PackedArguments(problem, {1, 2, 3}).back().value, 3);
  EXPECT_THROW(PackedArguments(problem, {1, 2, 3, 4}), std::length_error);
}

TEST(Proofs, RunTheKernelsOfTheProblemThatTheyStandFor) {
  ForSamples([](const DeviceTraits& device, const Problem& problem, const Variant& variant) {
    if (variant.family->AsGeneral() != nullptr) return;
    const Problem proof = ProofProblem(problem, variant);
    ASSERT_EQ(variant.Refuses(device, proof), std::nullopt);
    EXPECT_TRUE(KernelsOf(variant.MakePlan(device, proof)) ==
                KernelsOf(variant.MakePlan(device, problem)));
  });
}

TEST(Plans, UseWideOffsetsOnlyForEnormousLeadingDimensions) {
  Problem problem = test::Dense(DataType::kFloat, "NN", {64, 64, 64});
  const auto wide = [&] {
    const Plan plan = ParseVariant("tiled").MakePlan(test::AmdGpu(), problem);
    return plan.launches[0].kernel.Get("WIDE_OFFSETS");
  };
  EXPECT_EQ(wide(), 0);
  problem.b.ld = std::int64_t{1} << 27;
  EXPECT_EQ(wide(), 1);
}

}  // namespace
}  // namespace clgemm::autogemm
