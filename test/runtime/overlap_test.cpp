// FindOverlap against marking every element.
#include "library/runtime/validate/overlap.hpp"

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "library/testbed/random.hpp"

namespace clgemm::runtime {
namespace {

bool ShareAnElement(const Window& window, const std::vector<std::int64_t>& offsets) {
  std::set<std::int64_t> written;
  for (const std::int64_t offset : offsets) {
    for (std::int64_t index = 0; index < window.rows * window.columns; ++index) {
      const std::int64_t element = offset + index % window.rows + index / window.rows * window.ld;
      if (!written.insert(element).second) return true;
    }
  }
  return false;
}

TEST(Overlap, AgreesWithMarkingEveryElement) {
  testbed::Random random(6);
  const auto between = [&](std::size_t low, std::size_t high) {
    return static_cast<std::int64_t>(random.Between(low, high));
  };
  int apart = 0;
  for (int round = 0; round < 20000; ++round) {
    Window window{between(1, 4), between(1, 4)};
    window.ld = window.rows + between(0, 12);
    const std::int64_t stride = between(0, 30);
    const bool listed = random.Chance(0.5);
    std::vector<autogemm::ListedItem> items(random.Between(2, 6));
    std::vector<std::int64_t> offsets;
    for (autogemm::ListedItem& item : items) {
      item.c_offset = listed ? between(0, 120) : stride * std::ssize(offsets);
      offsets.push_back(item.c_offset);
    }
    const auto pair =
        listed ? FindOverlap(window, items) : FindOverlap(window, stride, std::ssize(items));
    ASSERT_EQ(pair.has_value(), ShareAnElement(window, offsets)) << "round " << round;
    if (!pair) {
      ++apart;
      continue;
    }
    ASSERT_LT(pair->first, pair->second);
    ASSERT_TRUE(ShareAnElement(window, {offsets.at(pair->first), offsets.at(pair->second)}));
  }
  EXPECT_GT(apart, 5000);
}

// Comparing every pair would take minutes.
TEST(Overlap, ManyInterleavedRows) {
  constexpr std::int64_t kRows = 300000;
  std::vector<autogemm::ListedItem> items;
  for (std::int64_t row = kRows - 1; row >= 0; --row) items.push_back({.c_offset = row});
  EXPECT_FALSE(FindOverlap({1, 1000, kRows}, items));
  EXPECT_FALSE(FindOverlap({1, 1000, std::int64_t{1} << 40}, 1, std::int64_t{1} << 40));
}

}  // namespace
}  // namespace clgemm::runtime
