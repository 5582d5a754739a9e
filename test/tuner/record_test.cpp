// A recorded call, read back, gets the kernels that the call itself got.
#include <gtest/gtest.h>

#include "library/runtime/support/recorder.hpp"
#include "library/runtime/validate/shared_input.hpp"
#include "library/tuner/search/space.hpp"
#include "library/tuner/shapes/shape_list.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/scoped.hpp"

namespace clgemm::tuner {
namespace {

// The sampler's problems, with padded columns, shared inputs, misaligned buffers and lists.
autogemm::Problem Awkward(test::Sampler& sampler, const autogemm::DeviceTraits& device) {
  autogemm::Problem problem = sampler.Problem(device);
  for (autogemm::Operand* operand : {&problem.a, &problem.b, &problem.c}) {
    const std::int64_t columns = operand->stride / operand->ld;
    if (sampler.Below(3) == 0) operand->ld += sampler.Below(40);
    operand->stride = operand->ld * columns;
    if (columns > 0 && sampler.Below(3) == 0) operand->stride += sampler.Below(40);
    if (operand != &problem.c && sampler.Below(5) == 0) operand->stride = 0;
    if (sampler.Below(5) == 0) operand->base_alignment = autogemm::SizeOf(operand->type);
  }
  return problem;
}

TEST(Record, KeepsAllThatChoosesAKernel) {
  const test::ScopedFolder folder;
  test::Sampler sampler(1);
  int files = 0;
  for (const autogemm::DeviceTraits& device : test::AllDevices()) {
    const Space space(device, std::int64_t{1} << 30);
    for (int round = 0; round < 20; ++round) {
      autogemm::Problem made = Awkward(sampler, device);
      // Only a call can tell what validation makes of a list of groups, or of a shared input.
      if (round % 2 == 0)
        made = space.ProblemOf(testbed::ProductOf(sampler.Extended(sampler.Problem(device))));
      if (!made.HasGroups()) runtime::JoinItemsThatShareAnInput(made);
      const std::string path = folder.Path(std::to_string(++files));
      runtime::RecordTo(path);
      runtime::Record(made, round % 2 == 0);
      runtime::RecordTo("");

      const testbed::Product product = ProductOf(ReadShapeList(path).at(0));
      const autogemm::Problem read = space.ProblemOf(product);
      made.scratch_limit = read.scratch_limit;
      const autogemm::Variant variant = space.Untuned(made);
      SCOPED_TRACE(test::Describe(device, made, variant));
      EXPECT_EQ(product.call.beta != 0.0, round % 2 == 0);
      ASSERT_EQ(space.Untuned(read), variant);
      EXPECT_EQ(space.WorkOf(read, variant).value().kernels,
                space.WorkOf(made, variant).value().kernels);
    }
  }
}

}  // namespace
}  // namespace clgemm::tuner
