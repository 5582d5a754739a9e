// Plans whose kernels have been built, and how one launch of them gets its arguments.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "autogemm/model/plan.hpp"
#include "library/opencl/handles.hpp"
#include "library/runtime/validate/scalar.hpp"

namespace clgemm::runtime {

using autogemm::kSlotCount;

/// By Slot: the elements of a buffer from which a plan's offsets count.
using Origins = std::array<std::int64_t, kSlotCount>;

/// What a plan's arguments refer to.
struct Bindings {
  std::array<cl_mem, kSlotCount> buffers{};        ///< By Slot.
  std::array<const void*, kSlotCount> pointers{};  ///< Shared virtual memory in a buffer's place.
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
  SharedKernel(opencl::Program program, opencl::Kernel kernel)
      : program_(std::move(program)), kernel_(std::move(kernel)) {}

  cl_kernel Handle() const { return kernel_.get(); }

  /// `event` may be null. Throws clgemm::Error.
  void Enqueue(cl_command_queue queue, const autogemm::Launch& launch, const Bindings& bindings,
               std::span<const cl_event> wait_list, cl_event* event);

 private:
  void SetArguments(std::span<const autogemm::Argument> arguments, const Bindings& bindings);

  const opencl::Program program_;
  const opencl::Kernel kernel_;
  std::mutex mutex_;
  /// Room for the values that the kernel object holds; no Argument's is larger than a scalar.
  std::vector<ScalarBytes> held_;
  bool holds_all_ = false;
};

/// The plans of one problem with their kernels. It never changes, so one thread may put a better
/// one in its place while others launch it.
struct Executable {
  std::vector<autogemm::Plan> plans;
  std::vector<std::shared_ptr<SharedKernel>> kernels;  ///< One for each launch, in order.
  std::int64_t scratch_bytes = 0;
};

}  // namespace clgemm::runtime
