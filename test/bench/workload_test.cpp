// From the names on a command line to products.
#include "bench/workload.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "library/platform/files.hpp"
#include "test/support/scoped.hpp"

namespace clgemm::bench {
namespace {

using Texts = std::vector<std::string>;

Texts Names(const Selection& selection) {
  Texts names;
  for (const Workload& workload : MakeWorkloads(selection)) names.push_back(workload.Name());
  return names;
}

TEST(Workloads, TheDefaultSetSuitsTheDevice) {
  const std::vector<Workload> gpu = MakeWorkloads({.on_gpu = true});
  EXPECT_EQ(gpu.size(), 20U);
  EXPECT_EQ(std::ranges::count(gpu, "large", &Workload::section), 5);
  EXPECT_EQ(Names({}).front(), "cpu/float/1024x1024x1024 NN");
}

TEST(Workloads, ModesApplyOnlyToFloat) {
  EXPECT_EQ(Names({.sources = {"5x6x7 NT"},
                   .types = {ParseTypePair("float"), ParseTypePair("half:float")},
                   .modes = {MathMode::kSplit, MathMode::kTf32}}),
            (Texts{"shapes/float split/5x6x7 NT", "shapes/float tf32/5x6x7 NT",
                   "shapes/half:float/5x6x7 NT"}));
}

TEST(Workloads, ModesApplyToFloatRowsThatNameNone) {
  EXPECT_EQ(Names({.sources = {"1x1x1 float", "2x2x2 half", "3x3x3 float fp32", "4x4x4 tf32"},
                   .modes = {MathMode::kSplit, MathMode::kTf32}}),
            (Texts{"shapes/float split/1x1x1 NN", "shapes/half/2x2x2 NN", "shapes/float/3x3x3 NN",
                   "shapes/float tf32/1x1x1 NN", "shapes/float tf32/4x4x4 NN"}));
}

TEST(Workloads, RefusesAModeThatAppliesToNothing) {
  EXPECT_THROW(MakeWorkloads({{"5x6x7"}, {ParseTypePair("half")}, {MathMode::kTf32}}),
               std::invalid_argument);
}

TEST(Workloads, BatchesCountEveryItem) {
  const Workload attention = MakeWorkloads({.sources = {"batched"}}).back();
  EXPECT_EQ(attention.ShapeText(), "96*512x512x64 TN");
  EXPECT_EQ(attention.Flops(), 2.0 * 96 * 512 * 512 * 64);
  EXPECT_EQ(MakeWorkloads({{"2x3x4"}, {ParseTypePair("complex-float")}}).at(0).Flops(), 8 * 24);
}

TEST(Workloads, FusedLayersSuitTheirType) {
  EXPECT_EQ(Names({{"fused"}}).back(), "fused/float/4096x32x4096 TN addend+bias");
  const auto count = [](const char* type, const char* shape) {
    return std::ranges::count(Names({{"fused"}, {ParseTypePair(type)}}),
                              std::string("fused/") + type + "/" + shape);
  };
  EXPECT_EQ(count("half", "3072x4096x768 TN bias+gelutanh"), 1);
  EXPECT_EQ(count("int8", "3072x4096x768 TN bias+gelutanh"), 0);
  EXPECT_EQ(count("int8", "4096x4096x1024 NN bias+relu"), 1);
  EXPECT_EQ(MakeWorkloads({{"accumulate"}}).front().product.call.beta, 1.0);
  EXPECT_EQ(count("complex-float", "2304x4096x768 TN bias"), 0);
}

TEST(Workloads, ExpertsShareAllTokensUnevenly) {
  const std::vector<Workload> workloads = MakeWorkloads({{"experts"}});
  const Workload& counted = workloads.at(2);
  EXPECT_EQ(counted.ShapeText(), "64 counted in 32768x2048x2048 NT");
  EXPECT_EQ(counted.Flops(), 2.0 * 32768 * 2048 * 2048);
  const std::vector<std::int32_t>& counts = counted.product.row_counts;
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0), 32768);
  EXPECT_GT(std::ranges::max(counts), 8 * std::ranges::min(counts));
  EXPECT_TRUE(
      std::ranges::equal(workloads.back().product.groups, counts, {},
                         [](const Group& group) { return static_cast<std::int32_t>(group.m); }));
}

