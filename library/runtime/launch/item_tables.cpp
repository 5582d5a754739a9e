#include "library/runtime/launch/item_tables.hpp"

#include <algorithm>
#include <cstring>

namespace clgemm::runtime {
namespace {

constexpr std::size_t kMaxTables = 32;
constexpr std::size_t kMaxKeptItems = std::size_t{1} << 18;  // 16 MiB.

}  // namespace

std::shared_ptr<const ItemTables::Table> ItemTables::Get(std::vector<autogemm::ListedItem> items) {
  const std::size_t bytes = items.size() * sizeof(autogemm::ListedItem);
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const auto& table) {
    return table->items.size() == items.size() &&
           std::memcmp(table->items.data(), items.data(), bytes) == 0;
  });
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
    return recent_.front();
  }

  opencl::Buffer buffer = opencl::CreateBuffer(context_, bytes, items.data());
  auto table = std::make_shared<const Table>(Table{std::move(items), std::move(buffer)});
  recent_.push_front(table);
  std::size_t kept_items = 0;
  for (const auto& each : recent_) kept_items += each->items.size();
  while (recent_.size() > kMaxTables || kept_items > kMaxKeptItems) {
    kept_items -= recent_.back()->items.size();
    recent_.pop_back();
  }
  return table;
}

}  // namespace clgemm::runtime
