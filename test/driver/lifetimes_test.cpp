// Threads that start together, and contexts that come and go.
#include <barrier>
#include <deque>
#include <set>
#include <thread>

#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

using Lifetimes = DriverTest;

int Held(const char* kind) { return TheDriver().HeldReferences()[kind]; }

TEST_F(Lifetimes, EightFirstCallersCauseOneBuildOfEachKernelAndOneProof) {
  constexpr int kThreads = 8;
  // Half of them share a context, and half have their own.
  const std::vector<TestDevice> others(kThreads / 2);
  std::vector<opencl::Queue> queues;
  std::deque<Staged> calls;
  for (int index = 0; index < kThreads; ++index) {
    queues.push_back(opencl::CreateQueue(
        index % 2 == 0 ? Context() : others[index / 2].context.get(), Device().id));
    calls.emplace_back(queues.back().get(), DeepProduct(), index);
  }
  std::multiset<std::string> sources;
  TheDriver().SetFaults({.edit_source = [&](std::string& source) { sources.insert(source); }});
  const int proofs = CallsOf("clCreateContext", [&] {
    std::barrier start(kThreads);
    std::vector<std::jthread> threads;
    for (const Staged& staged : calls) {
      threads.emplace_back([&] {
        start.arrive_and_wait();
        EXPECT_TRUE(staged.RunsRight());
      });
    }
  });
  Behave();
  EXPECT_EQ(sources.size(), Explain(Queue(), calls[0].call).launches);
  EXPECT_EQ(std::set(sources.begin(), sources.end()).size(), sources.size());
  EXPECT_EQ(proofs, 1);
  EXPECT_EQ(TakeLog(), "");
}

TEST_F(Lifetimes, ThreadsMayShareOneQueue) {
  std::deque<Staged> calls;
  for (int index = 0; index < 4; ++index) calls.emplace_back(Queue(), DeepProduct(), index);
  std::vector<std::jthread> threads;
  for (const Staged& staged : calls) {
    threads.emplace_back([&] {
      for (int round = 0; round < 25; ++round) EXPECT_TRUE(staged.RunsRight());
    });
  }
}

TEST_F(Lifetimes, ReleaseContextLetsGoOfEverythingWhileWorkIsInFlight) {
  const Staged staged(Queue(), DeepProduct());
  Gate gate(Context());
  const References before = TheDriver().HeldReferences();
  Gemm(Queue(), staged.call, {.wait_list = {gate.Event()}});
  EXPECT_NE(TheDriver().HeldReferences(), before);
  ReleaseContext(Context());
  EXPECT_EQ(TheDriver().HeldReferences(), before);
  gate.Open();
  EXPECT_TRUE(staged.IsRight());
  EXPECT_EQ(SourcesFor(staged), 0);
}

// Once released, a context's address is free for the next, which allocators like to hand out.
TEST_F(Lifetimes, ContextsComeAndGoAndTheForgottenOnesAreBounded) {
  const int before = Held("context");
  for (int round = 0; round < 30; ++round) {
    const TestDevice device;
    const int sources = SourcesFor(Staged(device.queue.get(), DeepProduct()));
    EXPECT_EQ(sources > 0, round == 0);
    if (round < 8) {
      ReleaseContext(device.context.get());
      EXPECT_EQ(Held("context"), before + 1);
    }
  }
  EXPECT_LE(Held("context"), before + 16);
}

}  // namespace
}  // namespace clgemm::test
