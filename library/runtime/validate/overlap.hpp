// Finds items of a batch whose outputs share an element. Outputs may interleave, as the tiles of
// one large matrix do, so comparing their ranges of addresses is not enough.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "autogemm/model/problem.hpp"

namespace clgemm::runtime {

/// A column-major matrix that is not empty, with `ld` at least `rows`.
struct Window {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t ld = 1;
};

struct PlacedWindow {
  Window window;
  std::int64_t offset = 0;
  std::int64_t item = 0;
};

/// The indices of two items, the lower first.
using ItemPair = std::pair<std::int64_t, std::int64_t>;

std::optional<ItemPair> FindOverlap(const Window& window, std::int64_t stride, std::int64_t count);
std::optional<ItemPair> FindOverlap(const Window& window,
                                    std::span<const autogemm::ListedItem> items);
std::optional<ItemPair> FindOverlap(std::vector<PlacedWindow> windows);

}  // namespace clgemm::runtime
