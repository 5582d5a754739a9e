// What a run prints and reports, and the advice on drivers.
#include <gtest/gtest.h>

#include "library/platform/files.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/summary.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::tuner {
namespace {

using test::Mentions;

Summary TwoShapes() {
  const autogemm::Variant variant = autogemm::ParseVariant("tiled");
  Summary summary{.device = {}, .database = "tuning.json", .budget = 60};
  summary.device.name = "<script>\"GPU\" & 'co'\x1B[2J\xFF";
  summary.result.findings = {
      {{.key = {.shape = {1000, 1000, 500}}, .weight = 0.5}, variant, 0.001, 0.002, 0.004},
      {{.key = {.shape = {8, 8, 8}}, .weight = 0.5}}};
  summary.result.failures = {{{Task::kBuild, {.shape = {8, 8, 8}}, variant},
                              {.status = Status::kRefused, .detail = "#include <x>\nfailed"}}};
  summary.result.course = {{}, {.seconds = 59, .counts = {3, 40, 1}, .speedup = 2}};
  summary.result.broken_families = {"mma for half"};
  return summary;
}

TEST(Output, TheClosingTableHasBeforeAndAfter) {
  const std::string text = SummaryText(TwoShapes());
  EXPECT_TRUE(
      Mentions(text, "float fp32 NN 1000x1000x500           500.0   1000     2.00  tiled\n"));
  // One shape of the two is twice as fast.
  EXPECT_TRUE(text.ends_with("\nTuning made 2 shapes 41.4% faster on average.\n")) << text;
  EXPECT_TRUE(Mentions(text, "could not run the family mma for half"));
  EXPECT_TRUE(Mentions(text, "1 shape got no verified winner"));
  EXPECT_TRUE(Mentions(text, "refused: #include <x> failed"));
}

TEST(Output, TheReportStandsAloneAndKeepsTextAsText) {
  const std::string html = HtmlReport(TwoShapes());
  EXPECT_TRUE(Mentions(html, "&#60;script&#62;&#34;GPU&#34; &#38; &#39;co&#39;"));
  EXPECT_TRUE(Mentions(html, "aria-label='Speed by shape'"));
  EXPECT_TRUE(Mentions(html, "<polyline"));
  for (const char* part : {"<script", "<x>", "http", "src=", "nan", "inf"}) {
    EXPECT_FALSE(Mentions(html, part)) << part;
  }
}

TEST(Output, JsonHasNullForWhatWasNotMeasured) {
  const std::string json = SummaryJson(TwoShapes());
  EXPECT_TRUE(Mentions(json, R"("seconds_before": 0.002)"));
  EXPECT_TRUE(Mentions(json, R"("variant": null)"));
  EXPECT_TRUE(Mentions(json, R"(\"GPU\" & 'co'\u001b)"));
}

TEST(Output, TheBarShowsTheTimeLeft) {
  EXPECT_EQ(ProgressBar({.seconds = 30, .counts = {12, 345}, .speedup = 1.25}, 120),
            "[#####...............] 1:30 left  searching  12 built  345 timed  1.25x");
  EXPECT_TRUE(Mentions(ProgressBar({"verifying", 125}, 120), "#] 0:00 left  verifying"));
}

TEST(Arguments, DurationsTakeUnits) {
  EXPECT_EQ(ParseDuration("--budget", "90"), 90);
  EXPECT_EQ(ParseDuration("--budget", "1.5M"), 90);
  EXPECT_EQ(ParseDuration("--budget", "2 min"), 120);
  EXPECT_EQ(ParseDuration("--budget", "1h"), 3600);
  for (const char* text : {"0", "-5", "m", "nan", "inf", "1,5m", "5ms", "1e99"}) {
    EXPECT_TRUE(
        Mentions(test::MessageOf([&] { ParseDuration("--budget", text); }), "--budget takes"));
  }
}

TEST(Arguments, AllKeepsTheTypesThatWereNamedBeforeIt) {
  Arguments arguments;
  arguments.types = {"e4m3", "half", "all"};
  const std::vector<autogemm::InputTypes> types = TypesOf(arguments);
  EXPECT_EQ(types.size(), 1 + autogemm::kInputTypes.size());
  EXPECT_EQ(types.front(), DataType::kFloat8E4M3);
}

class DriverAdviceTest : public testing::Test {
 protected:
  void Install(const std::string& path, const std::string& contents = "") const {
    platform::CreateFolders(platform::ParentFolder(root_.Path() + path));
    platform::WriteFileAtomically(root_.Path() + path, contents);
  }

  std::string Advice(const std::vector<opencl::Device>& devices = {}) const {
    return ToText(Json(DriverAdvice(devices, root_.Path())));
  }

  test::ScopedEnv vendors_{"OCL_ICD_VENDORS", std::nullopt};
  test::ScopedFolder root_;
};

TEST_F(DriverAdviceTest, NamesAPackageWhereThereIsNoDriver) {
  EXPECT_TRUE(Mentions(Advice(), "pocl-opencl-icd"));
  EXPECT_EQ(Advice({{}}), "");
}

TEST_F(DriverAdviceTest, GivesTheCommandThatRegistersADriver) {
  Install("/usr/lib64/libnvidia-opencl.so.1");
  EXPECT_TRUE(Mentions(Advice({{}}),
                       "echo /usr/lib64/libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd"));
  opencl::Device gpu;
  gpu.traits.platform = "NVIDIA CUDA";
  EXPECT_EQ(Advice({gpu}), "");
}

TEST_F(DriverAdviceTest, FindsARegistrationWithoutItsLibrary) {
  Install("/etc/OpenCL/vendors/gone.icd", "libclgemm-gone.so\r\n");
  EXPECT_TRUE(
      Mentions(Advice({{}}), "gone.icd names \"libclgemm-gone.so\", which cannot be loaded"));
}

TEST_F(DriverAdviceTest, PointsAtAVariableThatHidesDrivers) {
  const test::ScopedEnv vendors("OCL_ICD_VENDORS", "/elsewhere");
  EXPECT_TRUE(Mentions(Advice(), "OCL_ICD_VENDORS is set to /elsewhere"));
}

}  // namespace
}  // namespace clgemm::tuner
