// The host's element formats, against values from their definitions.
#include "library/testbed/array.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <cstring>

namespace clgemm::testbed {
namespace {

std::uint16_t BitsOf(DataType type, double value) {
  std::uint16_t bits = 0;
  autogemm::Encode(type, value, reinterpret_cast<std::byte*>(&bits));
  return bits;
}

TEST(Array, HalfRoundsToNearestEven) {
  EXPECT_EQ(BitsOf(DataType::kHalf, 1), 0x3c00);
  EXPECT_EQ(BitsOf(DataType::kHalf, -2), 0xc000);
  EXPECT_EQ(BitsOf(DataType::kHalf, 1 + 0x1p-11), 0x3c00);
  EXPECT_EQ(BitsOf(DataType::kHalf, 1 + 0x3p-11), 0x3c02);
  EXPECT_EQ(BitsOf(DataType::kHalf, 65519), 0x7bff);
  EXPECT_EQ(BitsOf(DataType::kHalf, 65520), 0x7c00);
  EXPECT_EQ(BitsOf(DataType::kHalf, 0x1p-24), 0x0001);
  EXPECT_EQ(BitsOf(DataType::kHalf, 0x1p-25), 0x0000);
}

TEST(Array, BFloat16IsTheTopOfAFloat) {
  EXPECT_EQ(BitsOf(DataType::kBFloat16, 1), 0x3f80);
  EXPECT_EQ(BitsOf(DataType::kBFloat16, -0x1p-133), 0x8001);
  EXPECT_EQ(BitsOf(DataType::kBFloat16, 1e39), 0x7f80);
}

TEST(Array, EveryNarrowValueSurvivesARoundTrip) {
  for (const DataType type : {DataType::kHalf, DataType::kBFloat16}) {
    for (int pattern = 0; pattern <= 0xffff; ++pattern) {
      const auto bits = static_cast<std::uint16_t>(pattern);
      const double value = autogemm::Decode(type, reinterpret_cast<const std::byte*>(&bits)).real();
      if (std::isnan(value)) continue;
      ASSERT_EQ(BitsOf(type, value), bits);
    }
  }
}

TEST(Array, ResizingRepeatsThePeriod) {
  Array array(DataType::kInt8, 3);
  array.Set(1, -7);
  const Array longer = array.Resized(std::size_t{1} << 30);
  EXPECT_EQ(longer.bytes().size(), 3U);
  EXPECT_EQ(longer.Get(3001), -7.0);
  EXPECT_EQ(longer.Get(3002), 0.0);
}

}  // namespace
}  // namespace clgemm::testbed
