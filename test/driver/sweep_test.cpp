// Fails the Nth OpenCL call of a GEMM, for every N and each kind of plan. The outcome must be the
// right result or a clear error, the next call must work, and nothing may leak.
//
// Calls that build take long, so of a run of like calls (the queries of a device, a kernel's
// arguments) they fail only the first and the last, unless CLGEMM_TEST_SWEEP is "full".
#include "library/opencl/info.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

enum class PlanKind {
  kOneLaunch,
  kSplit,
  kOutOfOrder,
  kWorkspace,
  kRepacked,
  kBlocks,
  kListed,
  kScaling,
  kEmpty
};

// What the library has when the call begins.
enum class Start {
  kPrepared,  ///< Its kernels; it has set no argument and holds no scratch.
  kCached,    ///< Binaries and verdicts on disk.
  kNothing,
};

testbed::Product ProductFor(PlanKind kind) {
  testbed::Product product = DeepProduct();
  if (kind == PlanKind::kOneLaunch) product = UsualProduct();
  if (kind == PlanKind::kBlocks) {
    product = DenseProduct(DataType::kInt8, 256, 256, 128);
    product.call.beta = -3;
  }
  if (kind == PlanKind::kScaling) product.call.alpha = 0;
  if (kind == PlanKind::kEmpty) product.call.n = 0;
  if (kind == PlanKind::kListed) {
    product.call.batch_count = 2;
    product.items = {{.alpha = 2, .beta = -3}, {.alpha = 1, .beta = 2, .c_offset = 19 * 13}};
  }
  return product;
}

std::size_t LeastLaunches(PlanKind kind) {
  switch (kind) {
    case PlanKind::kBlocks:
      return 4;
    case PlanKind::kRepacked:
      return 3;
    case PlanKind::kSplit:
    case PlanKind::kOutOfOrder:
    case PlanKind::kWorkspace:
      return 2;
    default:
      return 0;
  }
}

