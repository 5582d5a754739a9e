// Real worker processes on a driver that crashes, hangs, refuses and miscompiles.
#include "library/tuner/workers/worker_process.hpp"
#include "test/support/text.hpp"
#include "test/tuner/tool.hpp"

namespace clgemm::test {
namespace {

using tuner::Status;
using tuner::Task;

class Faults : public ToolTest {
 protected:
  Faults() { program_ = ProgramPath(FAULTY_TUNE_FILE); }

  // The fault strikes the first worker only: its successor is started without it.
  void ExpectSurvived(const std::string& fault, Task task, Status status, const char* detail,
                      const tuner::CallDetails& call = {}) {
    tuner::WorkerSetup setup{.command = {program_, "worker"}, .timeout = 300, .launch_slack = 300};
    setup.options.environment = {{"CLGEMM_TEST_FAULT", fault}, {"CLGEMM_CACHE_LIMIT", "0"}};
    setup.options.errors = platform::ChildOptions::Errors::kDiscard;
    tuner::WorkerProcess worker(setup);
    setup.options.environment.clear();
    if (fault == "compiler hangs") setup.timeout = 0.2;
    if (fault == "kernel hangs") setup.launch_slack = 0.2;
    const auto never = [] { return false; };
    tuner::Request request{
        task, {.shape = {8, 8, 8}}, autogemm::ParseVariant("reference"), 0, call};
    const tuner::Outcome outcome = worker.Run(request, never);
    EXPECT_EQ(outcome.status, status) << outcome.detail;
    EXPECT_TRUE(Mentions(outcome.detail, detail));
    if (status == Status::kRefused || status == Status::kWrong) {
      EXPECT_TRUE(worker.Ready());
      return;
    }
    setup.timeout = setup.launch_slack = 300;
    request.task = Task::kTime;
    EXPECT_GT(worker.Run(request, never).seconds, 0);
  }
};

TEST_F(Faults, ACompilerThatCrashes) {
  ExpectSurvived("compiler crashes", Task::kBuild, Status::kCrashed, "while building");
}

TEST_F(Faults, ACompilerThatHangs) {
  ExpectSurvived("compiler hangs", Task::kBuild, Status::kTimedOut, "still building");
}

TEST_F(Faults, ACompilerThatRefuses) {
  ExpectSurvived("compiler refuses", Task::kBuild, Status::kRefused, "not today");
}

TEST_F(Faults, ACompilerThatIsWrong) {
  ExpectSurvived("compiler is wrong", Task::kVerify, Status::kWrong, "beta=-3");
}

TEST_F(Faults, AResultApartFromCIsVerifiedAtAnOffsetOfItsOwn) {
  ExpectSurvived("compiler is wrong", Task::kVerify, Status::kWrong, " d=+80/",
                 {.reads_c = true, .addend = true});
}

TEST_F(Faults, AKernelThatCrashes) {
  ExpectSurvived("kernel crashes", Task::kTime, Status::kCrashed, "while running");
}

TEST_F(Faults, AKernelThatHangs) {
  ExpectSurvived("kernel hangs", Task::kTime, Status::kTimedOut, "still running");
}

TEST_F(Faults, ARunKeepsItsEntryWhenEveryNewKernelCrashesTheCompiler) {
  const ScopedEnv cache("CLGEMM_CACHE_DIR", folder_.Path("cache"));
  const Words words = {"--shapes", Write("shapes.txt", "10 500 64")};
  ASSERT_EQ(Tune(words).code, 0);
  const ScopedEnv fault("CLGEMM_TEST_FAULT", "compiler crashes");
  ToolRun run;
  // On a busy machine a short run may not get as far as a new kernel.
  for (const char* budget : {"4", "12", "60"}) {
    run = Run({words[0], words[1], "--budget", budget});
    if (run.code == 0 && Mentions(run.output, "Skipped")) break;
  }
  EXPECT_EQ(run.code, 0);
  EXPECT_TRUE(Mentions(run.output, "crashed: the worker ended"));
  EXPECT_TRUE(Mentions(run.output, "Saved 1 entry"));
}

TEST_F(Faults, ADeviceThatGivesNoContextIsAnError) {
  const ScopedEnv fault("CLGEMM_TEST_FAULT", "no context");
  for (const Words& words : {Words{"--budget", "5m"}, Words{"doctor", "--type", "float"}}) {
    const ToolRun run = Run(words);
    EXPECT_EQ(run.code, 1);
    EXPECT_TRUE(Mentions(run.output, "cannot use the device: clCreateContext failed"));
  }
}

TEST_F(Faults, DoctorReportsWhatWasRefusedWithItsLog) {
  const ScopedEnv cache("CLGEMM_CACHE_DIR", folder_.Path("cache"));
  const ScopedEnv fault("CLGEMM_TEST_FAULT", "compiler refuses");
  const ToolRun run = Run({"doctor", "--type", "float"});
  EXPECT_EQ(run.code, 1);
  EXPECT_TRUE(Mentions(run.output, "reference  refused"));
  EXPECT_TRUE(Mentions(run.output, "not today"));
}

TEST_F(Faults, DoctorSaysWhatToDoWithoutADriver) {
  program_ = ProgramPath(TUNE_FILE);
  const ScopedEnv vendors("OCL_ICD_VENDORS", folder_.Path());
  const ScopedEnv files("OCL_ICD_FILENAMES", std::nullopt);
  const ToolRun run = Run({"doctor"});
  EXPECT_EQ(run.code, 3);
  EXPECT_TRUE(Mentions(run.output, "Install your GPU vendor's driver"));
}

}  // namespace
}  // namespace clgemm::test
