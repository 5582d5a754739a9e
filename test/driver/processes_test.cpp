// What one process leaves for the next, how a process ends, and what it prints.
#include <dlfcn.h>

#include "library/cache/disk_cache.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/shapes/shape_list.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

using Child = std::unique_ptr<platform::ChildProcess>;
using Variables = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kRight = "C = 0 -1 22\n";

std::string RightAnd(const std::string& rest) { return kRight + rest; }

class Processes : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
#ifdef CLGEMM_STATIC
    GTEST_SKIP() << "the caller loads a shared library";
#endif
    Tune(DenseProduct(DataType::kFloat, 1, 3, 2), "reference");
  }

  // Starts caller.cpp on the library that this program has loaded.
  static Child Start(std::vector<std::string> steps = {}, Variables variables = {}) {
    Dl_info library{};
    dladdr(Version(), &library);
    const std::string folder = platform::ParentFolder(platform::ExecutablePath());
    steps.insert(steps.begin(),
                 {platform::JoinPath(folder, CLGEMM_CALLER_FILE), library.dli_fname});
    // What an unloaded library kept for the life of the process counts as a leak.
    variables.emplace_back("LSAN_OPTIONS", "detect_leaks=0");
    return std::make_unique<platform::ChildProcess>(
        steps, platform::ChildOptions{std::move(variables),
                                      platform::ChildOptions::Errors::kMergeWithOutput});
  }

  // All that it prints, on either stream.
  static std::string Finish(const Child& child) {
    constexpr std::chrono::minutes kPatience{5};
    std::string output;
    for (std::string line;
         child->ReadLine(line, kPatience) == platform::ChildProcess::ReadStatus::kLine;) {
      output += line + '\n';
    }
    EXPECT_EQ(child->Wait(kPatience), 0) << output;
    return output;
  }
};

TEST_F(Processes, ASecondProcessBuildsNothingAndSuccessIsSilent) {
  EXPECT_EQ(Finish(Start()), RightAnd("built from source\n"));
  EXPECT_EQ(Finish(Start()), RightAnd("built nothing\n"));
}

TEST_F(Processes, EightFillTheCacheAndTheRecordAtOnce) {
  const ScopedFolder folder;
  std::vector<Child> children;
  while (children.size() < 8)
    children.push_back(Start({}, {{"CLGEMM_RECORD", folder.Path("shapes")}}));
  for (const Child& child : children) EXPECT_TRUE(Finish(child).starts_with(kRight));
  EXPECT_EQ(Finish(Start()), RightAnd("built nothing\n"));
  std::int64_t calls = 0;
  for (const tuner::ListedShape& row : tuner::ReadShapeList(folder.Path("shapes"))) {
    calls += row.count.value_or(0);
  }
  EXPECT_EQ(calls, 8);
}

TEST_F(Processes, AGermanLocaleChangesNoSourceKeyOrFile) {
  Tune(DenseProduct(DataType::kFloat, 1, 3, 2), kSplitVariant);
  const ScopedFolder folder;
  Finish(Start({}, {{"CLGEMM_RECORD", folder.Path("plain")}}));
  EXPECT_EQ(Finish(Start({"german"}, {{"CLGEMM_RECORD", folder.Path("german")}})),
            RightAnd("built nothing\n"));
  EXPECT_EQ(platform::ReadFile(folder.Path("german"), 1000).value(),
            platform::ReadFile(folder.Path("plain"), 1000).value());
}

TEST_F(Processes, ExitIsCleanAfterTheLibraryIsUnloaded) {
  const ScopedFolder folder;
  EXPECT_EQ(Finish(Start({"unload"}, {{"CLGEMM_RECORD", folder.Path("shapes")}})),
            RightAnd("built from source\nunloaded\n"));
  EXPECT_EQ(tuner::ReadShapeList(folder.Path("shapes")).size(), 1U);
}

TEST_F(Processes, AHandlerRegisteredBeforeTheFirstCallCanMultiplyAtExit) {
  const ScopedFolder folder;
  const std::string record = folder.Path("shapes");
  EXPECT_EQ(
      Finish(Start({"at-exit"}, {{"CLGEMM_VARIANT", kSplitVariant}, {"CLGEMM_RECORD", record}})),
      RightAnd("built from source\n") + kRight);
  EXPECT_EQ(tuner::ReadShapeList(record).size(), 2U);
}

TEST_F(Processes, ACompilerThatCrashesOrHangsCostsOneStart) {
  Tune(DenseProduct(DataType::kFloat, 1, 3, 2), kSplitVariant);
  for (const auto& [fault, wait] : {std::pair{"abort", "0"}, {"hang", "0"}, {"abort", "1"}}) {
    platform::Remove(CacheFolder());
    const Variables variables = {{"CLGEMM_TEST_COMPILER", fault},
                                 {"CLGEMM_WAIT", wait},
                                 {"CLGEMM_STRICT", "0"},
                                 {"CLGEMM_BUILD_TIMEOUT", "1"},
                                 {"CLGEMM_LOG", "warning"}};
    std::string line;
    for (const Child lost = Start({}, variables); !line.starts_with("the compiler will");) {
      ASSERT_EQ(lost->ReadLine(line, std::chrono::minutes(5)),
                platform::ChildProcess::ReadStatus::kLine);
    }
    const std::string output = Finish(Start({}, variables));
    EXPECT_TRUE(Mentions(output, kRight));
    EXPECT_TRUE(Mentions(output, "helper process"));
  }
}

