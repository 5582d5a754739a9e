#include "library/runtime/executor.hpp"

#include <bit>
#include <cstring>

#include "library/opencl/status.hpp"

namespace clgemm::runtime {

using autogemm::Argument;

void SharedKernel::SetArguments(std::span<const Argument> arguments, const Bindings& bindings) {
  current_.resize(arguments.size());
  const auto scalar_size = static_cast<std::size_t>(autogemm::SizeOf(bindings.accumulator));
  const auto value_of = [](const auto& object, std::size_t size) {
    Value value{.size = size};
    std::memcpy(value.words.data(), &object, sizeof(object));
    return value;
  };
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    Value value;
    bool may_be_stale = false;
    switch (argument.kind) {
      case Argument::Kind::kLong:
        value = value_of(argument.value, sizeof(cl_long));
        break;
      case Argument::Kind::kInt:
        value = value_of(static_cast<cl_int>(argument.value), sizeof(cl_int));
        break;
      case Argument::Kind::kBuffer: {
        const auto handle = std::bit_cast<std::uintptr_t>(
            bindings.buffers[static_cast<std::size_t>(argument.value)]);
        value = value_of(handle, sizeof(handle));
        may_be_stale = handle != 0;  // The same handle may be another buffer by now.
        break;
      }
      case Argument::Kind::kAlpha:
        value = value_of(bindings.alpha, scalar_size);
        break;
      case Argument::Kind::kBeta:
        value = value_of(bindings.beta, scalar_size);
        break;
      case Argument::Kind::kScalar:
        value = value_of(EncodeScalar(bindings.accumulator, static_cast<double>(argument.value)),
                         scalar_size);
        break;
    }
    Value& current = current_[index];
    const bool same = current.size == value.size && current.words[0] == value.words[0] &&
                      current.words[1] == value.words[1];
    if (same && !may_be_stale) continue;
    current = {value.words, 0};
    opencl::Check(clSetKernelArg(compiled_.kernel.get(), static_cast<cl_uint>(index), value.size,
                                 current.words.data()),
                  "clSetKernelArg");
    current.size = value.size;
  }
}

void SharedKernel::Enqueue(cl_command_queue queue, const autogemm::Launch& launch,
                           const Bindings& bindings, std::span<const cl_event> wait_list,
                           cl_event* event) {
  const auto work_items = static_cast<std::size_t>(launch.work_items);
  const auto group_size = static_cast<std::size_t>(launch.group_size);
  const std::scoped_lock lock(mutex_);
  SetArguments(launch.arguments, bindings);
  const cl_int status = clEnqueueNDRangeKernel(
      queue, compiled_.kernel.get(), 1, nullptr, &work_items,
      group_size > 0 ? &group_size : nullptr, static_cast<cl_uint>(wait_list.size()),
      wait_list.empty() ? nullptr : wait_list.data(), event);
  if (status != CL_SUCCESS) {
    opencl::Throw(status, "clEnqueueNDRangeKernel of " + std::string(launch.kernel.source->entry));
  }
}

void Submission::Enqueue(const Executable& executable, const Bindings& bindings) {
  auto kernel = executable.kernels.begin();
  for (const autogemm::Plan& plan : executable.plans) {
    for (const autogemm::Launch& launch : plan.launches) Enqueue(**kernel++, launch, bindings);
    output_modified_ = true;
  }
}

void Submission::Enqueue(SharedKernel& kernel, const autogemm::Launch& launch,
                         const Bindings& bindings) {
  cl_event before = last_event_.get();
  cl_event event = nullptr;
  kernel.Enqueue(queue_, launch, bindings, before != nullptr ? std::span(&before, 1) : wait_list_,
                 chained_ ? &event : nullptr);
  wait_list_ = {};
  last_event_.reset(event);
}

}  // namespace clgemm::runtime
