// Recognising GPUs, and what their profiles make of a problem.
#include <gtest/gtest.h>

#include "autogemm/families/planning.hpp"
#include "autogemm/hardware/gpu_profile.hpp"
#include "autogemm/hardware/recognition.hpp"
#include "test/autogemm/gpus.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

using test::TraitsOf;

std::string ArchitectureOf(const char* name) {
  DeviceTraits device;
  device.name = name;
  RecogniseGpu({}, device);
  return device.architecture;
}

Variant BestSeed(const DeviceTraits& device, const Problem& problem) {
  return RankedSeeds(device, problem).front();
}

TEST(Recognition, KnowsTheNamesOfMakersDriversAndOfMesa) {
  EXPECT_EQ(ArchitectureOf("gfx90a:sramecc+:xnack-"), "gfx90a");
  EXPECT_EQ(ArchitectureOf("Radeon (navi23, LLVM 15.0.6, DRM 3.49, 6.1.0-17)"), "gfx1032");
  EXPECT_EQ(ArchitectureOf("AMD Radeon RX 6800 (SIENNA_CICHLID, DRM 3.40.0, LLVM 11.0.1)"),
            "gfx1030");
  EXPECT_EQ(ArchitectureOf("AMD Radeon RX 9070 (radeonsi, gfx1201, ACO, DRM 3.61)"), "gfx1201");
  EXPECT_EQ(ArchitectureOf("Mesa Intel(R) Xe Graphics (TGL GT2)"), "xe-lp");
  EXPECT_EQ(ArchitectureOf("Mesa Intel(R) Arc(tm) A770 Graphics (DG2)"), "xe-hpg");
  EXPECT_EQ(ArchitectureOf("Mesa Intel(R) Arc(tm) B580 Graphics (BMG G21)"), "xe2");
  EXPECT_EQ(ArchitectureOf("Mali-G57 (Panfrost)"), "mali-g57");
  EXPECT_EQ(ArchitectureOf("FD740"), "adreno-740");
  EXPECT_EQ(ArchitectureOf("Apple M1 (G13G B1)"), "apple-m1");
  EXPECT_EQ(ArchitectureOf("PowerVR B-Series"), "");
  EXPECT_EQ(TraitsOf("adreno").chip, "740");
  EXPECT_EQ(TraitsOf("xe2").architecture, "xe2");
}

TEST(Recognition, CountsComputeUnitsAsTheProfilesDo) {
  EXPECT_EQ(TraitsOf("xe_hpg").compute_units, 32);
  EXPECT_EQ(TraitsOf("xe2").compute_units, 20);
  EXPECT_EQ(TraitsOf("mesa_navi23").compute_units, 14);
  EXPECT_EQ(TraitsOf("gfx1030").compute_units, 36);
}

TEST(Recognition, BelievesThatLocalMemoryIsGlobalOnlyWhereItMayBe) {
  EXPECT_FALSE(TraitsOf("mesa_navi23").local_memory_is_global);
  EXPECT_TRUE(TraitsOf("mali").local_memory_is_global);
}

TEST(Profiles, LargeProductsGetTheMatrixUnitsWhereThereAreSome) {
  const auto family = [](const char* gpu, DataType type) {
    return BestSeed(TraitsOf(gpu), test::Dense(type, "NT", {4096, 4096, 4096})).family->Name();
  };
  for (const char* gpu : {"gfx908", "gfx90a", "gfx942", "gfx1100", "gfx1201", "xe_hpg", "xe2"}) {
    EXPECT_EQ(family(gpu, DataType::kHalf), "matrix") << gpu;
    EXPECT_EQ(family(gpu, DataType::kInt8), "matrix") << gpu;
  }
  for (const char* gpu : {"sm_61", "gfx906", "gfx1030", "xe_lp"}) {
    EXPECT_EQ(family(gpu, DataType::kInt8), "matrix") << gpu;
    EXPECT_EQ(family(gpu, DataType::kHalf), "tiled") << gpu;
  }
  EXPECT_EQ(family("gfx90a", DataType::kDouble), "matrix");
  EXPECT_EQ(family("sm_75", DataType::kHalf), "mma");
  EXPECT_EQ(family("mesa_navi23", DataType::kInt8), "tiled");
  EXPECT_EQ(family("mali", DataType::kFloat), "direct");
  EXPECT_EQ(family("adreno", DataType::kHalf), "direct");
}

