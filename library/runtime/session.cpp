#include "library/runtime/session.hpp"

#include <algorithm>
#include <tuple>

#include "library/opencl/devices.hpp"
#include "library/opencl/info.hpp"
#include "library/opencl/traits.hpp"
#include "library/runtime/support/immortal.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using Sessions = std::vector<std::shared_ptr<Session>>;

// Handles of sub-devices come and go, so devices are told apart by what they are.
auto Identity(const autogemm::DeviceTraits& device) {
  return std::tie(device.name, device.vendor, device.platform, device.driver_version, device.kind,
                  device.opencl_c_version, device.has_fp64, device.compute_units,
                  device.max_work_group_size, device.local_memory_bytes,
                  device.max_allocation_bytes);
}

// Where a driver counts the references of a context's objects too, this never holds, and the limit
// on sessions does the work alone.
bool IsAbandoned(const Session& session) {
  cl_uint references = 0;
  opencl::TryInfo(session.place.context, CL_CONTEXT_REFERENCE_COUNT, references);
  return references == 1;
}

// Methods hand back what they remove, since releasing it may take long and must not hold the lock.
class Registry {
 public:
  std::shared_ptr<Session> Find(const opencl::Place& place) {
    const std::scoped_lock lock(mutex_);
    return FindLocked(place);
  }

  std::shared_ptr<KnownDevice> DeviceFor(cl_device_id id) {
    const autogemm::DeviceTraits traits = opencl::QueryTraits(id);
    const int index = opencl::IndexInPlatform(id);
    std::unique_lock lock(mutex_);
    for (const auto& device : devices_) {
      if (Identity(device->compiler.Device()) == Identity(traits)) return device;
    }
    cache::DiskCache disk = cache::DiskCache::FromEnvironment();
    const std::string notice = disk.Notice();
    auto device =
        devices_.emplace_back(std::make_shared<KnownDevice>(traits, index, std::move(disk)));
    lock.unlock();
    if (!notice.empty()) Log(LogLevel::kWarning, notice);
    return device;
  }

  std::shared_ptr<Session> Add(const opencl::Place& place, int api_version,
                               const std::shared_ptr<KnownDevice>& device) {
    Sessions removed = RemoveIf([&](const Session& session) {
      return session.place.context != place.context && IsAbandoned(session);
    });
    const std::scoped_lock lock(mutex_);
    if (auto rival = FindLocked(place)) return rival;
    sessions_.insert(sessions_.begin(),
                     std::make_shared<Session>(ContextFor(place.context, device->compiler.Device()),
                                               place.device, api_version, device));
    if (sessions_.size() > kMaxSessions) {
      removed.push_back(std::move(sessions_.back()));
      sessions_.pop_back();
    }
    return sessions_.front();
  }

  template <typename Predicate>
  Sessions RemoveIf(const Predicate& predicate) {
    Sessions removed;
    const std::scoped_lock lock(mutex_);
    for (auto& session : sessions_) {
      if (predicate(*session)) removed.push_back(std::move(session));
    }
    std::erase(sessions_, nullptr);
    return removed;
  }

  Sessions RemoveAll() {
    const std::scoped_lock lock(mutex_);
    devices_.clear();
    return std::exchange(sessions_, {});
  }

  Sessions All() {
    const std::scoped_lock lock(mutex_);
    return sessions_;
  }

 private:
  std::shared_ptr<Session> FindLocked(const opencl::Place& place) {
    const auto found = std::ranges::find_if(sessions_, [&](const auto& session) {
      const opencl::Place& its = session->place;
      return its.context == place.context && its.device == place.device;
    });
    if (found == sessions_.end()) return nullptr;
    std::rotate(sessions_.begin(), found, std::next(found));
    return sessions_.front();
  }

  std::shared_ptr<ContextResources> ContextFor(cl_context context,
                                               const autogemm::DeviceTraits& device) const {
    for (const auto& session : sessions_) {
      if (session->place.context == context) return session->resources.shared;
    }
    return std::make_shared<ContextResources>(context, device);
  }

  std::mutex mutex_;
  Sessions sessions_;  ///< The last used first.
  std::vector<std::shared_ptr<KnownDevice>> devices_;
};

}  // namespace

Session::Session(std::shared_ptr<ContextResources> context, cl_device_id device, int api_version,
                 const std::shared_ptr<KnownDevice>& known_device)
    : place{context->context.get(), device},
      resources{std::move(context),
                api_version,
                known_device->compiler.Device().max_allocation_bytes,
                {device, known_device->compiler.Device()}},
      ladders(place, known_device) {}

std::shared_ptr<Session> SessionOf(cl_command_queue queue) {
  if (queue == nullptr) throw Error(CL_INVALID_COMMAND_QUEUE, "the queue is null");
  const opencl::Place place{opencl::Info<cl_context>(queue, CL_QUEUE_CONTEXT),
                            opencl::Info<cl_device_id>(queue, CL_QUEUE_DEVICE)};
  auto& registry = Immortal<Registry>();
  if (auto known = registry.Find(place)) return known;
  const int api_version = opencl::QueryApiVersion(place.device);
  return registry.Add(place, api_version, registry.DeviceFor(place.device));
}

void ReleaseSessions(cl_context context) {
  Immortal<Registry>().RemoveIf(
      [context](const Session& session) { return session.place.context == context; });
}

void ReleaseAllSessions() { Immortal<Registry>().RemoveAll(); }

void ShrinkScratchPools(std::int64_t bytes) {
  for (const auto& session : Immortal<Registry>().All()) {
    session->resources.shared->scratch.ShrinkTo(bytes);
  }
}

}  // namespace clgemm::runtime
