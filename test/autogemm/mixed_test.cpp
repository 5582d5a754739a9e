// FP8's codecs, and the two ways in which mixed inputs reach a kernel.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "autogemm/families/planning.hpp"
#include "autogemm/families/registry.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

double ValueOfByte(DataType type, int bits) {
  const auto byte = static_cast<std::byte>(bits);
  return Decode(type, &byte).real();
}

TEST(Float8, HasTheRangesOfItsSpecification) {
  using enum DataType;
  EXPECT_EQ(ValueOfByte(kFloat8E4M3, 0x7e), 448);
  EXPECT_EQ(ValueOfByte(kFloat8E4M3, 0x81), -0x1p-9);
  EXPECT_TRUE(std::isnan(ValueOfByte(kFloat8E4M3, 0x7f)));
  EXPECT_EQ(ValueOfByte(kFloat8E5M2, 0x7b), 57344);
  EXPECT_EQ(ValueOfByte(kFloat8E5M2, 0x01), 0x1p-16);
  EXPECT_EQ(ValueOfByte(kFloat8E5M2, 0xfc), -std::numeric_limits<double>::infinity());
  EXPECT_EQ(Rounded(kFloat8E4M3, 17.0), 16.0);
  EXPECT_EQ(Rounded(kFloat8E4M3, 19.0), 20.0);
  EXPECT_EQ(Rounded(kFloat8E4M3, 464.0), 448.0);
  EXPECT_TRUE(std::isnan(Rounded(kFloat8E4M3, 465.0).real()));
}

// Proofs of kernels that round their weights rest on this.
TEST(Blocks, WithFewBitsFitEvery16BitType) {
  for (const BlockFormat* format : {&kQ8Blocks, &kQ4Blocks, &kQ4KBlocks, &kQ6KBlocks}) {
    for (std::uint64_t seed = 0; seed < 50; ++seed) {
      std::array<std::byte, 256> block{};
      MakeBlock(*format, seed, 2, /*few_bits=*/true, block.data());
      for (int index = 0; index < format->length; ++index) {
        const Value weight = format->weight(block.data(), index);
        ASSERT_EQ(Rounded(DataType::kBFloat16, weight), weight);
        ASSERT_EQ(Rounded(DataType::kHalf, weight), weight);
      }
    }
  }
}

Problem WeightsTimes(std::string_view types, std::int64_t columns) {
  return DenseProblem(ParseInputTypes(types).value(), MathMode::kFp32, Transpose::kYes,
                      Transpose::kNo, {14336, columns, 4096});
}

// "hopper", or "decode, hopper".
std::string DefaultWay(const DeviceTraits& device, std::string_view types, std::int64_t columns) {
  const Problem problem = WeightsTimes(types, columns);
  const Family& family = *RankedSeeds(device, problem).front().family;
  return std::string(family.NeedsDecoding(device, problem) ? "decode, " : "").append(family.Name());
}

TEST(MixedInputs, AreDecodedInRegistersForFewColumnsAndIntoScratchForMany) {
  const DeviceTraits h100 = test::NvidiaGpu(90);
  EXPECT_EQ(DefaultWay(h100, "q4_k+bfloat16", 4), "decoding_mma");
  EXPECT_EQ(DefaultWay(h100, "q6_k+half", 32), "decoding_mma");
  EXPECT_EQ(DefaultWay(h100, "q8_0+float", 1), "decoding");
  EXPECT_EQ(DefaultWay(h100, "q4_0+bfloat16", 2048), "decode, hopper");
  EXPECT_EQ(DefaultWay(test::AmdGpu(), "q8_0+half", 1), "decoding");
  EXPECT_EQ(DefaultWay(test::TraitsOf("mali"), "q4_k+float", 1), "decoding");
  EXPECT_EQ(DefaultWay(test::Cpu(16), "q4_0+float", 1), "streamed");
  EXPECT_EQ(DefaultWay(test::Cpu(16), "q4_0+float", 2048), "decode, packed");
}

// As GPT-2's do.
TEST(MixedInputs, AreStreamedForOneColumnEvenIfTheWeightsLieAcrossK) {
  const Problem problem = test::Dense({DataType::kHalf, DataType::kFloat}, "NN", {14336, 1, 4096});
  for (const DeviceTraits& device : {test::NvidiaGpu(90), test::AmdGpu(), test::Cpu(8)}) {
    EXPECT_FALSE(RankedSeeds(device, problem).front().family->NeedsDecoding(device, problem));
  }
}

TEST(Float8, GoesToTensorCoresAsItIsWhereTheyTakeIt) {
  EXPECT_EQ(DefaultWay(test::NvidiaGpu(90), "e5m2+e4m3", 2048), "hopper");
  EXPECT_EQ(DefaultWay(test::NvidiaGpu(89), "e4m3", 2048), "mma");
  EXPECT_EQ(DefaultWay(test::NvidiaGpu(86), "e4m3", 2048), "decode, mma");
}

TEST(MixedInputs, AreDecodedOnlyOnceWhenScratchIsShort) {
  Problem problem = WeightsTimes("q4_k+float", 30000);
  problem.scratch_limit = 32 << 20;
  std::vector<Problem> blocks;
  const std::vector<Plan> plans =
      PlanInBlocks(test::AmdGpu(), problem, ParseVariant("tiled"), &blocks);
  EXPECT_EQ(plans.size(), 8U);
  for (const Plan& plan : plans) EXPECT_LE(plan.scratch_bytes, problem.scratch_limit);
  for (const Problem& block : blocks) EXPECT_EQ(block.shape.n, problem.shape.n);
}

TEST(MixedInputs, ThatABatchSharesAreProvedWithTheKernelsThatRun) {
  const DeviceTraits device = test::AmdGpu();
  const Variant variant = ParseVariant("tiled repack=2");
  Problem problem = DenseProblem({DataType::kQ4_K, DataType::kFloat}, MathMode::kFp32,
                                 Transpose::kYes, Transpose::kNo, {1024, 64, 4096, 32});
  problem.a.stride = 0;
  problem.scratch_limit = 128 << 20;  // It holds the weights a few times, but not for each item.
  const Plan plan = variant.MakePlan(device, problem);
  const Plan proof = variant.MakePlan(device, ProofProblems(device, problem, variant).at(0));
  EXPECT_EQ(plan.launches.size(), 3U);
  EXPECT_TRUE(
      std::ranges::equal(plan.launches, proof.launches, {}, &Launch::kernel, &Launch::kernel));
}

TEST(MixedInputs, NeedTwoBuildsForAllFirstCalls) {
  for (const DeviceTraits& device : {test::NvidiaGpu(90), test::Cpu(16)}) {
    const auto kernels = [&](const Problem& problem) {
      const Plan plan = GeneralVariant(device, problem).value().MakePlan(device, problem);
      return std::pair(plan.launches.front().kernel, plan.launches.back().kernel);
    };
    Problem other = WeightsTimes("half+q4_0", 77);
    other.b.transpose = other.a.transpose = Transpose::kNo;
    other.b.offset = 2;
    EXPECT_TRUE(kernels(WeightsTimes("q4_0+half", 1)) == kernels(other));
  }
}

}  // namespace
}  // namespace clgemm::autogemm
