#include <gtest/gtest.h>

#include <locale>

#include "autogemm/emit/source.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/text.hpp"

namespace clgemm::autogemm {
namespace {

std::string SourceOf(const char* variant, DataType type) {
  const Plan plan =
      ParseVariant(variant).MakePlan(test::NvidiaGpu(90), test::Dense(type, "NT", {64, 64, 64}));
  return EmitSource(plan.launches.back().kernel);
}

TEST(EmitSource, DefinesConstantsAndIncludesNothing) {
  const std::string source = SourceOf("hopper tile_m=192", DataType::kHalf);
  EXPECT_TRUE(test::Mentions(source, "#define TILE_M 192\n"));
  EXPECT_TRUE(test::Mentions(source, "m64n192k16.f32.f16.f16"));
  EXPECT_EQ(source.find("#include"), std::string::npos);
}

TEST(EmitSource, TheReferenceKernelAsksForNothing) {
  const std::string source = SourceOf("reference", DataType::kHalf);
  for (const char* feature : {"__local", "barrier(", "vload_half(", "cl_khr_fp16"}) {
    EXPECT_EQ(source.find(feature), std::string::npos) << feature;
  }
  EXPECT_TRUE(test::Mentions(source, "#define USE_PTX 0\n"));
}

struct GermanNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\1"; }
};

TEST(EmitSource, IgnoresTheLocale) {
  const std::string plain = SourceOf("hopper", DataType::kHalf);
  const std::locale previous = std::locale::global({std::locale(), new GermanNumbers});
  const std::string german = SourceOf("hopper", DataType::kHalf);
  std::locale::global(previous);
  EXPECT_EQ(plain, german);
}

}  // namespace
}  // namespace clgemm::autogemm
