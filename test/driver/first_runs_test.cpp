// What a program that has just started runs, until its tuned kernels have been built.
#include <atomic>
#include <chrono>
#include <deque>
#include <thread>

#include "library/platform/files.hpp"
#include "library/select/selection.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

class FirstRuns : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
    SetWaitForKernels(false);
  }

  std::string InterimOf(const Staged& staged) const {
    return Explain(Queue(), staged.call, staged.options).interim;
  }

  // Whether the call launches the tuned kernel on the caller's queue.
  bool RunsTuned(const Staged& staged) const {
    bool tuned = false;
    Refuse(CL_SUCCESS, [&](const DriverCall& call) {
      tuned |= call.queue == Queue() && call.kernel == kTiledKernel;
      return false;
    });
    EXPECT_TRUE(staged.RunsRight());
    Behave();
    return tuned;
  }
};

TEST_F(FirstRuns, OneBuildServesEveryProblemOfAType) {
  const Staged first(Queue());
  EXPECT_TRUE(InterimOf(first).starts_with("general"));
  EXPECT_EQ(SourcesFor(first), 1);
  for (std::size_t index = 0; index < 16; ++index) {
    testbed::Product product = UsualProduct();
    product.call = {.layout = static_cast<Layout>(index % 2),
                    .transpose_a = static_cast<Transpose>(index / 2 % 2),
                    .transpose_b = static_cast<Transpose>(index / 4 % 2),
                    .m = 1 + 7 * index,
                    .n = 64 - 4 * index,
                    .k = index * index * 9,
                    .beta = 2,
                    .batch_count = 1 + index % 3};
    testbed::MakeDense(product.call);
    EXPECT_EQ(SourcesFor(Staged(Queue(), product)), 0);
  }
  EXPECT_EQ(TakeLog(), "");
}

TEST_F(FirstRuns, AnotherThreadMakesTheGeneralKernelsProofContextIfItIsNeeded) {
  const Staged staged(Queue());
  std::vector<std::thread::id> makers;
  Refuse(CL_SUCCESS, [&](const DriverCall& call) {
    if (call.function == "clCreateContext") makers.push_back(std::this_thread::get_id());
    return false;
  });
  EXPECT_TRUE(staged.RunsRight());
  ReleaseAll();  // The cache keeps the verdict.
  EXPECT_TRUE(staged.RunsRight());
  Behave();
  ASSERT_EQ(makers.size(), 1U);
  EXPECT_NE(makers[0], std::this_thread::get_id());
}

TEST_F(FirstRuns, CallsWhoseBitsMustRepeatGetTheirOwnKernelsAtOnce) {
  Staged staged(Queue());
  const opencl::Buffer workspace = opencl::CreateBuffer(Context(), 1 << 20);
  const std::function<void(bool)> controls[] = {
      SetWaitForKernels, SetStrict,
      [&](bool on) { staged.options.workspace = on ? workspace.get() : nullptr; },
      [&](bool on) { staged.options.variant = on ? kSplitVariant : ""; },
      [&](bool on) { on ? Prepare(Queue(), staged.call) : void(); }};
  for (const auto& control : controls) {
    platform::Remove(CacheFolder());
    ReleaseAll();
    EXPECT_NE(InterimOf(staged), "");
    control(true);
    EXPECT_EQ(InterimOf(staged), "");
    EXPECT_TRUE(RunsTuned(staged));
    control(false);
  }
  ReleaseAll();  // What is in the cache runs from the first call on.
  EXPECT_EQ(CallsOf("clCreateProgramWithSource", [&] { EXPECT_TRUE(RunsTuned(staged)); }), 0);
}

TEST_F(FirstRuns, TheHelpersKernelsTakeOverWhileThreadsLaunch) {
  const Staged first(Queue());
  EXPECT_FALSE(RunsTuned(first));
  std::vector<opencl::Queue> queues;
  std::deque<Staged> calls;
  while (calls.size() < 4) {
    queues.push_back(opencl::CreateQueue(Context(), Device().id));
    calls.emplace_back(queues.back().get(), UsualProduct(), calls.size());
  }
  const int sources = CallsOf("clCreateProgramWithSource", [&] {
    std::atomic<bool> arrived = false;
    std::vector<std::jthread> threads;
    for (const Staged& staged : calls) {
      threads.emplace_back([&] {
        while (!arrived) {
          for (int count = 0; count < 20; ++count) staged.Run();
          EXPECT_TRUE(staged.RunsRight());
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        EXPECT_TRUE(staged.RunsRight());
      });
    }
    for (int tick = 0; tick < 3000 && !InterimOf(first).empty(); ++tick) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    arrived = true;
  });
  EXPECT_EQ(sources, 0);
  EXPECT_TRUE(RunsTuned(first));
  EXPECT_EQ(TakeLog(), "");
}

TEST_F(FirstRuns, ALongCallBorrowsAKernelThatIsReady) {
  const ScopedEnv no_helper("CLGEMM_HELPER", "off");
  // Nothing is slower than the reference, so with the general kernel refused every search pays.
  Refuse(CL_BUILD_PROGRAM_FAILURE, [](const DriverCall& call) {
    return call.IsSourceBuild() && Contains(call.source, "gemm_general");
  });
  EXPECT_TRUE(Staged(Queue()).RunsRight());
  Staged staged(Queue(), DenseProduct(DataType::kFloat, 400, 400, 400));
  staged.options.variant = "default";
  const std::string own = Explain(Queue(), staged.call, staged.options).variant;
  std::string other;
  for (const select::Candidate& candidate :
       select::Candidates(Device().traits, database::ProblemOf({.shape = {400, 400, 400}}), {})) {
    if (ToString(candidate.variant) != own) other = ToString(candidate.variant);
  }
  if (other.empty()) GTEST_SKIP() << "one design suits this shape on this device";
  Prepare(Queue(), staged.call, {.variant = other});
  EXPECT_EQ(SourcesFor(staged), 0);
  EXPECT_EQ(InterimOf(staged), other);
}

TEST_F(FirstRuns, WithNoPlaceToWriteTheGeneralKernelStillServes) {
  const ScopedFolder folder;
  platform::WriteFileAtomically(folder.Path("file"), "");
  const ScopedEnv cache("CLGEMM_CACHE_DIR", folder.Path("file/cache"));
  EXPECT_EQ(SourcesFor(Staged(Queue())), 1);
  EXPECT_EQ(SourcesFor(Staged(Queue(), DeepProduct())), 0);
}

TEST_F(FirstRuns, TheReferenceStandsInForARefusedGeneralKernel) {
  Refuse(CL_BUILD_PROGRAM_FAILURE, [](const DriverCall& call) {
    return call.IsSourceBuild() && Contains(call.source, "gemm_general");
  });
  const Staged staged(Queue());
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "steps down from general"));
  ReleaseAll();
  EXPECT_EQ(InterimOf(staged), "reference");
}

TEST_F(FirstRuns, ACacheThatTakesNothingGetsOneWarning) {
  const ScopedEnv tiny("CLGEMM_CACHE_LIMIT", "100");
  const Staged staged(Queue());
  Prepare(Queue(), staged.call);
  const std::string log = TakeLog();
  EXPECT_TRUE(Mentions(log, "takes no kernel"));
  EXPECT_EQ(std::ranges::count(log, '\n'), 1);
}

}  // namespace
}  // namespace clgemm::test
