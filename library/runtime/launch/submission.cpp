#include "library/runtime/launch/submission.hpp"

#include "library/opencl/info.hpp"
#include "library/runtime/support/failure.hpp"

namespace clgemm::runtime {

using autogemm::Slot;

// A caller that uses events gets chained launches on any queue: only so is a failure of the wait
// list, or of an early launch, sure to reach the last one and its event.
Submission::Submission(LaunchResources& resources, cl_command_queue queue, const Options& options,
                       std::int64_t scratch_cap)
    : resources_(resources),
      queue_(queue),
      options_(options),
      scratch_cap_(scratch_cap),
      chained_(options.event != nullptr || !options.wait_list.empty()) {}

void Submission::Bind(Request& request) {
  bindings_.accumulator = autogemm::AccumulatorOf(request.problem.c.type);
  bindings_.alpha = request.alpha;
  bindings_.beta = request.beta;
  const std::size_t slots = request.IsPlain() ? kPlainSlots : request.uses.size();
  for (std::size_t slot = 0; slot < slots; ++slot) {
    bindings_.buffers[slot] = request.uses[slot].buffer;
    bindings_.pointers[slot] = request.uses[slot].svm.pointer;
    bindings_.origins[slot] = request.uses[slot].origin;
  }
  if (!request.items.empty()) {
    items_ = resources_.shared->item_tables.Get(std::move(request.items));
    bindings_.Buffer(request.problem.listed ? Slot::kItems : Slot::kCounts) = items_->buffer.get();
  }
}

std::unique_ptr<LaunchRefusal> Submission::TryEnqueue(const Executable& executable) {
  const bool uses_pool = executable.scratch_bytes > 0 && options_.workspace == nullptr;
  try {
    if (executable.kernels.size() > 1 && !InOrder()) chained_ = true;
    // A call that waits starts when the caller has long left its core.
    if (executable.plans.front().wants_every_core && options_.wait_list.empty()) {
      resources_.spreader.BeforeLaunchOnEveryCore(queue_);
    }
    if (uses_pool) return EnqueueWithPool(executable) ? nullptr : std::make_unique<LaunchRefusal>();
    bindings_.Buffer(Slot::kScratch) = executable.scratch_bytes > 0 ? options_.workspace : nullptr;
    Enqueue(executable);
    return nullptr;
  } catch (const std::exception&) {
    return std::make_unique<LaunchRefusal>(
        LaunchRefusal{CurrentFailure(), uses_pool, output_modified_});
  }
}

void Submission::Finish() {
  if (chained_ && last_event_ == nullptr) {
    last_event_ = opencl::EnqueueMarker(queue_, resources_.api_version, options_.wait_list);
  }
  if (options_.event != nullptr) *options_.event = last_event_.release();
  if (last_event_ != nullptr) resources_.shared->events.Hold(std::move(last_event_));
}

bool Submission::EnqueueWithPool(const Executable& executable) {
  ScratchPool::Lease lease =
      resources_.shared->scratch.Acquire({.queue = queue_,
                                          .in_order = InOrder(),
                                          .api_version = resources_.api_version,
                                          .bytes = executable.scratch_bytes,
                                          .cap = scratch_cap_,
                                          .largest_block = resources_.max_allocation_bytes});
  if (!lease) return false;
  // Much scratch should be known to be free as soon as it is. An event costs NVIDIA 3 us, which
  // only the long launches that use so much can hide.
  if (!InOrder() || executable.scratch_bytes > scratch_cap_ / 16) chained_ = true;
  bindings_.Buffer(Slot::kScratch) = lease.Buffer();
  Enqueue(executable);
  lease.SetLastUse(last_event_.get());
  return true;
}

void Submission::Enqueue(const Executable& executable) {
  auto kernel = executable.kernels.begin();
  for (const autogemm::Plan& plan : executable.plans) {
    for (const autogemm::Launch& launch : plan.launches) {
      cl_event before = last_event_.get();
      cl_event event = nullptr;
      (*kernel++)->Enqueue(queue_, launch, bindings_,
                           before != nullptr ? std::span<const cl_event>(&before, 1)
                                             : std::span<const cl_event>(options_.wait_list),
                           chained_ ? &event : nullptr);
      if (before != nullptr) resources_.shared->events.Hold(std::move(last_event_));
      last_event_.reset(event);
    }
    output_modified_ = true;
    // A watchdog times what the driver hands the device at once, which may be many launches.
    if (executable.plans.size() > 1) clFlush(queue_);
  }
}

// Asked only when it matters, which for one launch without scratch it does not.
bool Submission::InOrder() {
  if (!in_order_) {
    const auto properties = opencl::Info<cl_command_queue_properties>(queue_, CL_QUEUE_PROPERTIES);
    in_order_ = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }
  return *in_order_;
}

}  // namespace clgemm::runtime
