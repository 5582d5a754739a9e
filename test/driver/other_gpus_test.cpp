// The library on a device that passes for somebody else's GPU.
#include "test/driver/other_gpus.hpp"

#include "library/opencl/devices.hpp"
#include "library/opencl/traits.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

using OtherGpus = DriverTest;

testbed::Product Cube(DataType type, std::size_t size) {
  testbed::Product product{
      .call = {.input = type, .output = type, .m = size, .n = size, .k = size}};
  testbed::MakeDense(product.call);
  return product;
}

TEST_F(OtherGpus, AnArcsExecutionUnitsDoNotOutrankAGeForce) {
  std::vector<opencl::Device> devices;
  for (const char* gpu : {"xe_hpg", "sm_89"}) {
    TheDriver().SetFaults(PoseAs(gpu));
    devices.push_back({0, Device().id, opencl::QueryTraits(Device().id)});
  }
  EXPECT_EQ(devices[0].traits.architecture, "xe-hpg");
  EXPECT_EQ(opencl::BestDevice(devices).traits.architecture, "sm_89");
}

TEST_F(OtherGpus, AKernelThatSpillsGivesWayToASmallerTileOfItsFamily) {
  Faults faults = PoseAs("apple");
  faults.kernel_info = {{CL_KERNEL_PRIVATE_MEM_SIZE, ValueInfo<cl_ulong>(1400)}};
  TheDriver().SetFaults(faults);
  const Staged staged(Queue(), Cube(DataType::kFloat, 400));
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "gemm_tiled spills 1400 bytes"));
  EXPECT_TRUE(Mentions(Explain(Queue(), staged.call).reason, "a smaller tile of the same family"));
}

TEST_F(OtherGpus, AKernelsOwnLimitOnWorkGroupsIsBelieved) {
  Faults faults = PoseAs("apple");
  faults.kernel_info = {{CL_KERNEL_WORK_GROUP_SIZE, ValueInfo<std::size_t>(128)}};
  TheDriver().SetFaults(faults);
  const Staged staged(Queue(), Cube(DataType::kFloat, 400));
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "work-groups of 128, and it needs 256"));
  EXPECT_TRUE(Explain(Queue(), staged.call).variant.starts_with("tiled"));
}

// scripts/platforms.sh gpus runs the whole suite for each instruction.
TEST_F(OtherGpus, TheMatrixFamilyIsRightWithAStandInForItsInstruction) {
  if (Device().IsGpu()) GTEST_SKIP() << "the stand-ins are for a CPU's compiler";
  for (const char* gpu : {"gfx90a", "gfx1100", "xe2"}) {
    ReleaseAll();
    TheDriver().SetFaults(PoseAs(gpu));
    Staged staged(Queue(), Cube(DataType::kHalf, 40));
    staged.options.variant = "matrix tile_m=32 tile_n=32 warp_m=16 warp_n=16";
    EXPECT_TRUE(staged.RunsRight()) << gpu;
  }
}

}  // namespace
}  // namespace clgemm::test
