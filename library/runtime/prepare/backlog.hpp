// The kernels that a program has asked for on one kind of device, and what their absence has cost
// it so far. That decides when they are built, and whether by the helper process or by the caller.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "library/platform/child_process.hpp"
#include "library/runtime/prepare/compiler.hpp"
#include "library/runtime/support/settings.hpp"
#include "library/select/ladder.hpp"

namespace clgemm::runtime {

/// The kernels of a rung. All problems whose rungs have the same ones share it.
struct Order {
  /// They can be had without compiling, or are known to fail.
  std::atomic<bool> settled = false;
  std::atomic<bool> failed = false;
  std::atomic<bool> loaded = false;  ///< This process has had them.
  cache::Key key{};
  std::vector<autogemm::KernelSpec> kernels{};
  bool prove = true;
  std::string job{};         ///< As the helper takes it.
  double build_seconds = 0;  ///< Expected.

  // The backlog's mutex guards the rest.
  double lost_seconds = 0;    ///< By calls that ran a slower kernel, as the models estimate.
  double waited_seconds = 0;  ///< For the helper, counting threads that wait together once.
  std::chrono::steady_clock::time_point waited_until{};
  double urgency_sent = 0;  ///< 0 unless the helper has the order.
  int crashes = 0;
  bool beyond_helper = false;  ///< The helper finished, and left nothing in the cache.
};

/// The most that a call waits for the helper, which may have other builds to finish first.
inline double LongestWait(const Settings& settings) { return 4.0 * settings.build_timeout_seconds; }

/// Thread-safe. It has no thread: calls that run a slower kernel look after the helper.
class Backlog {
 public:
  /// `index_in_platform` is that of the card on which the helper works.
  Backlog(Compiler& compiler, int index_in_platform);

  /// Reads the disk cache the first time that it meets these kernels.
  std::shared_ptr<Order> OrderFor(const autogemm::Problem& problem, const select::Rung& rung,
                                  bool prove);
  /// The same for any kernels. `job` tells the helper how to build them.
  std::shared_ptr<Order> OrderFor(std::vector<autogemm::KernelSpec> kernels, bool prove,
                                  const std::function<std::string()>& job);

  /// Notes that a call would lose `seconds` for want of the order's kernels, and waits for the
  /// helper if that would pay. True if the call should get them after all: they have arrived, or
  /// there is no helper and the losses would pay for a build.
  bool ChargeLoss(const std::shared_ptr<Order>& order, double seconds, const Settings& settings);

  /// Has the helper build them first, and waits until the order has been waited for so long in all.
  void Await(const std::shared_ptr<Order>& order, double seconds, const Settings& settings);

  bool MayHaveHelper(const Settings& settings) const;

  /// Grows whenever kernels have been built, by the helper or by a call.
  std::atomic<int> arrivals = 0;

 private:
  using Clock = std::chrono::steady_clock;

  struct KernelsHash {
    std::size_t operator()(const std::vector<autogemm::KernelSpec>& kernels) const;
  };

  // These are called with the mutex held.
  bool Send(const std::shared_ptr<Order>& order, double urgency, const Settings& settings);
  void StartHelper(const Settings& settings);
  void ReadReplies();
  void DropHelper();
  void Refuse(Order& order, const char* fault);

  Compiler& compiler_;
  const int index_in_platform_;
  std::mutex mutex_;
  BoundedCache<std::vector<autogemm::KernelSpec>, std::shared_ptr<Order>, KernelsHash> orders_;
  std::map<std::string, std::shared_ptr<Order>> sent_;  ///< By their keys' digests.
  std::unique_ptr<platform::ChildProcess> helper_;
  std::int64_t helpers_parent_ = 0;
  bool helper_is_ready_ = false;
  std::atomic<int> failed_starts_ = 0;
  std::shared_ptr<Order> started_;
  Clock::time_point next_read_;
};

}  // namespace clgemm::runtime
