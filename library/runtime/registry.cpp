#include "library/runtime/registry.hpp"

#include <algorithm>
#include <tuple>

#include "library/opencl/info.hpp"
#include "library/opencl/traits.hpp"
#include "library/runtime/support/immortal.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using Targets = std::vector<std::shared_ptr<RoutedTarget>>;

// Handles of sub-devices come and go, so devices are told apart by what they are.
auto Identity(const autogemm::DeviceTraits& device) {
  return std::tie(device.name, device.vendor, device.platform, device.driver_version, device.kind,
                  device.opencl_c_version, device.has_fp64, device.compute_units,
                  device.max_work_group_size, device.local_memory_bytes,
                  device.max_allocation_bytes);
}

// Where a driver counts the references of a context's objects too, this never holds, and the limit
// on targets does the work alone.
bool IsAbandoned(const RoutedTarget& routed) {
  cl_uint references = 0;
  opencl::TryInfo(routed.target.Place().context, CL_CONTEXT_REFERENCE_COUNT, references);
  return references == 1;
}

// Methods hand back what they remove, since releasing it may take long and must not hold the lock.
class Registry {
 public:
  std::shared_ptr<RoutedTarget> Find(const opencl::Place& place) {
    const std::scoped_lock lock(mutex_);
    return FindLocked(place);
  }

  std::shared_ptr<DeviceState> DeviceFor(const autogemm::DeviceTraits& traits) {
    std::unique_lock lock(mutex_);
    for (const auto& device : devices_) {
      if (Identity(device->traits) == Identity(traits)) return device;
    }
    cache::DiskCache disk = cache::DiskCache::FromEnvironment();
    const std::string notice = disk.Notice();
    auto device = devices_.emplace_back(std::make_shared<DeviceState>(traits, std::move(disk)));
    lock.unlock();
    if (!notice.empty()) Log(LogLevel::kWarning, notice);
    return device;
  }

  std::shared_ptr<RoutedTarget> Add(const opencl::Place& place, int api_version,
                                    std::shared_ptr<DeviceState> device) {
    Targets removed = RemoveIf([&](const RoutedTarget& routed) {
      return routed.target.Place().context != place.context && IsAbandoned(routed);
    });
    const std::scoped_lock lock(mutex_);
    if (auto rival = FindLocked(place)) return rival;
    targets_.insert(targets_.begin(),
                    std::make_shared<RoutedTarget>(ContextFor(place.context), place.device,
                                                   api_version, std::move(device)));
    if (targets_.size() > kMaxTargets) {
      removed.push_back(std::move(targets_.back()));
      targets_.pop_back();
    }
    return targets_.front();
  }

  template <typename Predicate>
  Targets RemoveIf(const Predicate& predicate) {
    Targets removed;
    const std::scoped_lock lock(mutex_);
    for (auto& routed : targets_) {
      if (predicate(*routed)) removed.push_back(std::move(routed));
    }
    std::erase(targets_, nullptr);
    return removed;
  }

  Targets RemoveAll() {
    const std::scoped_lock lock(mutex_);
    devices_.clear();
    return std::exchange(targets_, {});
  }

  Targets All() {
    const std::scoped_lock lock(mutex_);
    return targets_;
  }

 private:
  std::shared_ptr<RoutedTarget> FindLocked(const opencl::Place& place) {
    const auto found = std::ranges::find_if(targets_, [&](const auto& routed) {
      const opencl::Place& its = routed->target.Place();
      return its.context == place.context && its.device == place.device;
    });
    if (found == targets_.end()) return nullptr;
    std::rotate(targets_.begin(), found, std::next(found));
    return targets_.front();
  }

  std::shared_ptr<ContextState> ContextFor(cl_context context) const {
    for (const auto& routed : targets_) {
      if (routed->target.Place().context == context) return routed->target.SharedContext();
    }
    return std::make_shared<ContextState>(context);
  }

  std::mutex mutex_;
  Targets targets_;  ///< The last used first.
  std::vector<std::shared_ptr<DeviceState>> devices_;
};

}  // namespace

std::shared_ptr<RoutedTarget> TargetOf(cl_command_queue queue) {
  if (queue == nullptr) throw Error(CL_INVALID_COMMAND_QUEUE, "the queue is null");
  const opencl::Place place{opencl::Info<cl_context>(queue, CL_QUEUE_CONTEXT),
                            opencl::Info<cl_device_id>(queue, CL_QUEUE_DEVICE)};
  auto& registry = Immortal<Registry>();
  if (auto known = registry.Find(place)) return known;
  const int api_version = opencl::QueryApiVersion(place.device);
  return registry.Add(place, api_version, registry.DeviceFor(opencl::QueryTraits(place.device)));
}

void ReleaseTargets(cl_context context) {
  Immortal<Registry>().RemoveIf(
      [context](const RoutedTarget& routed) { return routed.target.Place().context == context; });
}

void ReleaseAllTargets() { Immortal<Registry>().RemoveAll(); }

void ShrinkScratchPools(std::int64_t bytes) {
  for (const auto& routed : Immortal<Registry>().All()) {
    routed->target.Context().scratch.ShrinkTo(bytes);
  }
}

}  // namespace clgemm::runtime
