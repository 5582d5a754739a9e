// Shapes that nobody tuned share few kernels, and get the same ones in every run.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_set>

#include "library/select/selection.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::select {
namespace {

using autogemm::DeviceTraits;
using autogemm::Problem;

// The extents are log-uniform from 16 to 8192, and so mostly unaligned.
std::vector<Problem> RandomProblems(DataType type, int count) {
  std::mt19937 random(1);
  const auto extent = [&] {
    return static_cast<std::int64_t>(std::exp2(4 + 9 * std::ldexp(random(), -32)));
  };
  std::vector<Problem> problems;
  while (std::ssize(problems) < count) {
    problems.push_back(test::Dense(type, "NN", {extent(), extent(), extent()}));
  }
  return problems;
}

database::Tunings Shipped(const DeviceTraits& device) {
  return database::LoadTunings(device, {{}, database::ShippedFiles()});
}

std::size_t KernelsFor(const DeviceTraits& device, DataType type) {
  const database::Tunings tunings = Shipped(device);
  std::unordered_set<autogemm::KernelSpec, autogemm::KernelSpecHash> kernels;
  for (const Problem& problem : RandomProblems(type, 5000)) {
    const autogemm::Plan plan =
        BestVariant(device, problem, tunings).variant.MakePlan(device, problem);
    for (const autogemm::Launch& launch : plan.launches) kernels.insert(launch.kernel);
  }
  return kernels.size();
}

TEST(Frugality, FiveThousandShapesNeedAtMostAHundredKernels) {
  for (const DataType type : autogemm::kInputTypes) {
    EXPECT_LE(KernelsFor(test::NvidiaGpu(90), type), 100U) << autogemm::NameOf(type);
  }
  EXPECT_LE(KernelsFor(test::AmdGpu(), DataType::kFloat), 100U);
  EXPECT_LE(KernelsFor(test::Cpu(16), DataType::kFloat), 100U);
}

TEST(Frugality, CostsLittleByTheModel) {
  constexpr int kCount = 60;
  for (const DeviceTraits& device : {test::NvidiaGpu(90), test::NvidiaGpu(80), test::AmdGpu()}) {
    for (const DataType type : {DataType::kFloat, DataType::kHalf}) {
      const database::Tunings untuned;
      double log_loss = 0;
      for (const Problem& problem : RandomProblems(type, kCount)) {
        log_loss += std::log(
            BestVariant(device, problem, untuned).variant.EstimateSeconds(device, problem) /
            RankedSeeds(device, problem).at(0).EstimateSeconds(device, problem));
      }
      EXPECT_LT(std::exp(log_loss / kCount), 1.05) << device.name << autogemm::NameOf(type);
    }
  }
}

TEST(Frugality, AChoiceDoesNotDependOnEarlierOnes) {
  const DeviceTraits device = test::NvidiaGpu(90);
  test::Sampler sampler(7);
  std::vector<std::pair<Problem, autogemm::Variant>> choices;
  const database::Tunings first = Shipped(device);
  while (choices.size() < 60) {
    const Problem problem = sampler.Problem(DataType::kHalf, MathMode::kFp32);
    choices.emplace_back(problem, BestVariant(device, problem, first).variant);
  }
  std::ranges::reverse(choices);
  const database::Tunings second = Shipped(device);
  for (const auto& [problem, variant] : choices) {
    ASSERT_EQ(ToString(BestVariant(device, problem, second).variant), ToString(variant));
  }
}

TEST(Frugality, AUsersOneEntryLendsItsDesignDespiteTheShippedOnes) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const database::EntryKey key{.shape = {3000, 3000, 3000}};
  const autogemm::Variant tuned =
      autogemm::ParseVariant("tiled tile_m=128 tile_n=128 tile_k=8 thread_m=8 thread_n=8 unroll=4");
  database::Tunings tunings = Shipped(device);
  tunings.tables.insert(tunings.tables.begin(), {"mine", {.entries = {{key, tuned, 1e-3}}}});
  const Choice choice =
      BestVariant(device, database::ProblemOf({.shape = {3008, 3008, 3008}}), tunings);
  EXPECT_EQ(choice.variant.family->DesignOf(choice.variant.config), tuned.config);
}

// On 21 columns, a tile of 192 took twice as long as one of 64.
TEST(Frugality, FewColumnsDoNotGetATileThatIsMostlyEmpty) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const database::Tunings tunings = Shipped(device);
  for (const std::int64_t m : {4096, 9000, 20000}) {
    for (std::int64_t n = 9; n <= 40; ++n) {
      const Problem problem = test::Dense(DataType::kHalf, "TN", {m, n, 6016});
      const autogemm::Variant variant = BestVariant(device, problem, tunings).variant;
      ASSERT_LE(variant.family->Footprint(problem, variant.config).n, 128)
          << test::Describe(device, problem, variant);
    }
  }
}

TEST(Candidates, CanRunAndIncludeTheChoice) {
  for (const DeviceTraits& device : {test::NvidiaGpu(90), test::Cpu(8)}) {
    const database::Tunings tunings = Shipped(device);
    std::size_t count = 0;
    for (const Problem& problem : RandomProblems(DataType::kDouble, 50)) {
      const std::vector<Candidate> candidates = Candidates(device, problem, tunings);
      for (const auto& [variant, seconds] : candidates) {
        ASSERT_EQ(variant.Refuses(device, problem), std::nullopt);
        ASSERT_EQ(seconds, variant.EstimateSeconds(device, problem));
      }
      const autogemm::Variant best = BestVariant(device, problem, tunings).variant;
      EXPECT_TRUE(std::ranges::any_of(candidates, [&](const Candidate& one) {
        return one.variant.family->DesignOf(one.variant.config) ==
               best.family->DesignOf(best.config);
      }));
      count += candidates.size();
    }
    EXPECT_GT(count, 3U * 50);
  }
}

}  // namespace
}  // namespace clgemm::select
