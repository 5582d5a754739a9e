#include "library/runtime/launch/dispatch.hpp"

#include "library/opencl/info.hpp"

namespace clgemm::runtime {

using autogemm::Slot;

// A caller that uses events gets chained launches on any queue: only so is a failure of the wait
// list, or of an early launch, sure to reach the last one and its event.
Dispatch::Dispatch(Target& target, cl_command_queue queue, Request& request, const Options& options,
                   std::int64_t scratch_cap)
    : target_(target),
      queue_(queue),
      options_(options),
      scratch_cap_(scratch_cap),
      bindings_{.accumulator = autogemm::AccumulatorOf(request.problem.InputType()),
                .alpha = request.alpha,
                .beta = request.beta},
      submission_(queue, options.wait_list,
                  options.event != nullptr || !options.wait_list.empty()) {
  for (const Slot slot : autogemm::kOperandSlots) {
    bindings_.Buffer(slot) = request.Use(slot).buffer;
    bindings_.origins[static_cast<std::size_t>(slot)] = request.Use(slot).origin;
  }
  if (request.problem.listed) {
    items_ = target.Context().item_tables.Get(std::move(request.items));
    bindings_.Buffer(Slot::kItems) = items_->buffer.get();
  }
}

bool Dispatch::Enqueue(const Executable& executable) {
  if (executable.kernels.size() > 1 && !InOrder()) submission_.Chain();
  // A call that waits starts when the caller has long left its core.
  if (executable.plans.front().wants_every_core && options_.wait_list.empty()) {
    target_.Spreader().BeforeLaunchOnEveryCore(queue_);
  }
  if (!UsesPool(executable)) {
    bindings_.Buffer(Slot::kScratch) = executable.scratch_bytes > 0 ? options_.workspace : nullptr;
    submission_.Enqueue(executable, bindings_);
    return true;
  }
  ScratchPool::Lease lease =
      target_.Context().scratch.Acquire({.queue = queue_,
                                         .in_order = InOrder(),
                                         .api_version = target_.ApiVersion(),
                                         .bytes = executable.scratch_bytes,
                                         .cap = scratch_cap_,
                                         .largest_block = target_.Traits().max_allocation_bytes});
  if (!lease) return false;
  // Much scratch should be known to be free as soon as it is. An event costs NVIDIA 3 us, which
  // only the long launches that use so much can hide.
  if (!InOrder() || executable.scratch_bytes > scratch_cap_ / 16) submission_.Chain();
  bindings_.Buffer(Slot::kScratch) = lease.Buffer();
  submission_.Enqueue(executable, bindings_);
  lease.SetLastUse(submission_.LastEvent().get());
  return true;
}

void Dispatch::Finish() {
  if (options_.event != nullptr) *options_.event = submission_.LastEvent().release();
}

// Asked only when it matters, which for one launch without scratch it does not.
bool Dispatch::InOrder() {
  if (!in_order_) {
    const auto properties = opencl::Info<cl_command_queue_properties>(queue_, CL_QUEUE_PROPERTIES);
    in_order_ = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }
  return *in_order_;
}

}  // namespace clgemm::runtime
