#include "autogemm/parts/schedule/groups.hpp"

#include <algorithm>
#include <bit>

#include "autogemm/model/arithmetic.hpp"

namespace clgemm::autogemm {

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
  const auto tiles_along = [&](Side side, std::int64_t tile) {
    if (!IsCounted(problem, side)) return CeilDiv(shape.Outer(side), tile);
    // Each group that is not empty may end in a tile that is all but.
    return (problem.total + std::min(shape.batch, problem.total) * (tile - 1)) / tile;
  };
  return tiles_along(Side::kA, tile_m) * tiles_along(Side::kB, tile_n);
}

}  // namespace clgemm::autogemm
