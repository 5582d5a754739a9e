// One call on its way to the queue: its buffers, its scratch and its events.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "library/runtime/launch/executable.hpp"
#include "library/runtime/launch/item_tables.hpp"
#include "library/runtime/launch/scratch_pool.hpp"
#include "library/runtime/launch/thread_spreader.hpp"
#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

/// Shared by the devices of a context. It holds the context, so its handle cannot become another's.
struct ContextResources {
  ContextResources(cl_context handle, const autogemm::DeviceTraits& device)
      : context(opencl::Retain(handle)),
        events(device.IsPocl()),
        scratch(handle, events),
        item_tables(handle) {}

  const opencl::Context context;
  PendingEvents events;
  ScratchPool scratch;
  ItemTables item_tables;
};

/// What the launches on one device of one context draw on.
struct LaunchResources {
  const std::shared_ptr<ContextResources> shared;
  const int api_version;
  const std::int64_t max_allocation_bytes;
  ThreadSpreader spreader;
};

/// Why an executable did not get onto the queue.
struct LaunchRefusal {
  std::optional<Attempt> failure{};  ///< Empty if it is only that the pool's scratch is in use.
  bool uses_pool = false;
  bool output_modified = false;  ///< If so, no other executable may take its place.
};

/// Keeps the launches of a call in order, also those of an executable that is given up midway.
class Submission {
 public:
  /// The arguments outlive it. `scratch_cap` is the most that the context's pool may hold.
  Submission(LaunchResources& resources, cl_command_queue queue, const Options& options,
             std::int64_t scratch_cap);

  /// Takes the request's buffers, scalars and items.
  void Bind(Request& request);
  void Bind(const Bindings& bindings) { bindings_ = bindings; }

  /// Null if all of its launches are on the queue.
  std::unique_ptr<LaunchRefusal> TryEnqueue(const Executable& executable);

  /// Hands the caller its event. If nothing was enqueued, the wait list is still honoured.
  void Finish();

 private:
  bool EnqueueWithPool(const Executable& executable);
  void Enqueue(const Executable& executable);
  bool InOrder();

  LaunchResources& resources_;
  cl_command_queue queue_;
  const Options& options_;
  std::int64_t scratch_cap_;
  Bindings bindings_;
  std::shared_ptr<const ItemTables::Table> items_;
  std::optional<bool> in_order_;
  /// Each launch waits for the event of the one before. Otherwise the queue is trusted to run them
  /// in order, and no event is made.
  bool chained_;
  bool output_modified_ = false;
  opencl::Event last_event_;
};

}  // namespace clgemm::runtime
