// Events, out-of-order queues, and the scratch that queues share.
#include <deque>
#include <numeric>

#include "library/opencl/events.hpp"
#include "library/opencl/info.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

class Queues : public DriverTest {
 protected:
  opencl::Queue NewQueue(cl_command_queue_properties properties = 0) const {
    return opencl::CreateQueue(Context(), Device().id, properties);
  }

  bool HasOutOfOrderQueues() const {
    return (opencl::Info<cl_command_queue_properties>(Device().id, CL_DEVICE_QUEUE_PROPERTIES) &
            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  }

  // From here on, adds up the buffers that are made in the test's context.
  void WatchAllocations() {
    Refuse(CL_SUCCESS, [this, context = Context()](const DriverCall& call) {
      if (call.bytes > 0 && call.context == context) allocations_.push_back(call.bytes);
      return false;
    });
  }

  std::size_t AllocatedBytes() const {
    return std::reduce(allocations_.begin(), allocations_.end());
  }

  std::vector<std::size_t> allocations_;
};

TEST_F(Queues, AFirstCallReturnsWhileItsWaitListHoldsItBack) {
  for (const bool out_of_order : {false, HasOutOfOrderQueues()}) {
    ReleaseAll();
    const Staged staged(Queue(), DeepProduct());
    const opencl::Queue queue = NewQueue(out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    Gate gate(Context());
    cl_event event = nullptr;
    Gemm(queue.get(), staged.call, {.wait_list = {gate.Event()}, .event = &event});
    const opencl::Event owner(event);
    clFlush(queue.get());
    EXPECT_FALSE(opencl::HasEnded(event));
    gate.Open();
    EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
    EXPECT_TRUE(staged.IsRight());
  }
}

TEST_F(Queues, CallsOnAnOutOfOrderQueueShareNoScratchAndWaitForNoOther) {
  if (!HasOutOfOrderQueues()) GTEST_SKIP() << "the device has no out-of-order queues";
  const opencl::Queue queue = NewQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::deque<Staged> calls;
  for (std::uint64_t seed = 0; seed < 12; ++seed) calls.emplace_back(Queue(), DeepProduct(), seed);
  Prepare(Queue(), calls[0].call);
  WatchAllocations();
  int unchained = 0;
  Gate gate(Context());
  for (const Staged& staged : calls) Gemm(queue.get(), staged.call, {.wait_list = {gate.Event()}});
  EXPECT_EQ(allocations_.size(), calls.size());
  gate.Open();
  clFinish(queue.get());
  for (const Staged& staged : calls) EXPECT_TRUE(staged.IsRight());

  // With no wait list and no event either, the launches must still be chained.
  calls[0].Reset();
  Refuse(CL_SUCCESS, [&](const DriverCall& call) {
    unchained += call.IsLaunch() && !call.makes_event;
    return false;
  });
  EXPECT_EQ(CallsOf("clCreateBuffer", [&] { Gemm(queue.get(), calls[0].call); }), 0);
  Behave();
  clFinish(queue.get());
  EXPECT_EQ(unchained, 0);
  EXPECT_TRUE(calls[0].IsRight());
}

TEST_F(Queues, AFailureBeforeTheCallSurfacesThroughItsEvent) {
  const Staged staged(Queue(), DeepProduct());
  Prepare(Queue(), staged.call);
  const opencl::Queue queue = NewQueue();
  Gate gate(Context());
  cl_event event = nullptr;
  Gemm(queue.get(), staged.call, {.wait_list = {gate.Event()}, .event = &event});
  const opencl::Event owner(event);
  gate.Open(CL_OUT_OF_RESOURCES);
  clWaitForEvents(1, &event);
  EXPECT_LT(opencl::Info<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS), 0);
  EXPECT_TRUE(staged.IsUntouched());
}

// Long calls start with a launch that spreads PoCL's threads, and split ones have two of their own.
TEST_F(Queues, AFailureBeforeTwoCallsOfSeveralLaunchesSurfacesThroughTheirEvents) {
  for (const auto& product : {DenseProduct(DataType::kFloat, 400, 400, 400), DeepProduct()}) {
    const Staged staged(Queue(), product);
    Prepare(Queue(), staged.call);
    const opencl::Queue queue = NewQueue();
    Gate gate(Context());
    cl_event first = nullptr;
    cl_event second = nullptr;
    Gemm(queue.get(), staged.call, {.wait_list = {gate.Event()}, .event = &first});
    Gemm(queue.get(), staged.call, {.event = &second});
    const opencl::Event owners[] = {opencl::Event(first), opencl::Event(second)};
    gate.Open(CL_OUT_OF_RESOURCES);
    clWaitForEvents(1, &second);
    EXPECT_LT(opencl::Info<cl_int>(first, CL_EVENT_COMMAND_EXECUTION_STATUS), 0);
    // Other drivers may carry on with the queue after a command has failed.
    if (Device().traits.platform == "Portable Computing Language") {
      EXPECT_LT(opencl::Info<cl_int>(second, CL_EVENT_COMMAND_EXECUTION_STATUS), 0);
    }
  }
}

TEST_F(Queues, ADeepQueueReusesOneBlockWithoutEvents) {
  // Reported as 512 x 8 x 500000; what matters is that it is split, and that 50 calls are in
  // flight.
  testbed::Product product = DeepProduct();
  product.call.beta = 0;
  const Staged staged(Queue(), product);
  Prepare(Queue(), staged.call);
  WatchAllocations();
  Gate gate(Context());
  Gemm(Queue(), {}, {.wait_list = {gate.Event()}});
  const References before = TheDriver().HeldReferences();
  for (int call = 0; call < 50; ++call) staged.Run();
  EXPECT_EQ(allocations_.size(), 1U);
  EXPECT_EQ(TheDriver().HeldReferences()["event"], before.at("event"));
  gate.Open();
  EXPECT_TRUE(staged.IsRight());
}

TEST_F(Queues, WhenScratchRunsOutAPlanThatNeedsNoneRunsAndNoQueueWaits) {
  const Staged last(Queue(), DeepProduct());
  const std::size_t cap = WorkspaceSize(Queue(), last.call);
  const std::size_t each = Explain(Queue(), last.call).workspace_bytes;
  SetScratchLimit(cap);
  SetStrict(true);  // Busy scratch is no refusal.
  std::deque<Staged> held_back;
  std::vector<opencl::Queue> queues;
  for (std::size_t index = 0; index <= cap / each; ++index) {
    held_back.emplace_back(Queue(), DeepProduct(), index);
    queues.push_back(NewQueue());
  }
  WatchAllocations();
  Gate gate(Context());
  for (std::size_t index = 0; index < queues.size(); ++index) {
    Gemm(queues[index].get(), held_back[index].call, {.wait_list = {gate.Event()}});
  }
  TakeLog();
  cl_event event = nullptr;
  const auto run_last = [&] { Gemm(Queue(), last.call, {.event = &event}); };
  EXPECT_EQ(CallsOf("clEnqueueNDRangeKernel", run_last), 1);
  EXPECT_TRUE(Mentions(TakeLog(), "needs no scratch"));
  EXPECT_LE(AllocatedBytes(), cap);
  // Not every driver runs one queue past another that a user event holds back; PoCL does.
  if (!Device().IsGpu()) {
    EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
  }
  clReleaseEvent(event);

  gate.Open();
  for (const opencl::Queue& queue : queues) clFinish(queue.get());
  EXPECT_TRUE(last.IsRight());
  for (const Staged& staged : held_back) EXPECT_TRUE(staged.IsRight());
  // What the other queues have finished with is free again.
  EXPECT_TRUE(last.RunsRight());
  EXPECT_EQ(TakeLog(), "");
  EXPECT_LE(AllocatedBytes(), cap);
}

TEST_F(Queues, RefusedScratchStepsDownToAPlanThatNeedsNone) {
  const Staged staged(Queue(), DeepProduct());
  Prepare(Queue(), staged.call);
  Refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, [context = Context()](const DriverCall& call) {
    return call.bytes > 0 && call.context == context;
  });
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "needs no scratch"));
  SetStrict(true);
  EXPECT_TRUE(Mentions(MessageOf([&] { staged.Run(); }), "CL_MEM_OBJECT_ALLOCATION_FAILURE"));
  WatchAllocations();
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_EQ(allocations_.size(), 1U);
}

TEST_F(Queues, ALimitOfZeroOrAWorkspaceAllocatesNothing) {
  Staged staged(Queue(), DeepProduct());
  EXPECT_TRUE(staged.RunsRight());
  const testbed::Array with_pool = staged.buffers.ReadC();
  const opencl::Buffer workspace =
      opencl::CreateBuffer(Context(), WorkspaceSize(Queue(), staged.call));
  const int buffers = TheDriver().HeldReferences()["buffer"];
  SetScratchLimit(0);
  EXPECT_EQ(TheDriver().HeldReferences()["buffer"], buffers - 1);

  WatchAllocations();
  EXPECT_TRUE(staged.RunsRight());
  staged.options.workspace = workspace.get();
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(std::ranges::equal(staged.buffers.ReadC().bytes(), with_pool.bytes()));
  EXPECT_EQ(allocations_.size(), 0U);
  EXPECT_EQ(TakeLog(), "");
}

}  // namespace
}  // namespace clgemm::test
