#include "autogemm/parts/schedule/groups.hpp"

#include <algorithm>
#include <bit>

#include "autogemm/model/arithmetic.hpp"

namespace clgemm::autogemm {
namespace {

// If the last tile of each group is as empty as it can be (a `share` of 1), or half as empty (2).
std::int64_t CountedTiles(const Problem& problem, std::int64_t tile_m, std::int64_t tile_n,
                          int share) {
  const std::int64_t groups = std::min(problem.shape.batch, problem.total);
  const auto tiles_along = [&](Side side, std::int64_t tile) {
    if (!IsCounted(problem, side)) return CeilDiv(problem.shape.Outer(side), tile);
    return std::max(groups, (problem.total + groups * (tile - 1) / share) / tile);
  };
  return tiles_along(Side::kA, tile_m) * tiles_along(Side::kB, tile_n);
}

}  // namespace

void AppendSizes(const std::vector<GroupSizes>& groups, std::vector<ListedItem>& table) {
  GroupSizes last;
  for (GroupSizes group : groups) {
    group.rows_before = last.rows_before + last.m;
    group.columns_before = last.columns_before + last.n;
    group.elements_before = last.elements_before + std::int64_t{last.m} * last.n;
    table.push_back(std::bit_cast<ListedItem>(last = group));
  }
}

std::int64_t MostTilesOfGroups(const Problem& problem, std::int64_t tile_m, std::int64_t tile_n) {
  const Shape& shape = problem.shape;
  if (problem.grouping == Grouping::kListed) {
    const std::int64_t margins = shape.m * (tile_n - 1) + (shape.n + tile_n - 1) * (tile_m - 1);
    return (problem.total + shape.batch * margins) / (tile_m * tile_n);
  }
  return CountedTiles(problem, tile_m, tile_n, 1);
}

std::int64_t LikelyCountedTiles(const Problem& problem, std::int64_t tile_m, std::int64_t tile_n) {
  return CountedTiles(problem, tile_m, tile_n, 2);
}

}  // namespace clgemm::autogemm
