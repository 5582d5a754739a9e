// The one executor: enqueues the launches of any family's plans. It allocates nothing.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "autogemm/model/plan.hpp"
#include "library/runtime/prepare/compiler.hpp"
#include "library/runtime/validate/scalar.hpp"

namespace clgemm::runtime {

using autogemm::kSlotCount;

/// By Slot: the elements of a buffer from which a plan's offsets count.
using Origins = std::array<std::int64_t, kSlotCount>;

/// What a plan's arguments refer to.
struct Bindings {
  std::array<cl_mem, kSlotCount> buffers{};  ///< By Slot.
  Origins origins{};
  DataType accumulator = DataType::kFloat;
  ScalarBytes alpha{};
  ScalarBytes beta{};

  cl_mem& Buffer(autogemm::Slot slot) { return buffers[static_cast<std::size_t>(slot)]; }
};

/// A kernel object that threads share. OpenCL keeps the arguments in the object, so they are set
/// and used under one lock, and those that have not changed are not set again.
class SharedKernel {
 public:
  explicit SharedKernel(CompiledKernel compiled) : compiled_(std::move(compiled)) {}

  const CompiledKernel& Compiled() const { return compiled_; }

  /// `event` may be null. Throws clgemm::Error.
  void Enqueue(cl_command_queue queue, const autogemm::Launch& launch, const Bindings& bindings,
               std::span<const cl_event> wait_list, cl_event* event);

 private:
  void SetArguments(std::span<const autogemm::Argument> arguments, const Bindings& bindings);

  const CompiledKernel compiled_;
  std::mutex mutex_;
  /// Room for the values that the kernel object holds; no Argument's is larger than a scalar.
  std::vector<ScalarBytes> held_;
  bool holds_all_ = false;
};

/// The plans of one problem, whose kernels have all been built.
struct Executable {
  std::vector<autogemm::Plan> plans;
  std::vector<std::shared_ptr<SharedKernel>> kernels;  ///< One for each launch, in order.
  std::int64_t scratch_bytes = 0;
};

/// Keeps the launches of one call in order, also those of a plan that is given up midway.
class Submission {
 public:
  /// With `chained`, each launch waits for the event of the one before; without, the queue is
  /// trusted to run them in order, and no event is made.
  Submission(cl_command_queue queue, std::span<const cl_event> wait_list, bool chained)
      : queue_(queue), wait_list_(wait_list), chained_(chained) {}

  /// Lasts for the rest of the call.
  void Chain() { chained_ = true; }

  /// Throws clgemm::Error; what was enqueued until then stays so.
  void Enqueue(const Executable& executable, const Bindings& bindings);

  bool OutputModified() const { return output_modified_; }

  /// The event of the last launch; null unless it was chained.
  opencl::Event& LastEvent() { return last_event_; }

 private:
  void Enqueue(SharedKernel& kernel, const autogemm::Launch& launch, const Bindings& bindings);

  cl_command_queue queue_;
  std::span<const cl_event> wait_list_;
  bool chained_;
  bool output_modified_ = false;
  opencl::Event last_event_;
};

}  // namespace clgemm::runtime
