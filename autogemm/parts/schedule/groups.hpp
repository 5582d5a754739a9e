// The host's half of groups.cl.
#pragma once

#include <cstdint>
#include <vector>

#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

/// A kernel goes through the counts one by one, for each of its tiles.
inline constexpr std::int64_t kMaxCountedGroups = 4096;

/// What a listed group has beyond its ListedItem. A group without elements has an m and an n of 0.
struct GroupSizes {
  std::int32_t m = 0;
  std::int32_t n = 0;
  std::int32_t k = 0;
  std::int32_t padding = 0;
  std::int64_t lda = 0;
  std::int64_t ldb = 0;
  std::int64_t ldc = 0;
  // Sums over the groups before it; AppendSizes sets them.
  std::int64_t rows_before = 0;
  std::int64_t columns_before = 0;
  std::int64_t elements_before = 0;
};

/// Completes the table in Slot::kItems, which has an item for each group so far.
void AppendSizes(const std::vector<GroupSizes>& groups, std::vector<ListedItem>& table);

/// How many numbers a launch needs to reach every tile of a grouped problem.
std::int64_t MostTilesOfGroups(const Problem& problem, std::int64_t tile_m, std::int64_t tile_n);

/// How many tiles counted groups are likely to have.
std::int64_t LikelyCountedTiles(const Problem& problem, std::int64_t tile_m, std::int64_t tile_n);

}  // namespace clgemm::autogemm