TEST(Workloads, AccuracyCoversEveryModeAndKindOfData) {
  const Texts names = Names({.sources = {"accuracy"}, .on_gpu = true});
  ASSERT_EQ(names.size(), 12U);
  EXPECT_EQ(names[5], "accuracy/float split/4096x4096x4096 NN wide-exponent");
}

TEST(Workloads, RandomShapesAreHalfOddAndHalfMultiplesOfEight) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const bool on_gpu = seed % 2 == 0;
    const auto workloads = MakeWorkloads({.sources = {"random"}, .seed = seed, .on_gpu = on_gpu});
    ASSERT_EQ(workloads.size(), 30U);
    ASSERT_EQ(std::ranges::count(workloads, "odd", &Workload::section), 15);
    for (const Workload& workload : workloads) {
      const Call& call = workload.product.call;
      for (const std::size_t extent : {call.m, call.n, call.k}) {
        ASSERT_TRUE(extent >= 16 && extent <= (on_gpu ? 8192U : 2048U)) << extent;
        ASSERT_TRUE(workload.section == "odd" ? extent % 2 == 1 : extent % 8 == 0) << extent;
      }
    }
  }
  EXPECT_EQ(Names({.sources = {"random"}, .seed = 5}), Names({.sources = {"random"}, .seed = 5}));
  EXPECT_NE(Names({.sources = {"random"}, .seed = 5}), Names({.sources = {"random"}, .seed = 6}));
}

TEST(Workloads, AFileMayGiveTypes) {
  const test::ScopedFolder folder;
  const std::string path = folder.Path("mine.txt");
  platform::WriteFileAtomically(path, "8 9 10 TN double\n1 2 3\n");
  EXPECT_EQ(Names({{path}, {ParseTypePair("half")}}),
            (Texts{path + "/double/8x9x10 TN", path + "/half/1x2x3 NN"}));
}

TEST(Workloads, RefusesWhatItCannotRead) {
  EXPECT_THROW(MakeWorkloads({{"gpus"}}), std::invalid_argument);
  EXPECT_THROW(MakeWorkloads({{"12x13"}}), std::invalid_argument);
  EXPECT_THROW(ParseTypePair("double:float"), std::invalid_argument);
  EXPECT_THROW(ParseTypePair("int32"), std::invalid_argument);
}

TEST(Programs, HaveTheirCallsAndLeaveOutTypesThatTheDeviceLacks) {
  std::map<std::string, std::size_t> calls;
  for (const Workload& each : MakeWorkloads({.sources = {"programs"}, .on_gpu = true})) {
    if (each.section == kSteadyState)
      calls[each.TypeText() + " " + each.program] = each.calls->size();
  }
  const std::map<std::string, std::size_t> expected = {{"half transformer", 1200},
                                                       {"half decoding", 3072},
                                                       {"float transformer", 1200},
                                                       {"float training", 62},
                                                       {"double lu", 59}};
  EXPECT_EQ(calls, expected);
  EXPECT_EQ(Names({.sources = {"programs"}, .has_fp64 = false}).back(),
            "programs/float/training filled caches");
}

TEST(Programs, ARecordIsPlayedByTypeWithItsRowsInTurn) {
  const test::ScopedFolder folder;
  const std::string path = folder.Path("record.txt");
  platform::WriteFileAtomically(
      path,
      "m n k type count\n1 1 1 float 3\n2 2 2 float 1\n3 3 3 half 9000000000\n4 4 4 half 1\n");
  const std::vector<Workload> workloads = MakeWorkloads({.played_files = {path}});
  ASSERT_EQ(workloads.size(), 6U);
  std::vector<std::size_t> order;
  for (const testbed::Product& each : *workloads.front().calls) order.push_back(each.call.m);
  EXPECT_EQ(order, (std::vector<std::size_t>{1, 2, 1, 1}));
  EXPECT_EQ(workloads.back().calls->size(), kMostRecordedCalls);
  EXPECT_EQ(workloads.back().calls->at(1).call.m, 4U);
}

}  // namespace
}  // namespace clgemm::bench
