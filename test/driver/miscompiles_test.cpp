// A driver that builds a kernel without complaint, and wrongly.
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

class Miscompiles : public DriverTest {
 protected:
  static void MiscompileSources(std::string_view containing) {
    TheDriver().SetFaults({.edit_source = [containing](std::string& source) {
      if (Contains(source, containing)) Miscompile(source);
    }});
  }

  static int ProofsFor(const Staged& staged) {
    return CallsOf("clCreateContext", [&] { EXPECT_TRUE(staged.RunsRight()); });
  }
};

constexpr std::string_view kReferenceKernel = "gemm_reference";

TEST_F(Miscompiles, AWrongAnswerStepsDownAndTheVerdictIsKept) {
  const Staged staged(Queue());
  // With whole sums, alpha is applied by the kernel that is miscompiled.
  Tune(staged.product, std::string(kSplitVariant) + " split_k=0");
  MiscompileSources(kTiledKernel);
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "failed its proof on float NN"));
  ReleaseAll();
  EXPECT_EQ(ProofsFor(staged), 0);
  EXPECT_TRUE(Mentions(TakeLog(), "failed its proof on this driver before"));
}

// Small whole numbers would show neither fault: scaled, they are multiples of 256, and the guard
// passes them.
TEST_F(Miscompiles, AProofSeesOneModulusAndTheGuardOfAnEmulation) {
  if (!Device().Supports(DataType::kDouble)) GTEST_SKIP() << "the device has no FP64";
  Staged staged(Queue(), UsualProduct(DataType::kDouble));
  staged.options.math_mode = MathMode::kEmulated;
  staged.options.variant = "emulated";
  struct Fault {
    std::string kernel, right, wrong;
  };
  for (const Fault& fault :
       {Fault{"cut_into_planes(", "kDigitWeights[] = {1,", "kDigitWeights[] = {3,"},
        Fault{"judge_cells(", "return a.y + b.y <=", "return 0 <="}}) {
    TheDriver().SetFaults({.edit_source = [fault](std::string& source) {
      if (!Contains(source, fault.kernel)) return;
      source.replace(source.find(fault.right), fault.right.size(), fault.wrong);
    }});
    EXPECT_TRUE(Mentions(MessageOf([&] { staged.Run(); }), "failed its proof on double"))
        << fault.kernel;
    EXPECT_TRUE(staged.IsUntouched());
  }
  Behave();
  EXPECT_TRUE(staged.RunsRight());
}

TEST_F(Miscompiles, WithProofsOffTheWrongAnswerGetsThroughUntilTheyAreOnAgain) {
  Staged staged(Queue());
  staged.options.variant = "reference";
  MiscompileSources(kReferenceKernel);
  SetProveKernels(false);
  EXPECT_FALSE(staged.RunsRight());
  SetProveKernels(true);
  staged.Reset();
  const std::optional<Error> error = staged.TryRun();
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), kWrongResult);
  EXPECT_TRUE(staged.IsUntouched());

  Behave();  // The last rung's wrong binary is not kept, so a mended driver is noticed.
  EXPECT_EQ(SourcesFor(staged), 1);
}

TEST_F(Miscompiles, AVariantIsProvedOnceAndAgainOnANewDriver) {
  const Staged staged(Queue());
  EXPECT_EQ(ProofsFor(staged), 1);
  ReleaseAll();
  EXPECT_EQ(ProofsFor(staged), 0);
  TheDriver().SetFaults({.device_info = {{CL_DRIVER_VERSION, TextInfo("999.1")}}});
  ReleaseAll();
  EXPECT_EQ(ProofsFor(staged), 1);
}

TEST_F(Miscompiles, AProofCompilesNothingAndKeepsOffTheCallersContext) {
  Staged staged(Queue());
  staged.options.variant = "reference";
  int sources = 0;
  int launches = 0;
  int callers_touched = 0;
  Refuse(CL_SUCCESS, [&, context = Context(), queue = Queue()](const DriverCall& call) {
    sources += call.IsSourceBuild();
    launches += call.IsLaunch();
    callers_touched += call.queue == queue || (call.bytes > 0 && call.context == context);
    return false;
  });
  Prepare(Queue(), staged.call, staged.options);
  Behave();
  EXPECT_EQ(sources, 1);
  EXPECT_GT(launches, 0);
  EXPECT_EQ(callers_touched, 0);
}

TEST_F(Miscompiles, WithoutAPrivateContextAProofStillKeepsOffTheCallersQueue) {
  Staged staged(Queue());
  staged.options.variant = "reference";
  int on_callers_queue = 0;
  TheDriver().SetFaults({.refuse =
                             [&, queue = Queue()](const DriverCall& call) {
                               on_callers_queue += call.queue == queue;
                               return call.function == "clCreateContext" ? CL_DEVICE_NOT_AVAILABLE
                                                                         : 0;
                             },
                         .edit_source = Miscompile});
  EXPECT_TRUE(Mentions(MessageOf([&] { staged.Run(); }), "failed its proof"));
  Behave();
  EXPECT_EQ(on_callers_queue, 0);
}

}  // namespace
}  // namespace clgemm::test
