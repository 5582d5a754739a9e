// FindOverlap against marking every element.
#include "library/runtime/validate/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

#include "library/testbed/random.hpp"

namespace clgemm::runtime {
namespace {

bool ShareAnElement(const std::vector<PlacedWindow>& windows) {
  std::set<std::int64_t> written;
  for (const auto& [window, offset, item] : windows) {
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
    enum Kind { kStrided, kListed, kOwnSizes, kOwnLds };
    const Kind kind = random.Pick({kStrided, kListed, kOwnSizes, kOwnLds});
    std::vector<autogemm::ListedItem> items(random.Between(2, 6));
    std::vector<PlacedWindow> windows;
    for (autogemm::ListedItem& item : items) {
      item.c_offset = kind == kStrided ? stride * std::ssize(windows) : between(0, 120);
      Window own = window;
      if (kind >= kOwnSizes) own = {std::min(between(1, 5), window.ld), between(1, 8), window.ld};
      if (kind == kOwnLds) own.ld += between(0, 9);
      windows.push_back({own, item.c_offset, std::ssize(windows)});
    }
    const auto pair = kind == kStrided  ? FindOverlap(window, stride, std::ssize(items))
                      : kind == kListed ? FindOverlap(window, items)
                                        : FindOverlap(windows);
    ASSERT_EQ(pair.has_value(), ShareAnElement(windows)) << "round " << round;
    if (!pair) {
      ++apart;
      continue;
    }
    ASSERT_LT(pair->first, pair->second);
    ASSERT_TRUE(ShareAnElement({windows.at(pair->first), windows.at(pair->second)}));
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