TEST_F(Processes, AStartThatWasKilledDuringABuildCostsNoKernel) {
  Tune(DenseProduct(DataType::kFloat, 1, 3, 2), kSplitVariant);
  std::string line;
  Start({}, {{"CLGEMM_TEST_COMPILER", "hang"}, {"CLGEMM_WAIT", "1"}, {"CLGEMM_STRICT", "0"}})
      ->ReadLine(line, std::chrono::minutes(5));
  const cache::DiskCache disk = cache::DiskCache::FromEnvironment();
  EXPECT_EQ(disk.FindAbandonedBuilds(Device().traits, {}).count, 1);
  EXPECT_EQ(
      Finish(Start({}, {{"CLGEMM_WAIT", "1"}, {"CLGEMM_STRICT", "0"}, {"CLGEMM_LOG", "warning"}})),
      RightAnd("built nothing\n"));
  EXPECT_EQ(disk.FindAbandonedBuilds(Device().traits, {}).count, 0);
}

TEST_F(Processes, WithoutAHelperOneKilledBuildRulesOutItsKernelAndTwoRuleOutAll) {
  const ScopedEnv no_helper("CLGEMM_HELPER", "off");
  const Staged staged(Queue(), DenseProduct(DataType::kFloat, 1, 3, 2));
  Tune(staged.product, std::string(kSplitVariant) + " split_k=0");
  std::vector<std::string> runs;
  for (int kills = 0; kills <= 2; ++kills) {
    std::string line;
    if (kills > 0) {
      Start({}, {{"CLGEMM_TEST_COMPILER", "hang"}, {"CLGEMM_WAIT", "1"}, {"CLGEMM_STRICT", "0"}})
          ->ReadLine(line, std::chrono::minutes(5));
    }
    ReleaseAll();
    runs.push_back(Explain(Queue(), staged.call).variant);
  }
  EXPECT_NE(runs[1], runs[0]);
  EXPECT_NE(runs[1], "reference");
  EXPECT_EQ(runs[2], "reference");
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "a program ended while the driver built"));
}

TEST_F(Processes, AForkedChildDoesNotRecordItsParentsCallsAgain) {
  if (Device().traits.kind != autogemm::DeviceKind::kCpu) GTEST_SKIP() << "GPUs forbid a fork";
  const ScopedFolder folder;
  EXPECT_TRUE(
      Finish(Start({"fork"}, {{"CLGEMM_RECORD", folder.Path("shapes")}})).starts_with(kRight));
  const std::vector<tuner::ListedShape> rows = tuner::ReadShapeList(folder.Path("shapes"));
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].count, 1);
}

TEST_F(Processes, OneContextHasTwoDevices) {
  const std::string output = Finish(Start({"all-devices"}, {{"POCL_DEVICES", "pthread basic"}}));
  if (output == RightAnd("built from source\n")) GTEST_SKIP() << "the platform has one device";
  EXPECT_TRUE(output.starts_with(RightAnd(kRight))) << output;
  EXPECT_EQ(Finish(Start({"all-devices"}, {{"POCL_DEVICES", "pthread basic"}})),
            output.substr(0, output.find("built")) + "built nothing\n");
}

TEST_F(Processes, TheLogIsPrintedWhenAskedFor) {
  const std::string info = Finish(Start({}, {{"CLGEMM_LOG", "1"}}));
  EXPECT_TRUE(Mentions(info, "clgemm info: built gemm_reference from source"));
  EXPECT_TRUE(Mentions(info, "clgemm info: proved reference"));
  EXPECT_FALSE(Contains(info, "clgemm debug"));
  EXPECT_TRUE(Mentions(Finish(Start({}, {{"CLGEMM_LOG", "debug"}})), "gets reference: tuned for"));
}

TEST_F(Processes, AnUnusableCacheFolderAndNoProofsAreSettingsThatWork) {
  const ScopedFolder folder;
  platform::WriteFileAtomically(folder.Path("file"), "");
  const std::string output = Finish(Start({}, {{"CLGEMM_CACHE_DIR", folder.Path("file/cache")},
                                               {"CLGEMM_PROVE", "0"},
                                               {"CLGEMM_LOG", "info"}}));
  EXPECT_TRUE(Mentions(output, kRight));
  EXPECT_TRUE(Mentions(output, "the disk cache is off"));
  EXPECT_FALSE(Contains(output, "proved"));
}

}  // namespace
}  // namespace clgemm::test
