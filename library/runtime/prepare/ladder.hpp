// The ladders of the problems that one device of one context has met, and how each rung has fared.
#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>

#include "library/runtime/prepare/backlog.hpp"
#include "library/runtime/prepare/kernels.hpp"
#include "library/select/ladder.hpp"

namespace clgemm::runtime {

/// Shared by every context on devices with these traits. It holds no OpenCL object.
class KnownDevice {
 public:
  KnownDevice(const autogemm::DeviceTraits& traits, int index_in_platform, cache::DiskCache disk)
      : compiler(traits, std::move(disk)), backlog(compiler, index_in_platform) {}

  /// Read at first use, which a program that names its variants never pays for.
  const database::Tunings& TuningsFor(const select::Demands& demands);

  Compiler compiler;
  Backlog backlog;

 private:
  std::mutex mutex_;
  std::optional<database::Tunings> tunings_;
  const database::Tunings no_tunings_;
};

/// A rung and its history. The ladder's mutex guards all but the rung, which never changes.
struct Step {
  using Clock = std::chrono::steady_clock;

  bool IsHeldBack() const { return failure && Clock::now() < retry_at; }

  const select::Rung rung;
  std::shared_ptr<const Executable> executable{};
  bool proved = false;
  std::shared_ptr<Order> order{};  ///< Once it has been looked up.
  std::optional<Attempt> failure{};
  int shortages = 0;  ///< In a row.
  Clock::time_point retry_at{};
};

struct Ladder {
  explicit Ladder(select::Rung top, std::string_view variant = {}) : named_variant(variant) {
    steps.push_back({std::move(top)});
  }

  const std::string named_variant;  ///< What the key in the table points to.
  std::mutex mutex;
  std::list<Step> steps;
  bool complete = false;  ///< The rungs below the top are listed only once they are needed.
  std::shared_ptr<Ladder> interim;  ///< What runs while the current rung is not ready.
  int arrivals_seen = -1;           ///< Backlog::arrivals, when a better interim was last sought.
};

/// Thread-safe.
class Ladders {
 public:
  Ladders(const opencl::Place& place, std::shared_ptr<KnownDevice> known_device);

  const autogemm::DeviceTraits& Traits() const { return device->compiler.Device(); }

  /// A hit allocates nothing. Throws as select::TopRung does.
  std::shared_ptr<Ladder> For(const autogemm::Problem& problem, const select::Demands& demands,
                              bool strict);

  /// A variant that selection passed over, whose kernels are ready and that takes under `seconds`.
  std::optional<select::Rung> FindReadyRunnerUp(const autogemm::Problem& problem,
                                                const select::Demands& demands, double seconds,
                                                bool prove) const;

  const std::shared_ptr<KnownDevice> device;
  Kernels kernels;

 private:
  using Key = std::tuple<autogemm::Problem, select::Demands>;
  using KeyView = std::tuple<const autogemm::Problem&, const select::Demands&>;

  struct KeyHash {
    using is_transparent = void;
    std::size_t operator()(KeyView key) const;
  };

  std::shared_ptr<Ladder> Add(const autogemm::Problem& problem, select::Demands demands,
                              bool strict);
  select::Rung Select(const autogemm::Problem& problem, const select::Demands& demands,
                      bool strict) const;

  std::mutex mutex_;
  BoundedCache<Key, std::shared_ptr<Ladder>, KeyHash> ladders_;
};

}  // namespace clgemm::runtime
