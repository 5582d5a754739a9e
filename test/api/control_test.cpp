// Explain, WorkspaceSize, the caller's workspace, the log, and the record of a program's calls.
#include "library/platform/files.hpp"
#include "library/tuner/shapes/shape_list.hpp"
#include "test/api/staged.hpp"
#include "test/support/device.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::test {
namespace {

// Variables are read again after ReleaseAll.
class Control : public testing::Test {
 protected:
  void SetUp() override { ReleaseAll(); }
  void TearDown() override {
    SetLogCallback({});
    ReleaseAll();
  }

  cl_command_queue queue_ = SharedDevice().queue.get();
};

TEST_F(Control, ExplainNeedsNoBuffersAndEndsWithTheReference) {
  const Explanation explanation = Explain(queue_, UsualProduct().ToCall(), {.variant = "default"});
  ASSERT_GE(explanation.ladder.size(), 2U);
  EXPECT_EQ(explanation.variant, explanation.ladder.front());
  EXPECT_EQ(explanation.ladder.back(), "reference");
  EXPECT_TRUE(Mentions(explanation.reason, "default"));
  EXPECT_GE(explanation.launches, 1U);
}

TEST_F(Control, AnExplainedVariantCanBeAskedForByName) {
  Staged staged(queue_);
  staged.options.variant = Explain(queue_, staged.call).variant;
  EXPECT_EQ(Explain(queue_, staged.call, staged.options).ladder,
            std::vector<std::string>{staged.options.variant});
  EXPECT_TRUE(staged.RunsRight());
}

TEST_F(Control, AWorkspacePinsThePlanByItsSize) {
  Staged staged(queue_, DeepProduct());
  staged.options.variant = kSplitVariant;
  const std::size_t bytes = WorkspaceSize(queue_, staged.call, staged.options);
  ASSERT_GT(bytes, 0U);
  const Explanation best = Explain(queue_, staged.call, staged.options);

  const opencl::Buffer enough = opencl::CreateBuffer(SharedDevice().context.get(), bytes);
  staged.options.workspace = enough.get();
  const Explanation pinned = Explain(queue_, staged.call, staged.options);
  EXPECT_EQ(pinned.launches, best.launches);
  EXPECT_EQ(pinned.workspace_bytes, best.workspace_bytes);
  EXPECT_TRUE(staged.RunsRight());

  const opencl::Buffer tiny = opencl::CreateBuffer(SharedDevice().context.get(), 4);
  staged.options.workspace = tiny.get();
  EXPECT_EQ(Explain(queue_, staged.call, staged.options).workspace_bytes, 0U);
  EXPECT_EQ(WorkspaceSize(queue_, staged.call, staged.options), bytes);
  EXPECT_TRUE(staged.RunsRight());
}

TEST_F(Control, TheScratchLimitComesFromTheEnvironment) {
  const ScopedEnv limit("CLGEMM_SCRATCH_LIMIT", "0");
  const Call call = DeepProduct().ToCall();
  EXPECT_EQ(Explain(queue_, call, {.variant = kSplitVariant}).workspace_bytes, 0U);
  EXPECT_GT(WorkspaceSize(queue_, call, {.variant = kSplitVariant}), 0U);
}

TEST_F(Control, AVariableThatMeansNothingIsNamed) {
  for (const char* name : {"CLGEMM_MATH_MODE", "CLGEMM_SCRATCH_LIMIT"}) {
    const ScopedEnv variable(name, "plenty");
    ReleaseAll();
    const std::string message = MessageOf([&] { Explain(queue_, UsualProduct().ToCall()); });
    EXPECT_TRUE(Mentions(message, std::string(name) + " is \"plenty\""));
  }
}

TEST_F(Control, ALogCallbackThatThrowsFailsNoCall) {
  int messages = 0;
  SetLogCallback([&](LogLevel /*level*/, const std::string& /*message*/) {
    ++messages;
    throw std::runtime_error("from the callback");
  });
  EXPECT_TRUE(Staged(queue_).RunsRight());
  EXPECT_GT(messages, 0);
}

TEST_F(Control, TheRecordReadsBackAsAShapeListAndRunsAddUp) {
  const ScopedFolder folder;
  const std::string path = folder.Path("new/record.txt");
  const ScopedEnv record("CLGEMM_RECORD", path);
  const ScopedEnv mode("CLGEMM_MATH_MODE", "Split");
  for (int run = 0; run < 2; ++run) {
    Staged staged(queue_);
    staged.options.math_mode = MathMode::kDefault;
    staged.Run();
    staged.Run();
    staged.call.alpha = 0;
    staged.Run();
    ReportedExample(SharedDevice().context.get(), queue_);
    ReleaseAll();
  }
  std::map<std::int64_t, std::int64_t> count_by_m;
  for (const tuner::ListedShape& row : tuner::ReadShapeList(path)) {
    count_by_m[row.details.only_scales ? 0 : row.shape.m] += row.count.value_or(0);
    if (row.details.only_scales) continue;
    EXPECT_EQ(row.shape,
              (row.shape.m == 1 ? autogemm::Shape{1, 3, 2} : autogemm::Shape{67, 45, 51}));
    EXPECT_EQ(row.type, DataType::kFloat);
    EXPECT_EQ(row.mode, MathMode::kSplit);
  }
  EXPECT_EQ(count_by_m, (std::map<std::int64_t, std::int64_t>{{0, 2}, {1, 2}, {67, 4}}));
}

TEST_F(Control, ASwitchThatIsNeitherOnNorOffIsRefused) {
  const ScopedEnv strict("CLGEMM_STRICT", "disabled");
  EXPECT_TRUE(Mentions(MessageOf([&] { Staged(queue_).Run(); }), "CLGEMM_STRICT is \"disabled\""));
}

TEST_F(Control, ARecordThatCannotBeWrittenIsLoggedAndFailsNoCall) {
  const ScopedFolder folder;
  const ScopedEnv record("CLGEMM_RECORD", folder.Path());
  std::string log;
  SetLogCallback([&](LogLevel /*level*/, const std::string& message) { log += message; });
  EXPECT_TRUE(Staged(queue_).RunsRight());
  ReleaseAll();
  EXPECT_TRUE(Mentions(log, "CLGEMM_RECORD cannot be written"));
}

}  // namespace
}  // namespace clgemm::test
