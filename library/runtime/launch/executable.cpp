#include "library/runtime/launch/executable.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "library/opencl/status.hpp"
#include "library/runtime/launch/svm.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Argument;
using Kind = Argument::Kind;

// Sets a kernel's arguments one after another, but for those that it holds already.
class ArgumentSetter {
 public:
  // `held` has the last values end to end, or garbage unless `trusted`.
  ArgumentSetter(cl_kernel kernel, void* held, bool trusted)
      : kernel_(kernel), held_(static_cast<std::byte*>(held)), trusted_(trusted) {}

  template <typename T>
  void Next(const T& value, std::size_t size = sizeof(T)) {
    if (!trusted_ || std::memcmp(held_, &value, sizeof(T)) != 0) Set(value, size);
    Advance(sizeof(T));
  }

  // The same handle may be another buffer by the next call, so only null is believed.
  void NextBuffer(cl_mem buffer, const void* pointer) {
    if (pointer != nullptr) return NextPointer(pointer);
    const auto handle = std::bit_cast<std::uintptr_t>(buffer);
    if (buffer == nullptr) return Next(handle);
    Set(handle, sizeof(handle));
    Advance(sizeof(handle));
  }

 private:
  void NextPointer(const void* pointer) {
    SetSvmArgument(kernel_, index_, pointer);
    std::memcpy(held_, static_cast<const void*>(&pointer), sizeof(pointer));
    Advance(sizeof(pointer));
  }

  template <typename T>
  void Set(const T& value, std::size_t size) {
    opencl::Check(clSetKernelArg(kernel_, index_, size, &value), "clSetKernelArg");
    std::memcpy(held_, &value, sizeof(T));
  }

  void Advance(std::size_t bytes) {
    held_ += bytes;
    ++index_;
  }

  cl_kernel kernel_;
  std::byte* held_;
  bool trusted_;
  cl_uint index_ = 0;
};

}  // namespace

void SharedKernel::SetArguments(std::span<const Argument> arguments, const Bindings& bindings) {
  held_.resize(arguments.size());
  // If the driver refuses one, the next call sets them all.
  ArgumentSetter setter(kernel_.get(), held_.data(), std::exchange(holds_all_, false));
  const auto scalar_size = static_cast<std::size_t>(autogemm::SizeOf(bindings.accumulator));
  const auto to_long = [&](const Argument& number) -> cl_long {
    return number.value + bindings.origins[static_cast<std::size_t>(number.origin)];
  };
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Argument& argument = arguments[position];
    switch (argument.kind) {
      case Kind::kBuffer: {
        const auto slot = static_cast<std::size_t>(argument.value);
        setter.NextBuffer(bindings.buffers[slot], bindings.pointers[slot]);
        break;
      }
      case Kind::kInt:
        setter.Next(EncodeScalar(DataType::kInt32, static_cast<double>(argument.value)),
                    sizeof(cl_int));
        break;
      case Kind::kLong:
        setter.Next(to_long(argument));
        break;
      case Kind::kLane: {
        std::array<cl_long, Argument::kLanes> lanes{};
        std::ranges::transform(arguments.subspan(position, lanes.size()), lanes.begin(), to_long);
        setter.Next(lanes);
        position += lanes.size() - 1;
        break;
      }
      case Kind::kAlpha:
        setter.Next(bindings.alpha, scalar_size);
        break;
      case Kind::kBeta:
        setter.Next(bindings.beta, scalar_size);
        break;
      case Kind::kScalar:
        setter.Next(EncodeScalar(bindings.accumulator, static_cast<double>(argument.value)),
                    scalar_size);
        break;
    }
  }
  holds_all_ = true;
}

void SharedKernel::Enqueue(cl_command_queue queue, const autogemm::Launch& launch,
                           const Bindings& bindings, std::span<const cl_event> wait_list,
                           cl_event* event) {
  const auto work_items = static_cast<std::size_t>(launch.work_items);
  const auto group_size = static_cast<std::size_t>(launch.group_size);
  const std::scoped_lock lock(mutex_);
  SetArguments(launch.arguments, bindings);
  const cl_int status = clEnqueueNDRangeKernel(
      queue, kernel_.get(), 1, nullptr, &work_items, group_size > 0 ? &group_size : nullptr,
      static_cast<cl_uint>(wait_list.size()), wait_list.empty() ? nullptr : wait_list.data(),
      event);
  if (status != CL_SUCCESS) {
    opencl::Throw(status, "clEnqueueNDRangeKernel of " + std::string(launch.kernel.source->entry));
  }
}

}  // namespace clgemm::runtime