TEST(Profiles, NoLargeProductIsLeftToTheFamilyForThinOnes) {
  for (const test::Gpu& gpu : test::kGpus) {
    const DeviceTraits device = TraitsOf(gpu.id);
    for (const DataType type : {DataType::kFloat, DataType::kDouble, DataType::kComplexFloat,
                                DataType::kComplexDouble, DataType::kHalf, DataType::kInt8}) {
      if (NeedsFp64(type) && !device.has_fp64) continue;
      const Problem problem = test::Dense(type, "TN", {4096, 4096, 4096});
      EXPECT_NE(BestSeed(device, problem).family->Name(), "skinny")
          << gpu.id << ' ' << NameOf(type);
    }
  }
}

TEST(Profiles, BoundTheSpaceByTheDevicesRegisters) {
  const Problem problem = test::Dense(DataType::kFloat, "NT", {512, 512, 512});
  const Variant large = ParseVariant("tiled tile_m=128 tile_n=128 tile_k=8 thread_m=8 thread_n=8");
  EXPECT_FALSE(large.Refuses(TraitsOf("gfx1100"), problem));
  EXPECT_EQ(large.Refuses(TraitsOf("mali"), problem), "it would spill registers");
}

TEST(Profiles, OnlyTheH100sSeedsPassTheReportedLocalMemory) {
  const Problem problem = test::Dense(DataType::kHalf, "TN", {4096, 4096, 4096});
  const Variant large =
      ParseVariant("mma tile_m=128 tile_n=128 tile_k_bytes=64 warp_m=64 warp_n=64 stages=4");
  EXPECT_FALSE(large.Refuses(TraitsOf("sm_89"), problem));
  const Variant chosen = BestSeed(TraitsOf("sm_89"), problem);
  const Shape tile = chosen.family->Footprint(problem, chosen.config);
  EXPECT_EQ(tile.m * tile.n, 128 * 64);
}

TEST(Launches, EndLongBeforeTheWatchdogBites) {
  const DeviceTraits device = TraitsOf("xe_lp");
  const Problem huge = test::Dense(DataType::kFloat, "NN", {16384, 16384, 16384});
  const Variant variant = BestSeed(device, huge);
  std::vector<Problem> blocks;
  EXPECT_GE(PlanInBlocks(device, huge, variant, &blocks).size(), 16U);
  double flops = 0;
  for (const Problem& block : blocks) {
    EXPECT_LT(variant.EstimateSeconds(device, block), 0.3);
    flops += FlopCount(block);
  }
  EXPECT_EQ(flops, FlopCount(huge));
  const Problem small = test::Dense(DataType::kFloat, "NN", {512, 512, 512});
  EXPECT_EQ(PlanInBlocks(device, small, variant).size(), 1U);
  EXPECT_EQ(PlanInBlocks(device, small, ReferenceVariant()).size(), 1U);
  EXPECT_GT(PlanInBlocks(device, huge, ReferenceVariant()).size(), blocks.size());
  EXPECT_EQ(PlanInBlocks(TraitsOf("gfx90a"), huge, variant).size(), 1U);
}

TEST(Launches, KeepToRocmsGlobalSize) {
  Problem problem = test::Dense(DataType::kFloat, "NN", {2, 2, 2, 1 << 25});
  problem.scratch_limit = 0;
  const std::vector<Plan> plans = PlanInBlocks(TraitsOf("gfx90a"), problem, ParseVariant("tiled"));
  ASSERT_EQ(plans.size(), 4U);
  EXPECT_EQ(plans[0].launches[0].work_items, std::int64_t{1} << 31);
}

}  // namespace
}  // namespace clgemm::autogemm
