#include <gtest/gtest.h>

#include <algorithm>

#include "test/autogemm/samples.hpp"
#include "test/support/text.hpp"

namespace clgemm::autogemm {
namespace {

using test::Mentions;
using test::MessageOf;

TEST(ParameterSpaces, AscendAndHoldTheirDefaults) {
  for (const Family* family : Families()) {
    for (const Parameter& parameter : family->Space()) {
      SCOPED_TRACE(std::string(family->Name()) + ' ' + std::string(parameter.name));
      EXPECT_TRUE(std::ranges::is_sorted(parameter.values));
      EXPECT_EQ(std::ranges::count(parameter.values, parameter.default_value), 1);
      EXPECT_FALSE(parameter.description.empty());
    }
  }
}

TEST(VariantText, EverySeedReadsBack) {
  test::Sampler sampler(1);
  for (const DeviceTraits& device : test::AllDevices()) {
    for (int i = 0; i < 20; ++i) {
      for (const Variant& seed : RankedSeeds(device, sampler.Problem(device))) {
        ASSERT_EQ(ParseVariant(ToString(seed)), seed) << ToString(seed);
      }
    }
  }
}

TEST(VariantText, ParametersLeftOutTakeTheirDefaults) {
  const std::string text = ToString(ParseVariant("tiled  tile_n=128"));
  EXPECT_TRUE(Mentions(text, "tiled tile_m=64 tile_n=128 tile_k=16 "));
}

TEST(VariantText, MistakesAreNamed) {
  const auto complaint = [](const char* text) { return MessageOf([&] { ParseVariant(text); }); };
  EXPECT_TRUE(Mentions(complaint("tilde"), "unknown kernel family \"tilde\""));
  EXPECT_TRUE(Mentions(complaint("tiled tile=4"), "no parameter \"tile\""));
  EXPECT_TRUE(Mentions(complaint("tiled tile_m=65"), "tile_m of tiled cannot be 65"));
  EXPECT_TRUE(Mentions(complaint("tiled tile_m=6x"), "\"tile_m=6x\" is not of the form"));
}

TEST(VariantCheck, SaysWhatTheDeviceLacks) {
  const Problem floats = test::Dense(DataType::kFloat, "NN", {64, 64, 64});
  const DeviceTraits small = test::SmallGpu();
  EXPECT_TRUE(Mentions(*ParseVariant("tiled").Refuses(small, floats), "the device allows 64"));
  EXPECT_TRUE(Mentions(*ParseVariant("tiled thread_m=8 thread_n=8").Refuses(small, floats),
                       "local memory, and the device has 8192"));
  EXPECT_TRUE(Mentions(
      *ReferenceVariant().Refuses(small, test::Dense(DataType::kDouble, "NN", {1, 1, 1})), "FP64"));
}

}  // namespace
}  // namespace clgemm::autogemm
