#include <gtest/gtest.h>

#include <set>

#include "autogemm/isa/ptx/sm90a.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/text.hpp"

namespace clgemm::autogemm {
namespace {

using Names = std::set<std::string_view>;

Names PtxFamilies(const DeviceTraits& device, DataType type, MathMode mode = MathMode::kFp32) {
  Names names;
  for (const Variant& seed : RankedSeeds(device, test::Dense(type, "NN", {512, 512, 512}, mode))) {
    if (seed.family->GetTier() > Tier::kPortable) names.insert(seed.family->Name());
  }
  return names;
}

TEST(Architectures, AreOfferedOnlyWhatTheyHave) {
  using test::NvidiaGpu;
  EXPECT_EQ(PtxFamilies(test::AmdGpu(), DataType::kHalf), Names{});
  EXPECT_EQ(PtxFamilies(NvidiaGpu(75), DataType::kHalf), Names{"mma"});
  EXPECT_EQ(PtxFamilies(NvidiaGpu(75), DataType::kBFloat16), Names{});
  EXPECT_EQ(PtxFamilies(NvidiaGpu(80), DataType::kHalf), Names{"mma"});
  EXPECT_EQ(PtxFamilies(NvidiaGpu(90), DataType::kInt8), (Names{"hopper", "mma"}));
  EXPECT_EQ(PtxFamilies(NvidiaGpu(120), DataType::kBFloat16), Names{"mma"});
  EXPECT_EQ(PtxFamilies(NvidiaGpu(80), DataType::kComplexDouble), Names{"mma"});
  EXPECT_EQ(PtxFamilies(NvidiaGpu(89), DataType::kDouble), Names{});
}

TEST(Architectures, FloatReachesTensorCoresOnlyWhenAsked) {
  const DeviceTraits hopper = test::NvidiaGpu(90);
  EXPECT_EQ(PtxFamilies(hopper, DataType::kFloat), Names{});
  EXPECT_EQ(PtxFamilies(hopper, DataType::kComplexFloat), Names{});
  EXPECT_EQ(PtxFamilies(hopper, DataType::kFloat, MathMode::kSplit), Names{"hopper"});
  EXPECT_EQ(PtxFamilies(hopper, DataType::kFloat, MathMode::kTf32), (Names{"hopper", "mma"}));
  const Problem floats = test::Dense(DataType::kFloat, "TN", {512, 512, 512});
  EXPECT_TRUE(ParseVariant("mma").Refuses(hopper, floats));
  EXPECT_TRUE(ParseVariant("hopper").Refuses(hopper, floats));
}

TEST(RevealSm90a, RetargetsUncoversAndHoists) {
  EXPECT_EQ(RevealSm90a(".target sm_90, texmode\n.entry f()\n{ /*#.d 2#*/ /*@x;@*/ /*@y;@*/ }"),
            ".target sm_90a, texmode\n.entry f()\n.d 2\n{ /*#.d 2#*/    x;       y;    }");
}

TEST(RevealSm90a, RefusesAnyOtherBinary) {
  const auto complaint = [](const char* binary) {
    return test::MessageOf([&] { RevealSm90a(binary); });
  };
  EXPECT_TRUE(test::Mentions(complaint("\177ELF"), "lacks \".target sm_90\""));
  // A driver that drops comments would leave a kernel without its products.
  EXPECT_TRUE(test::Mentions(complaint(".target sm_90\n.entry f() {}"), "lacks \"/*@\""));
}

}  // namespace
}  // namespace clgemm::autogemm
