// Two windows share an element exactly when their starts are less than one window's span apart,
// and their first rows, taken round a circle of `ld` rows, are less than `rows` apart.
#include "library/runtime/validate/overlap.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace clgemm::runtime {
namespace {

std::int64_t SpanOf(const Window& window) { return (window.columns - 1) * window.ld + window.rows; }

bool RowsMeet(const Window& window, std::int64_t distance) {
  const std::int64_t shift = (distance < 0 ? -distance : distance) % window.ld;
  return shift < window.rows || window.ld - shift < window.rows;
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

  std::vector<std::pair<std::int64_t, std::int64_t>> starts;  // An offset and its item.
  starts.reserve(items.size());
  for (const auto& item : items) starts.emplace_back(item.c_offset, std::ssize(starts));
  std::ranges::sort(starts);

  // Of the windows that reach the current one, only its two neighbours on the circle can meet it.
  std::map<std::int64_t, std::int64_t> item_by_row;
  auto oldest = starts.begin();
  for (const auto& [offset, item] : starts) {
    for (; offset - oldest->first >= span; ++oldest) item_by_row.erase(oldest->first % window.ld);
    const std::int64_t row = offset % window.ld;
    if (!item_by_row.empty()) {
      const auto bound = item_by_row.lower_bound(row);
      const auto after = bound == item_by_row.end() ? item_by_row.begin() : bound;
      const auto before = std::prev(bound == item_by_row.begin() ? item_by_row.end() : bound);
      for (const auto& other : {before, after}) {
        if (RowsMeet(window, other->first - row)) return std::minmax(other->second, item);
      }
    }
    item_by_row.emplace(row, item);
  }
  return std::nullopt;
}

}  // namespace clgemm::runtime
