// Two windows with one `ld` share an element exactly when their ranges of addresses meet, and their
// rows, taken as arcs of a circle of `ld` rows, do too.
#include "library/runtime/validate/overlap.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <vector>

namespace clgemm::runtime {
namespace {

std::int64_t SpanOf(const Window& window) { return (window.columns - 1) * window.ld + window.rows; }

bool RowsMeet(const Window& window, std::int64_t distance) {
  const std::int64_t shift = (distance < 0 ? -distance : distance) % window.ld;
  return shift < window.rows || window.ld - shift < window.rows;
}

std::int64_t EndOf(const PlacedWindow& placed) { return placed.offset + SpanOf(placed.window); }

// An address and a window, the lowest address first.
using Mark = std::pair<std::int64_t, const PlacedWindow*>;
using Marks = std::priority_queue<Mark, std::vector<Mark>, std::greater<>>;

// Of the windows that reach the current one, only its two neighbours on the circle can meet it.
std::optional<ItemPair> FindOverlapOnCircle(const std::vector<PlacedWindow>& sorted) {
  const std::int64_t ld = sorted.front().window.ld;
  const auto covers = [ld](const PlacedWindow& one, const PlacedWindow& other) {
    return (other.offset % ld - one.offset % ld + ld) % ld < one.window.rows;
  };
  std::map<std::int64_t, const PlacedWindow*> by_row;
  Marks ends;
  for (const PlacedWindow& placed : sorted) {
    for (; !ends.empty() && ends.top().first <= placed.offset; ends.pop()) {
      by_row.erase(ends.top().second->offset % ld);
    }
    if (!by_row.empty()) {
      const auto bound = by_row.lower_bound(placed.offset % ld);
      const PlacedWindow& after = *(bound == by_row.end() ? by_row.begin() : bound)->second;
      const PlacedWindow& before =
          *std::prev(bound == by_row.begin() ? by_row.end() : bound)->second;
      if (covers(before, placed)) return std::minmax(before.item, placed.item);
      if (covers(placed, after)) return std::minmax(after.item, placed.item);
    }
    by_row.emplace(placed.offset % ld, &placed);
    ends.emplace(EndOf(placed), &placed);
  }
  return std::nullopt;
}

// Walks the columns of all windows in the order of their addresses.
std::optional<ItemPair> FindOverlapOfColumns(const std::vector<PlacedWindow>& windows) {
  Marks starts;
  for (const PlacedWindow& placed : windows) starts.emplace(placed.offset, &placed);
  while (starts.size() > 1) {
    const auto [start, placed] = starts.top();
    starts.pop();
    const auto [next_start, next] = starts.top();
    if (next_start < start + placed->window.rows) return std::minmax(placed->item, next->item);
    // Columns that end before the next window's starts are passed over at once.
    const std::int64_t ld = placed->window.ld;
    const std::int64_t later = start + ((next_start - start - placed->window.rows) / ld + 1) * ld;
    if (later < EndOf(*placed)) starts.emplace(later, placed);
  }
  return std::nullopt;
}

}  // namespace

std::optional<ItemPair> FindOverlap(const Window& window, std::int64_t stride, std::int64_t count) {
  const bool stacked_in_one_column =
      stride >= window.rows && (count - 1) * stride + window.rows <= window.ld;
  if (stacked_in_one_column) return std::nullopt;
  for (std::int64_t item = 1; item < count && item * stride < SpanOf(window); ++item) {
    if (RowsMeet(window, item * stride)) return ItemPair{0, item};
  }
  return std::nullopt;
}

std::optional<ItemPair> FindOverlap(const Window& window,
                                    std::span<const autogemm::ListedItem> items) {
  const std::int64_t span = SpanOf(window);
  const auto too_near = [span](const auto& first, const auto& second) {
    return second.c_offset - first.c_offset < span;
  };
  if (std::ranges::adjacent_find(items, too_near) == items.end()) return std::nullopt;

  std::vector<PlacedWindow> windows;
  windows.reserve(items.size());
  for (const auto& item : items) windows.push_back({window, item.c_offset, std::ssize(windows)});
  return FindOverlap(std::move(windows));
}

std::optional<ItemPair> FindOverlap(std::vector<PlacedWindow> windows) {
  std::ranges::sort(windows, {}, [](const PlacedWindow& placed) {
    return std::pair(placed.offset, placed.item);
  });
  const auto any_neighbours = [&](const auto& are_so) {
    return std::ranges::adjacent_find(windows, are_so) != windows.end();
  };
  if (!any_neighbours([](const auto& x, const auto& y) { return y.offset < EndOf(x); }))
    return std::nullopt;
  return any_neighbours([](const auto& x, const auto& y) { return x.window.ld != y.window.ld; })
             ? FindOverlapOfColumns(windows)
             : FindOverlapOnCircle(windows);
}

}  // namespace clgemm::runtime
