// NVIDIA's tensor cores are reached by routes that no vendor promises. When a driver closes one,
// results must still be right.
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

// Sources carry assembly that they do not use, so only what is compiled may fail.
void BreakAssembly(std::string& source) {
  source.insert(0, "#define asm this_driver_takes_no_assembly +\n");
}

using PosedTensorCores = DriverTest;

TEST_F(PosedTensorCores, TheLadderRunsFromHopperThroughMmaToPortableKernels) {
  const Staged staged(Queue(), DenseProduct(DataType::kHalf, 24, 16, 32));
  Tune(staged.product, "hopper");
  Faults faults = PoseAsNvidia(9);
  faults.edit_source = BreakAssembly;
  TheDriver().SetFaults(faults);
  EXPECT_TRUE(staged.RunsRight());
  const std::string log = TakeLog();
  EXPECT_LT(log.find("steps down from hopper"), log.find("steps down from mma")) << log;
  EXPECT_TRUE(Mentions(log, "steps down from mma"));
  EXPECT_TRUE(Mentions(log, "this_driver_takes_no_assembly"));
  EXPECT_NE(Explain(Queue(), staged.call).variant, "reference");
}

TEST_F(PosedTensorCores, AVariantThatRunsOnlyOnARepackedInputHasAWorkspaceSize) {
  TheDriver().SetFaults(PoseAsNvidia(9));
  const Call call = DenseProduct(DataType::kHalf, 35, 265, 512).ToCall();
  Options options{.variant =
                      "mma tile_m=48 tile_k_bytes=256 warp_m=48 k_lanes=2 split_k=4 repack=1"};
  const std::size_t bytes = WorkspaceSize(Queue(), call, options);
  const opencl::Buffer workspace = opencl::CreateBuffer(Context(), bytes);
  options.workspace = workspace.get();
  EXPECT_GE(Explain(Queue(), call, options).launches, 2U);
}

class TensorCores : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
    if (Device().traits.ptx_architecture < 80) {
      GTEST_SKIP() << "it needs an NVIDIA GPU of sm_80 or later, not " << Device().traits.name;
    }
  }

  static testbed::Product LargeProduct(DataType type, MathMode mode) {
    testbed::Product product = DenseProduct(type, 2048, 2040, 1032);
    product.call.transpose_a = Transpose::kYes;
    product.call.beta = -3;
    product.mode = mode;
    testbed::MakeDense(product.call);
    return product;
  }

  // Returns the family that ran.
  std::string RunsRightOn(const testbed::Product& product) const {
    const testbed::OperandPool pool(product.call.input, 1, testbed::Distribution::kNormal,
                                    testbed::OperandPool::Periods::kShort);
    EXPECT_TRUE(GemmIsRight(Queue(), product, pool.For(product)));
    return FamilyOf(product);
  }

  std::string FamilyOf(const testbed::Product& product) const {
    const std::string variant = Explain(Queue(), product.ToCall(), product.ToOptions()).variant;
    return variant.substr(0, variant.find(' '));
  }
};

TEST_F(TensorCores, WithInlineAssemblyRefused) {
  TheDriver().SetFaults({.edit_source = BreakAssembly});
  for (const auto& [type, mode] :
       {std::pair{DataType::kHalf, MathMode::kFp32}, std::pair{DataType::kFloat, MathMode::kTf32},
        std::pair{DataType::kDouble, MathMode::kFp32}}) {
    const testbed::Product product = LargeProduct(type, mode);
    EXPECT_NE(FamilyOf(product), "tiled");
    const std::string family = RunsRightOn(product);
    EXPECT_TRUE(family == "tiled" || family == "skinny") << family;
    EXPECT_TRUE(Mentions(TakeLog(), "this_driver_takes_no_assembly"));
  }
}

TEST_F(TensorCores, WithTheEditedPtxRefused) {
  if (Device().traits.ptx_architecture != 90) GTEST_SKIP() << "only sm_90's PTX is edited";
  Refuse(CL_INVALID_BINARY, [](const DriverCall& call) {
    return call.function == "clBuildProgram" && Contains(call.binary, ".target sm_90a");
  });
  for (const auto& [type, mode] : {std::pair{DataType::kHalf, MathMode::kFp32},
                                   std::pair{DataType::kFloat, MathMode::kTf32}}) {
    const testbed::Product product = LargeProduct(type, mode);
    EXPECT_EQ(FamilyOf(product), "hopper");
    EXPECT_EQ(RunsRightOn(product), "mma") << TakeLog();
    EXPECT_TRUE(Mentions(TakeLog(), "CL_INVALID_BINARY"));
  }
  EXPECT_EQ(RunsRightOn(LargeProduct(DataType::kDouble, MathMode::kFp32)), "mma");
}

TEST_F(TensorCores, WhenBinariesAreNoLongerPtx) {
  if (Device().traits.ptx_architecture != 90) GTEST_SKIP() << "only sm_90's PTX is edited";
  TheDriver().SetFaults({.edit_binary = [](std::string& binary) {
    if (Contains(binary, "wgmma")) std::ranges::fill(binary, '\x7f');
  }});
  EXPECT_EQ(RunsRightOn(LargeProduct(DataType::kHalf, MathMode::kFp32)), "mma") << TakeLog();
}

}  // namespace
}  // namespace clgemm::test
