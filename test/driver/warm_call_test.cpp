// What a warm call may cost, counted rather than timed.
#include <chrono>
#include <cstdlib>
#include <new>
#include <thread>

#include "test/driver/fixture.hpp"

namespace {

thread_local int allocations = 0;

void* Allocate(std::size_t bytes) noexcept {
  ++allocations;
  return std::malloc(bytes > 0 ? bytes : 1);
}

void* AllocateOrThrow(std::size_t bytes) {
  void* const memory = Allocate(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

// All of them, since a sanitizer's own would not pair with these.
void* operator new(std::size_t bytes) { return AllocateOrThrow(bytes); }
void* operator new[](std::size_t bytes) { return AllocateOrThrow(bytes); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return Allocate(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept { return Allocate(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, const std::nothrow_t&) noexcept { std::free(memory); }
void operator delete[](void* memory, const std::nothrow_t&) noexcept { std::free(memory); }

namespace clgemm::test {
namespace {

using WarmCall = DriverTest;
using Counts = std::map<std::string_view, int>;

Counts CallsMadeBy(const Staged& staged) {
  Counts counts;
  TheDriver().SetFaults({.refuse = [&](const DriverCall& call) {
    ++counts[call.makes_event ? "a launch with an event" : call.function];
    return CL_SUCCESS;
  }});
  staged.Run();
  TheDriver().SetFaults({});
  return counts;
}

TEST_F(WarmCall, AsksOnlyWhatValidationNeedsAndSetsOnlyWhatMayHaveChanged) {
  Staged staged(Queue());
  staged.options.variant = "reference";
  staged.Run();
  Counts expected = {{"clGetCommandQueueInfo", 2},
                     {"clGetMemObjectInfo", 12},
                     {"clSetKernelArg", 3},
                     {"clEnqueueNDRangeKernel", 1}};
  EXPECT_EQ(CallsMadeBy(staged), expected);
  staged.call.alpha = staged.product.call.alpha = 5;
  ++expected["clSetKernelArg"];
  EXPECT_EQ(CallsMadeBy(staged), expected);
  EXPECT_TRUE(staged.RunsRight());
}

TEST_F(WarmCall, ARefusedArgumentLeavesNoStaleValueForTheNextCall) {
  testbed::Product product = DeepProduct();
  Staged first(Queue(), product);
  product.call.alpha = 7;
  product.call.a.offset = 16;
  Staged second(Queue(), product);
  first.options.variant = second.options.variant = "reference";
  // Alpha, three buffers and an offset differ between the two.
  for (int refused = 0; refused < 5; ++refused) {
    for (const Staged* next : {&first, &second}) {
      first.Run();
      Refuse(CL_OUT_OF_HOST_MEMORY, [refused, seen = 0](const DriverCall& call) mutable {
        return call.function == "clSetKernelArg" && seen++ == refused;
      });
      EXPECT_TRUE(second.TryRun().has_value()) << refused;
      Behave();
      EXPECT_TRUE(next->RunsRight()) << refused;
    }
  }
}

TEST_F(WarmCall, AllocatesNothingOnTheHostOrTheDevice) {
  Staged staged(Queue(), DeepProduct());
  for (const char* variant : {"", kSplitVariant}) {
    staged.options.variant = variant;
    const int cold = allocations;
    EXPECT_TRUE(staged.RunsRight());
    const int warm = allocations;
    ASSERT_GT(warm, cold);
    const int buffers = CallsOf("clCreateBuffer", [&] { staged.Run(); });
    // Simulators and some drivers allocate for themselves on the caller's thread.
    if (Device().traits.platform == "Portable Computing Language") {
      EXPECT_EQ(allocations, warm);
    }
    EXPECT_EQ(buffers, 0);
  }
}

TEST_F(WarmCall, MovingThroughABufferNeedsNoNewPlan) {
  for (const char* variant : {"", kSplitVariant}) {
    for (std::size_t step = 0; step < 4; ++step) {
      testbed::Product product = DeepProduct();
      product.call.a.offset = 3 + step * 6;
      product.call.b.offset = step * 4;
      product.call.c.offset = 2 + step * 36;
      Staged staged(Queue(), product);
      staged.options.variant = variant;
      const int before = allocations;
      staged.Run();
      if (step > 0 && Device().traits.platform == "Portable Computing Language") {
        EXPECT_EQ(allocations, before);
      }
      EXPECT_TRUE(staged.IsRight()) << variant << ", step " << step;
    }
  }
}

TEST_F(WarmCall, OnPoclOnlyALongOneSpreadsTheThreadsAndARefusalIsIgnored) {
  const autogemm::DeviceTraits& device = Device().traits;
  if (device.platform != "Portable Computing Language" || device.compute_units == 1) {
    GTEST_SKIP() << "it needs PoCL on several cores";
  }
  const ScopedEnv unpinned("POCL_AFFINITY", "0");
  Refuse(CL_INVALID_OPERATION,
         [](const DriverCall& call) { return call.function == "clEnqueueNativeKernel"; });
  const auto hints_for = [&](std::size_t size) {
    Staged staged(Queue(), DenseProduct(DataType::kFloat, size, size, size));
    staged.options.variant = "packed";
    return CallsOf("clEnqueueNativeKernel", [&] { EXPECT_TRUE(staged.RunsRight()); });
  };
  // On a busy machine, an earlier test may have made the spreader rest.
  for (int tries = 0; tries < 100 && hints_for(400) == 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  EXPECT_EQ(hints_for(400), 1);
  EXPECT_EQ(hints_for(16), 0);
}

TEST_F(WarmCall, AfterPrepareTheFirstCallBuildsAndProvesNothing) {
  const Staged staged(Queue(), DeepProduct());
  Prepare(Queue(), staged.product.ToCall());
  const Counts counts = CallsMadeBy(staged);
  EXPECT_FALSE(counts.contains("clBuildProgram"));
  EXPECT_EQ(counts.at("clEnqueueNDRangeKernel"), 2);
  EXPECT_TRUE(staged.IsRight());
}

TEST_F(WarmCall, ExplainBuildsNothingAndDefaultIgnoresTheDatabase) {
  const Call call = UsualProduct().ToCall();
  EXPECT_EQ(CallsOf("clBuildProgram",
                    [&] {
                      EXPECT_TRUE(Mentions(Explain(Queue(), call).reason, "tuning.json"));
                      EXPECT_FALSE(Contains(Explain(Queue(), call, {.variant = "default"}).reason,
                                            "tuning.json"));
                    }),
            0);
}

TEST_F(WarmCall, AListThatComesAgainIsNotUploadedAgain) {
  testbed::Product product = DeepProduct();
  product.call.batch_count = 2;
  product.items = {{.alpha = 2, .beta = -3}, {.alpha = 1, .beta = 2, .c_offset = 19 * 13}};
  Staged staged(Queue(), product);
  staged.options.variant = kSplitVariant;
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_FALSE(CallsMadeBy(staged).contains("clCreateBuffer"));
  staged.product.items[1].alpha = 7;
  EXPECT_TRUE(staged.RunsRight());
}

}  // namespace
}  // namespace clgemm::test
