#include "library/runtime/support/bounded_cache.hpp"

#include <gtest/gtest.h>

#include <memory>

namespace clgemm::runtime {
namespace {

TEST(BoundedCache, KeepsWhatIsUsedAndAtMostTwiceItsCapacity) {
  const auto counted = std::make_shared<int>();
  BoundedCache<int, std::shared_ptr<int>> cache(4);
  cache.Insert(-1, counted);
  for (int key = 0; key < 100; ++key) {
    cache.Insert(key, counted);
    ASSERT_NE(cache.Find(-1), nullptr);
    ASSERT_LE(counted.use_count() - 1, 8);
  }
  EXPECT_EQ(cache.Find(0), nullptr);
  EXPECT_NE(cache.Find(98), nullptr);
}

TEST(BoundedCache, InsertReplacesInEitherGeneration) {
  BoundedCache<int, int> cache(2);
  for (int key = 0; key < 3; ++key) cache.Insert(key, 0);
  for (const int key : {0, 2}) {
    cache.Insert(key, 7);
    EXPECT_EQ(*cache.Find(key), 7);
    cache.Erase(key);
    EXPECT_EQ(cache.Find(key), nullptr);
  }
}

}  // namespace
}  // namespace clgemm::runtime
