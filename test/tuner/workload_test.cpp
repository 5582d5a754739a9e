// From lists and the built-in shapes to weighted targets.
#include "library/tuner/workload/workload.hpp"

#include <gtest/gtest.h>

#include <set>

#include "test/autogemm/samples.hpp"
#include "test/support/text.hpp"
#include "test/tuner/simulation.hpp"

namespace clgemm::tuner {
namespace {

Workload WorkloadOf(const WorkloadRequest& request, double budget = 60,
                    const autogemm::DeviceTraits& device = test::NvidiaGpu(90),
                    const database::Tunings& tunings = {}) {
  return MakeWorkload({test::WithMemory(device), std::int64_t{1} << 30}, tunings, request, budget);
}

std::set<std::string> KeysOf(const Workload& workload) {
  std::set<std::string> keys;
  for (const Target& target : workload.targets) keys.insert(ToString(target.key));
  return keys;
}

TEST(Workload, RepeatedRowsAddUpAndWeighByTheirTime) {
  const Workload workload = WorkloadOf(
      {.listed = ParseShapeList(
           "512 512 512 TN count=10\n512 512 512 CN count=20\n512 512 512 TN double count=1\n"
           "4096 4096 4096 NN count=30\n")});
  ASSERT_EQ(workload.targets.size(), 3U);
  EXPECT_EQ(ToString(workload.targets[0].key), "float fp32 NN 4096x4096x4096");
  EXPECT_EQ(ToString(workload.targets[1].key), "float fp32 TN 512x512x512");
  EXPECT_GT(workload.targets[0].weight, 0.9);
  EXPECT_GT(workload.targets[2].weight, 0);
}

TEST(Workload, RowsWithoutCountsWeighAlike) {
  for (const Target& target :
       WorkloadOf({.listed = ParseShapeList("8 8 8\n4096 4096 4096")}).targets) {
    EXPECT_DOUBLE_EQ(target.weight, 0.5);
  }
}

TEST(Workload, TypesApplyToRowsThatNameNoneAndFilterTheRest) {
  const Workload workload = WorkloadOf({.listed = ParseShapeList("8 8 8\n9 9 9 double\n7 7 7 half"),
                                        .types = {DataType::kFloat, DataType::kHalf},
                                        .modes = {MathMode::kSplit}});
  EXPECT_EQ(KeysOf(workload),
            (std::set<std::string>{"float split NN 8x8x8", "half NN 8x8x8", "half NN 7x7x7"}));
}

TEST(Workload, SaysWhatTheDeviceCannotTake) {
  const Workload workload = WorkloadOf(
      {.listed = ParseShapeList("8 8 8\n8 8 8 double\n90000000 90000000 8\n9 9 9 lda=8")}, 60,
      test::SmallGpu());
  EXPECT_EQ(workload.targets.size(), 1U);
  ASSERT_EQ(workload.notes.size(), 3U);
  EXPECT_TRUE(test::Mentions(workload.notes[0], "lda is 8, but must be at least 9"));
  EXPECT_TRUE(test::Mentions(workload.notes[1], "do not fit"));
  EXPECT_TRUE(test::Mentions(workload.notes[2], "no FP64"));
}

TEST(Workload, KeepsEveryCallForTheCacheAndTunesTheHeaviest) {
  std::string list = "8 8 1 alpha=0\n";
  for (int m = 1; m <= 3000; ++m) list += std::to_string(m) + " 8 8\n";
  const Workload workload = WorkloadOf({.listed = ParseShapeList(list)}, 60, test::Cpu(16));
  EXPECT_EQ(workload.calls.size(), 3001U);
  EXPECT_EQ(workload.targets.size(), kMaxListedTargets);
  const std::string note = "Only the 1000 shapes that take the most time are tuned";
  EXPECT_EQ(std::ranges::count(workload.notes, note), 1);

  list.resize(list.find("\n1001 "));
  const Workload whole =
      WorkloadOf({.listed = ParseShapeList(list.substr(list.find('\n')))}, 60, test::Cpu(16));
  EXPECT_EQ(whole.targets.size(), kMaxListedTargets);
  EXPECT_EQ(std::ranges::count(whole.notes, note), 0);
}

TEST(Workload, APairOfTypesNamesARowMajorRowsInputsAsWritten) {
  const auto keys = [](const char* list) {
    return KeysOf(WorkloadOf(
        {.listed = ParseShapeList(list), .types = {*ParseInputTypeNames("float+q4_k")}}));
  };
  EXPECT_EQ(keys("8 64 256 NT row-major"), keys("8 64 256 NT row-major float+q4_k"));
  EXPECT_EQ(keys("8 64 256 NT row-major").size(), 1U);
}

TEST(Workload, ListedShapesOutweighTheBuiltInOnes) {
  const Workload workload = WorkloadOf({.listed = ParseShapeList("64 64 64"), .builtin = true}, 5);
  EXPECT_EQ(KeysOf(workload).size(), workload.targets.size());
  EXPECT_GT(workload.targets.size(), 10U);
  EXPECT_TRUE(workload.targets[0].listed);
  EXPECT_GT(workload.targets[0].weight, 0.5);
}

TEST(Workload, AnyShapeHasABuiltInOneNearby) {
  const Workload workload = WorkloadOf({.builtin = true});
  testbed::Random random(1);
  for (int round = 0; round < 200; ++round) {
    const std::size_t granule = random.Pick<std::size_t>({1, 8});
    const auto extent = [&] {
      return static_cast<std::int64_t>(random.LogUniform(16, 8192) / granule * granule);
    };
    const auto transpose = [&] { return random.Pick({Transpose::kNo, Transpose::kYes}); };
    const database::EntryKey key{.transpose_a = transpose(),
                                 .transpose_b = transpose(),
                                 .shape = {extent(), extent(), extent()}};
    EXPECT_TRUE(std::ranges::any_of(workload.targets, [&](const Target& target) {
      return Distance(key, target.key) < 3.5;
    })) << ToString(key);
  }
}

TEST(Workload, ASmallBudgetOrASlowDeviceGetsFewerAndSmallerShapes) {
  const Workload brief = WorkloadOf({.builtin = true}, 10, test::Cpu(16));
  EXPECT_LT(brief.targets.size(), WorkloadOf({.builtin = true}, 120, test::Cpu(16)).targets.size());
  const Workload slow = WorkloadOf({.builtin = true}, 10, test::SmallGpu());
  EXPECT_GT(slow.targets.size(), 20U);
  for (const Target& target : slow.targets) {
    EXPECT_LT(FlopCount(database::ProblemOf(target.key)), 2e10);
  }
}

TEST(Workload, EntriesOfASimilarTypeAreSeeds) {
  const autogemm::Variant variant = autogemm::ParseVariant("tiled tile_m=96 tile_n=48");
  const database::Entry entry{{.type = DataType::kHalf, .shape = {512, 512, 512}}, variant, 1e-5};
  const database::Tunings tunings{.tables = {{"file", {.entries = {entry}}}}};
  const Workload workload =
      WorkloadOf({.listed = ParseShapeList("640 512 512 bfloat16\n640 512 512 double")}, 60,
                 test::NvidiaGpu(90), tunings);
  for (const Target& target : workload.targets) {
    EXPECT_EQ(std::ranges::count(target.hints, variant),
              target.key.type == DataType::kBFloat16 ? 1 : 0);
  }
}

}  // namespace
}  // namespace clgemm::tuner
