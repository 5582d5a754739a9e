// A map that forgets what has not been used for a while, so that no workload makes it grow for
// ever.
#pragma once

#include <cstddef>
#include <functional>
#include <unordered_map>
#include <utility>

namespace clgemm::runtime {

/// Keeps at least the `capacity` most recently used entries, and at most twice as many. Two
/// generations take the place of a list by age, so a hit writes nothing. Not thread-safe.
template <typename Key, typename Value, typename Hash = std::hash<Key>>
class BoundedCache {
 public:
  explicit BoundedCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null if there is none. The pointer lasts until the next call. With a transparent Hash, `key`
  /// may be a view of a Key.
  template <typename KeyOrView = Key>
  Value* Find(const KeyOrView& key) {
    if (const auto found = young_.find(key); found != young_.end()) return &found->second;
    const auto found = old_.find(key);
    if (found == old_.end()) return nullptr;
    auto node = old_.extract(found);
    MakeRoom();
    return &young_.insert(std::move(node)).position->second;
  }

  Value& Insert(Key key, Value value) {
    Erase(key);
    MakeRoom();
    return young_.emplace(std::move(key), std::move(value)).first->second;
  }

  void Erase(const Key& key) {
    young_.erase(key);
    old_.erase(key);
  }

 private:
  void MakeRoom() {
    if (young_.size() < capacity_) return;
    old_.swap(young_);
    young_.clear();
  }

  std::size_t capacity_;
  std::unordered_map<Key, Value, Hash, std::equal_to<>> young_;
  std::unordered_map<Key, Value, Hash, std::equal_to<>> old_;
};

}  // namespace clgemm::runtime