class Sweep : public DriverTest {
 protected:
  void Run(PlanKind kind, Start start) {
    Tune(UsualProduct(), "reference");
    if (kind == PlanKind::kListed) Tune(ProductFor(kind), kSplitVariant);
    if (kind == PlanKind::kRepacked)
      Tune(ProductFor(kind), std::string(kSplitVariant) + " repack=2");
    if (kind == PlanKind::kBlocks) {
      Tune(ProductFor(kind), "mma");  // It has to turn an int8 A in scratch.
      SetScratchLimit(10000);
    }
    Staged staged(Queue(), ProductFor(kind));
    const std::size_t launches = Explain(Queue(), staged.call).launches;
    ASSERT_GE(launches, LeastLaunches(kind));
    writes_in_blocks_ = kind == PlanKind::kBlocks;
    const opencl::Buffer workspace = opencl::CreateBuffer(Context(), 1 << 20);
    if (kind == PlanKind::kWorkspace) staged.options.workspace = workspace.get();
    const auto properties =
        opencl::Info<cl_command_queue_properties>(Device().id, CL_DEVICE_QUEUE_PROPERTIES);
    const opencl::Queue queue = opencl::CreateQueue(
        Context(), Device().id,
        kind == PlanKind::kOutOfOrder ? properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    Gate gate(Context());
    gate.Open();
    staged.options.wait_list = {gate.Event()};
    ReleaseAll();
    const References unused = TheDriver().HeldReferences();

    Prepare(Queue(), staged.call, staged.options);
    const std::vector<std::string_view> calls = FailOne(staged, queue.get(), start, SIZE_MAX, 0);
    ASSERT_GE(calls.size(), 4U);
    const bool full = start == Start::kPrepared || platform::GetEnv("CLGEMM_TEST_SWEEP") == "full";
    for (std::size_t index = 0; index < calls.size() && !HasFailure(); ++index) {
      const bool within_a_run = index > 0 && index + 1 < calls.size() &&
                                calls[index - 1] == calls[index] &&
                                calls[index + 1] == calls[index];
      if (within_a_run && !full) continue;
      SCOPED_TRACE(testing::Message() << "call " << index << ", " << calls[index]);
      // A shortage and a lasting refusal take different paths.
      FailOne(staged, queue.get(), start, index,
              index % 2 == 0 ? CL_OUT_OF_RESOURCES : CL_INVALID_VALUE);
      EXPECT_TRUE(staged.RunsRight());
      ReleaseAll();
      EXPECT_EQ(TheDriver().HeldReferences(), unused);
    }
  }

 private:
  void Restart(const Staged& staged, Start start) const {
    for (const platform::FileInfo& file : platform::ListFiles(CacheFolder())) {
      if (start == Start::kNothing || file.name.ends_with(".refused")) {
        platform::Remove(platform::JoinPath(CacheFolder(), file.name));
      }
    }
    ReleaseAll();
    if (start == Start::kPrepared) Prepare(Queue(), staged.call, staged.options);
    staged.Reset();
  }

  // Returns the calls that were made.
  std::vector<std::string_view> FailOne(const Staged& staged, cl_command_queue queue, Start start,
                                        std::size_t victim, cl_int status) const {
    Restart(staged, start);
    std::vector<std::string_view> calls;
    Refuse(status, [&](const DriverCall& call) {
      calls.push_back(call.function);
      return calls.size() - 1 == victim;
    });
    cl_event event = nullptr;
    Options options = staged.options;
    options.event = &event;
    const std::optional<Error> error = ErrorOf([&] { Gemm(queue, staged.call, options); });
    Behave();
    const opencl::Event owner(event);
    EXPECT_EQ(event == nullptr, error.has_value());
    if (event != nullptr) {
      EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
      EXPECT_TRUE(staged.IsRight());
    }
    clFinish(queue);
    if (error) {
      EXPECT_EQ(error->code(), status) << error->what();
      EXPECT_TRUE(Mentions(error->what(), calls.at(victim)));
      EXPECT_TRUE(writes_in_blocks_ || !error->output_modified());
      EXPECT_EQ(staged.IsUntouched(), !error->output_modified());
    }
    return calls;
  }

  bool writes_in_blocks_ = false;
};

TEST_F(Sweep, OneLaunch) { Run(PlanKind::kOneLaunch, Start::kPrepared); }
TEST_F(Sweep, SplitK) { Run(PlanKind::kSplit, Start::kPrepared); }
TEST_F(Sweep, SplitKOutOfOrder) { Run(PlanKind::kOutOfOrder, Start::kPrepared); }
TEST_F(Sweep, SplitKInAWorkspace) { Run(PlanKind::kWorkspace, Start::kPrepared); }
TEST_F(Sweep, Repacked) { Run(PlanKind::kRepacked, Start::kPrepared); }
TEST_F(Sweep, BlocksOfC) {
  if (Device().traits.ptx_architecture < 80) GTEST_SKIP() << "only tensor cores need blocks";
  Run(PlanKind::kBlocks, Start::kPrepared);
}
TEST_F(Sweep, ListedBatch) { Run(PlanKind::kListed, Start::kPrepared); }
TEST_F(Sweep, ScalingOnly) { Run(PlanKind::kScaling, Start::kPrepared); }
TEST_F(Sweep, EmptyCall) { Run(PlanKind::kEmpty, Start::kCached); }
TEST_F(Sweep, SplitKFromTheDiskCache) { Run(PlanKind::kSplit, Start::kCached); }
TEST_F(Sweep, OneLaunchFromSourceWithItsProof) { Run(PlanKind::kOneLaunch, Start::kNothing); }
TEST_F(Sweep, TheGeneralKernelFromSourceWithItsProof) {
  SetWaitForKernels(false);
  Run(PlanKind::kOneLaunch, Start::kNothing);
}

}  // namespace
}  // namespace clgemm::test
