#include "library/runtime/executor.hpp"

#include <algorithm>

#include "library/opencl/status.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Argument;
using Kind = Argument::Kind;

// Neither is an argument of any plan.
constexpr Argument kUnknown{Kind::kBuffer, -1};
constexpr Argument kNullBuffer{Kind::kBuffer, -2};

}  // namespace

void SharedKernel::SetArguments(std::span<const Argument> arguments, const Bindings& bindings) {
  held_.resize(arguments.size(), kUnknown);
  if (bindings.alpha != held_alpha_) std::ranges::replace(held_, Argument{Kind::kAlpha}, kUnknown);
  if (bindings.beta != held_beta_) std::ranges::replace(held_, Argument{Kind::kBeta}, kUnknown);
  if (bindings.origins != held_origins_) {
    const auto is_offset = [](const Argument& held) { return held.origin != Argument::kNoOrigin; };
    std::ranges::replace_if(held_, is_offset, kUnknown);
  }
  held_origins_ = bindings.origins;
  held_alpha_ = bindings.alpha;
  held_beta_ = bindings.beta;
  cl_uint index = 0;
  for (std::span<Argument> held = held_; !held.empty(); ++index) {
    const std::size_t count = arguments[0].kind == Kind::kLane ? Argument::kLanes : 1;
    if (!std::ranges::equal(held.first(count), arguments.first(count))) {
      const Argument remembered = SetArgument(index, arguments, held[0], bindings);
      std::ranges::copy(arguments.first(count), held.begin());
      held[0] = remembered;
    }
    held = held.subspan(count);
    arguments = arguments.subspan(count);
  }
}

Argument SharedKernel::SetArgument(cl_uint index, std::span<const Argument> arguments,
                                   Argument& held, const Bindings& bindings) {
  const Argument& argument = arguments[0];
  const auto set = [&](std::size_t size, const void* value) {
    held = kUnknown;
    opencl::Check(clSetKernelArg(compiled_.kernel.get(), index, size, value), "clSetKernelArg");
    return argument;
  };
  const auto set_scalar = [&](const ScalarBytes& value) {
    return set(static_cast<std::size_t>(autogemm::SizeOf(bindings.accumulator)), value.data());
  };
  const auto to_long = [&](const Argument& number) -> cl_long {
    return number.value + bindings.origins[static_cast<std::size_t>(number.origin)];
  };
  switch (argument.kind) {
    case Kind::kLong: {
      const cl_long value = to_long(argument);
      return set(sizeof(value), &value);
    }
    case Kind::kInt: {
      const auto value = static_cast<cl_int>(argument.value);
      return set(sizeof(value), &value);
    }
    case Kind::kLane: {
      std::array<cl_long, Argument::kLanes> lanes{};
      std::ranges::transform(arguments.first(lanes.size()), lanes.begin(), to_long);
      return set(sizeof(lanes), lanes.data());
    }
    case Kind::kAlpha:
      return set_scalar(bindings.alpha);
    case Kind::kBeta:
      return set_scalar(bindings.beta);
    case Kind::kScalar:
      return set_scalar(EncodeScalar(bindings.accumulator, static_cast<double>(argument.value)));
    case Kind::kBuffer:
      break;
  }
  // The same handle may be another buffer by the next call, so only null is remembered.
  const cl_mem& buffer = bindings.buffers[static_cast<std::size_t>(argument.value)];
  if (buffer != nullptr || held != kNullBuffer) set(sizeof(cl_mem), &buffer);
  return buffer == nullptr ? kNullBuffer : kUnknown;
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
