// Targets, the table and the JSON, from made-up times.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "bench/json.hpp"
#include "bench/table.hpp"
#include "bench/targets.hpp"

namespace clgemm::bench {
namespace {

/// clgemm and cuBLAS both take a millisecond for everything.
Report EvenReport(const std::string& set, const std::string& type,
                  MathMode mode = MathMode::kFp32) {
  Report report;
  for (const Workload& workload : MakeWorkloads({{set}, {ParseTypePair(type)}, {mode}, 1, true})) {
    report.results.push_back({workload,
                              1,
                              {{std::string(kClgemm), "tiled tile_m=8", {1e-3, 0, 9}, 1e-7},
                               {std::string(kCublas), "", {1e-3, 0, 9}, 2e-7}}});
  }
  return report;
}

Outcome OutcomeOf(const Report& report, const std::string& target) {
  const std::vector<Outcome> outcomes = JudgeTargets(report);
  const auto found = std::ranges::find(outcomes, target, &Outcome::target);
  if (found == outcomes.end()) throw std::out_of_range("there is no target " + target);
  return *found;
}

bool Has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

TEST(Targets, OneSlowShapeMovesMeansAndMinima) {
  Report report = EvenReport("gpu", "half");
  report.results[4].measurements[0].timing.seconds = 2e-3;  // The second of two large NN shapes.
  const Outcome large = OutcomeOf(report, "gpu, large, half: mean against cuBLAS");
  EXPECT_NEAR(large.value, std::pow(0.5, 1.0 / 5), 1e-12);
  EXPECT_EQ(large.shapes, 5U);
  EXPECT_FALSE(large.Met());
  EXPECT_NEAR(OutcomeOf(report, "gpu, large, half: worst transposes against cuBLAS").value,
              std::sqrt(0.5), 1e-12);
  EXPECT_NEAR(OutcomeOf(report, "gpu, half: worst shape against cuBLAS").value, 0.5, 1e-12);
  EXPECT_EQ(OutcomeOf(report, "gpu, 4095x4097x4099, half: mean against cuBLAS").shapes, 1U);
}

TEST(Targets, AFailedShapeMissesAndARefusedOneIsLeftOut) {
  Report report = EvenReport("gpu", "double");
  const std::string target = "gpu, double: mean against cuBLAS";
  report.results[7].measurements[1] = {.engine = std::string(kCublas), .fault = "not supported"};
  EXPECT_TRUE(OutcomeOf(report, target).Met());
  EXPECT_EQ(OutcomeOf(report, target).shapes, 19U);
  report.results[8].measurements[0] = {.engine = std::string(kClgemm), .fault = "broken"};
  EXPECT_FALSE(OutcomeOf(report, target).Met());

  const std::string text = FormatReport(report);
  for (const char* part : {"FAILED", "MISSED", "~1.00", "v1 tiled tile_m=8",
                           "clgemm has no time for 2048x2048x2048 NN: broken"}) {
    EXPECT_TRUE(Has(text, part)) << part << " in\n" << text;
  }
}

TEST(Targets, PartOfASetIsNotJudged) {
  Report report = EvenReport("gpu", "float");
  report.whole_sets = false;
  EXPECT_TRUE(JudgeTargets(report).empty());
}

TEST(Targets, SplitMustBeAsAccurateOnEveryKindOfData) {
  Report report = EvenReport("accuracy", "float", MathMode::kSplit);
  const std::string target = "accuracy, float split: error against cuBLAS";
  EXPECT_TRUE(OutcomeOf(report, target).Met());
  report.results[1].measurements[0].error = 2.1e-7;
  EXPECT_FALSE(OutcomeOf(report, target).Met());
}

TEST(Targets, Int8MustBeTwiceAsFastAsFloatOnACpuWithADotProduct) {
  Report report = EvenReport("cpu", "int8");
  Report floats = EvenReport("cpu", "float");
  for (Result& result : floats.results) result.measurements[0].timing.seconds = 3e-3;
  floats.results[2].measurements[0].timing.seconds = 1.5e-3;
  report.results.insert(report.results.end(), floats.results.begin(), floats.results.end());
  const std::string target = "cpu, large, int8: worst shape against clgemm's float";
  EXPECT_THROW(OutcomeOf(report, target), std::out_of_range);
  report.device.has_cpu_dot_product = true;
  EXPECT_NEAR(OutcomeOf(report, target).value, 1.5, 1e-12);
}

TEST(Targets, AGpuThatHidesItsMakerHasTargetsOfItsOwn) {
  Report report = EvenReport("gpu", "float");
  report.device.vendor = "NVIDIA Corporation";
  report.device.name = "A GPU";
  EXPECT_EQ(JudgeTargets(report).size(), 1U);
  EXPECT_TRUE(OutcomeOf(report, "gpu, float: mean against cuBLAS").Met());
}

TEST(Targets, QueuedCallsAreJudgedApartFromSingleOnes) {
  Report report = EvenReport("random-large", "half");
  report.results[3].measurements[1].queued_seconds = 0.8e-3;
  EXPECT_TRUE(OutcomeOf(report, "random-large, half: worst shape against cuBLAS").Met());
  EXPECT_NEAR(OutcomeOf(report, "random-large, half: worst shape, queued, against cuBLAS").value,
              0.8, 1e-12);
  EXPECT_TRUE(Has(FormatReport(report), "ratio  queued"));
  EXPECT_TRUE(Has(ToJson(report), "queued_seconds"));
}

TEST(Targets, EmulatedIsJudgedAgainstCublasAndAgainstTheDefaultMode) {
  const Report large = EvenReport("emulated", "complex-double");
  const Outcome gain =
      OutcomeOf(large, "emulated, large, complex-double emulated: mean against cuBLAS");
  EXPECT_EQ(std::pair(gain.shapes, gain.goal), std::pair(std::size_t{4}, 1.8));
  EXPECT_TRUE(Has(FormatReport(large), "2.00e-07"));

  Report both = EvenReport("gpu", "double", MathMode::kEmulated);
  both.results[6].measurements[0].timing.seconds = 1.04e-3;
  std::ranges::copy(EvenReport("gpu", "double").results, std::back_inserter(both.results));
  EXPECT_FALSE(
      OutcomeOf(both, "gpu, double emulated: worst shape against clgemm's default mode").Met());
}

TEST(Targets, Int8IsJudgedByTnAlone) {
  EXPECT_EQ(OutcomeOf(EvenReport("gpu", "int8"), "gpu, large TN, int8: mean against cuBLAS").shapes,
            1U);
}

TEST(Targets, RandomShapesAreJudgedApart) {
  Report report = EvenReport("random", "float");
  report.results[0].measurements[0].timing.seconds = 1;
  EXPECT_FALSE(OutcomeOf(report, "random, odd, float: mean against cuBLAS").Met());
  EXPECT_TRUE(OutcomeOf(report, "random, multiples of 8, float: mean against cuBLAS").Met());
}

TEST(Targets, AProgramIsJudgedOnItsStallsItsPeersAndItsSettling) {
  Report report = EvenReport("programs", "float");
  report.device.kind = autogemm::DeviceKind::kGpu;
  for (Result& result : report.results) {
    for (Measurement& measurement : result.measurements) measurement.stalls = Stalls{2, 0.5};
  }
  // By way of the line that a fresh process sends.
  Measurement& cold = report.results[1].measurements[0];
  cold = ParseMeasurement(ToJsonLine(
      {.timing = {3.1e-3, 0, 1}, .stalls = Stalls{3, 0.5}, .settling = Settling{60, 1.06}}));
  cold.engine = kClgemm;
  for (const char* what : {"against cuBLAS", "stalls", "at last over steady state"}) {
    EXPECT_FALSE(OutcomeOf(report, std::string("transformer empty caches, half: ") + what).Met());
  }
  EXPECT_TRUE(OutcomeOf(report, "decoding empty caches, half: stalls").Met());
  EXPECT_TRUE(OutcomeOf(report, "lu filled caches, double: against cuBLAS").Met());
  EXPECT_TRUE(Has(FormatReport(report), "transformer had NOT settled after 60.0s, at 1.06"));
}

TEST(Table, GivesRatesAndTimesWithTheirUnits) {
  // 2 * 4096^3 operations in a millisecond.
  EXPECT_TRUE(Has(FormatReport(EvenReport("4096x4096x4096", "float")), "1.00ms      137"));
  EXPECT_EQ(FormatSeconds(8.123e-6), "8.12us");
  EXPECT_EQ(FormatSeconds(12.34), "12.3s");
}

TEST(Json, KeepsAnyDeviceName) {
  Report report = EvenReport("launch", "float");
  report.device.name = "a \"card\"\xff";
  EXPECT_TRUE(Has(ToJson(report), "\"device\": \"a \\\"card\\\"\xef\xbf\xbd\""));
}

}  // namespace
}  // namespace clgemm::bench
