// Finds a problem's ladder among those of one target. A hit allocates nothing.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "library/runtime/prepare/ladder.hpp"

namespace clgemm::runtime {

/// Thread-safe.
class Routes {
 public:
  Routes();

  /// `wish` is Options::variant. Throws as ChooseFirstRung does.
  std::shared_ptr<LadderWalk> For(DeviceState& device, const autogemm::Problem& problem,
                                  std::string_view wish, bool strict);

 private:
  struct Key {
    autogemm::Problem problem;
    std::string_view wish;

    bool operator==(const Key&) const = default;
  };

  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };

  struct Route {
    std::unique_ptr<const std::string> wish;  ///< What its key's `wish` points to.
    std::shared_ptr<LadderWalk> ladder;
  };

  std::mutex mutex_;
  BoundedCache<Key, Route, KeyHash> routes_;
};

}  // namespace clgemm::runtime
