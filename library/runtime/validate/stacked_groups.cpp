#include "library/runtime/validate/stacked_groups.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include "autogemm/families/variant.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::GroupSizes;
using autogemm::ListedItem;
using autogemm::Side;
using autogemm::Slot;

// The columns of all groups, or 0 unless each follows the one before and is otherwise like the
// first.
std::int64_t StackedColumns(std::span<const GroupSizes> groups, std::span<const ListedItem> items,
                            std::int64_t a_stride) {
  const auto form = [&](std::size_t index) {
    const GroupSizes& group = groups[index];
    return std::tie(group.m, group.k, group.lda, group.ldb, group.ldc, items[index].addend_ld,
                    items[index].alpha, items[index].beta);
  };
  std::int64_t columns = 0;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (groups[index].n == 0) continue;
    const ListedItem& item = items[index];
    const bool follows =
        form(index) == form(0) &&
        item.a_offset - items[0].a_offset == a_stride * static_cast<std::int64_t>(index) &&
        item.b_offset - items[0].b_offset == groups[0].ldb * columns &&
        item.c_offset - items[0].c_offset == groups[0].ldc * columns;
    if (!follows) return 0;
    columns += groups[index].n;
  }
  return columns;
}

}  // namespace

bool CountStackedGroups(std::span<const GroupSizes> groups, Request& request) {
  autogemm::Problem& problem = request.problem;
  // Empty groups at either end are left out, since their As need not lie in the buffer.
  const auto has_columns = [](const GroupSizes& group) { return group.n > 0; };
  const auto skipped =
      static_cast<std::size_t>(std::ranges::find_if(groups, has_columns) - groups.begin());
  groups = groups.subspan(skipped);
  while (!has_columns(groups.back())) groups = groups.first(groups.size() - 1);
  const auto items = std::span(request.items).subspan(skipped, groups.size());
  const std::int64_t count = std::ssize(groups);

  // Counts index values for columns, and the addend, by the column of the whole.
  const auto is_for_columns = [&](Slot role) { return SideOfVector(problem, role) == Side::kB; };
  const GroupSizes first = groups.front();
  const ListedItem start = items.front();
  if (count > autogemm::kMaxCountedGroups || first.k == 0 || !IsKMajor(problem, Side::kB) ||
      std::ranges::any_of(autogemm::kVectorSlots, is_for_columns) ||
      (problem.epilogue.addend && start.addend_ld != first.ldc)) {
    return false;
  }
  const std::int64_t a_stride =
      count > 1 ? (items.back().a_offset - start.a_offset) / (count - 1) : 0;
  // An empty group may fall halfway between two As, where no block can start.
  if (autogemm::IsBlocks(problem.a.type) && a_stride % 2 != 0) return false;
  const std::int64_t columns = a_stride < 0 ? 0 : StackedColumns(groups, items, a_stride);
  if (columns == 0 || columns > autogemm::kMaxExtent) return false;

  const auto place = [&](Slot role, std::int64_t shift, std::int64_t ld, std::int64_t stride) {
    BufferUse& use = request.Use(role);
    if (use.elements == 0) return;
    autogemm::Operand& operand = problem.Of(role);
    operand.offset = TakeOrigin(static_cast<std::size_t>(use.origin + operand.offset + shift),
                                operand.type, use);
    operand.ld = ld;
    operand.stride = count > 1 ? stride : 0;
  };
  place(Slot::kA, start.a_offset, first.lda, a_stride);
  place(Slot::kB, start.b_offset, first.ldb, 0);
  for (const Slot role : {Slot::kC, Slot::kAddend}) place(role, start.c_offset, first.ldc, 0);
  for (const Slot role : autogemm::kVectorSlots) {
    const std::int64_t stride = problem.Of(role).stride;
    place(role, stride * static_cast<std::int64_t>(skipped), 0, stride);
  }
  problem.shape = {first.m, autogemm::CeilDiv(columns, count), first.k, count};
  problem.listed = false;
  problem.grouping = autogemm::Grouping::kCountedColumns;
  problem.total = columns;
  request.alpha = start.alpha;
  request.beta = start.beta;

  std::vector<std::int32_t> counts;
  for (const GroupSizes& group : groups) counts.push_back(group.n);
  const std::span bytes = std::as_bytes(std::span(counts));
  request.items.assign(bytes.size() / sizeof(ListedItem) + 1, {});
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(request.items)).begin());
  return true;
}

}  // namespace clgemm::runtime
