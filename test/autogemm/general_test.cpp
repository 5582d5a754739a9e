// One build serves a pair of types.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "autogemm/families/planning.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/epilogue/activation.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

TEST(General, OneKernelAndOneProofServeEveryProblemOfAPairOfTypes) {
  test::Sampler sampler(5);
  for (const DeviceTraits& device : test::AllDevices()) {
    std::map<std::pair<DataType, DataType>, std::pair<KernelSpec, std::vector<Problem>>> first;
    int splits = 0;
    for (int i = 0; i < 200; ++i) {
      Problem problem = sampler.Problem(device);
      if (i % 10 == 0) problem.shape.k = 0;
      if (i % 7 == 0) problem.scratch_limit = i % 2 * 100000;
      const std::optional<Variant> variant = GeneralVariant(device, problem);
      ASSERT_TRUE(variant) << test::Describe(device, problem, ReferenceVariant());
      SCOPED_TRACE(test::Describe(device, problem, *variant));
      const Plan plan = variant->MakePlan(device, problem);
      const std::vector<Problem> proofs = ProofProblems(device, problem, *variant);
      const auto& [kernel, first_proofs] =
          first.try_emplace({problem.a.type, problem.c.type}, plan.launches[0].kernel, proofs)
              .first->second;
      for (const Launch& launch : plan.launches) ASSERT_TRUE(launch.kernel == kernel);
      ASSERT_TRUE(proofs == first_proofs);
      ASSERT_LE(plan.scratch_bytes, problem.scratch_limit);
      splits += plan.launches.size() == 2 ? 1 : 0;
    }
    EXPECT_GT(splits, 0) << device.name;
  }
}

TEST(General, ItsProofsTakeEveryPath) {
  const Problem problem = test::Dense(DataType::kFloat, "NN", {1, 1, 1});
  for (const DeviceTraits& device : test::AllDevices()) {
    const Variant variant = *GeneralVariant(device, problem);
    std::set<Bias> biases;
    std::set<Activation> activations;
    std::set<std::pair<Transpose, Transpose>> transposes;
    std::set<std::string> paths;
    for (const Problem& proof : ProofProblems(device, problem, variant)) {
      ASSERT_EQ(variant.Refuses(device, proof), std::nullopt);
      biases.insert(proof.epilogue.bias);
      activations.insert(proof.epilogue.activation);
      transposes.emplace(proof.a.transpose, proof.b.transpose);
      if (proof.shape.batch > 1) paths.insert(proof.listed ? "listed" : "strided");
      if (proof.shape.k == 0) paths.insert("scaling");
      if (variant.MakePlan(device, proof).launches.size() == 2) paths.insert("split");
    }
    EXPECT_EQ(biases.size(), 3U);
    EXPECT_EQ(activations.size(),
              kActivations.size() - 1);  // Tanh GELU is left to the extended kernel.
    EXPECT_EQ(transposes.size(), 4U);
    EXPECT_EQ(paths.size(), 4U) << device.name;
  }
}

TEST(General, OneMoreKernelServesEveryExtendedProblemAndIsProvedWithEachStepOnAndOff) {
  test::Sampler sampler(6);
  const DeviceTraits device = test::NvidiaGpu(90);
  Problem first = test::Dense(DataType::kHalf, "NN", {1, 1, 1});
  first.epilogue.addend = true;
  const Variant variant = *GeneralVariant(device, first);
  std::vector<Problem> problems = ProofProblems(device, first, variant);
  std::set<std::pair<int, bool>> steps;
  for (const Problem& proof : problems) {
    const EpilogueSteps& has = proof.epilogue;
    steps.insert({{0, has.addend},
                  {1, has.row_scales},
                  {2, has.column_scales},
                  {3, HasWideBias(proof)},
                  {4, has.activation == Activation::kGeluTanh}});
  }
  EXPECT_EQ(steps.size(), 10U);

  while (problems.size() < 30) {
    const Problem problem = sampler.Extended(sampler.Problem(DataType::kHalf, MathMode::kFp32));
    if (IsExtended(problem) && !problem.HasGroups() && problem.c.type == first.c.type)
      problems.push_back(problem);
  }
  const KernelSpec kernel = variant.MakePlan(device, first).launches[0].kernel;
  for (const Problem& problem : problems) {
    for (const Launch& launch : variant.MakePlan(device, problem).launches)
      EXPECT_TRUE(launch.kernel == kernel);
  }
}

TEST(General, TakesTensorCoresWhereTheyKeepTheTypesAccuracy) {
  const auto family = [](const DeviceTraits& device, DataType type) {
    return GeneralVariant(device, test::Dense(type, "NN", {64, 64, 64}))->family->Name();
  };
  const DeviceTraits h100 = test::NvidiaGpu(90);
  for (const DataType type :
       {DataType::kHalf, DataType::kBFloat16, DataType::kInt8, DataType::kDouble}) {
    EXPECT_EQ(family(h100, type), "general_mma");
    EXPECT_EQ(family(WithoutVendorInstructions(h100), type), "general");
  }
  EXPECT_EQ(family(h100, DataType::kFloat), "general");
  EXPECT_EQ(family(test::NvidiaGpu(89), DataType::kDouble), "general");
  EXPECT_EQ(family(test::Cpu(8), DataType::kHalf), "general_cpu");
}

}  // namespace
}  // namespace clgemm::autogemm
