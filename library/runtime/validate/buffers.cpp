#include "library/runtime/validate/buffers.hpp"

#include <fmt/core.h>

#include <numeric>

#include "library/opencl/info.hpp"
#include "library/runtime/validate/checks.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Slot;

// What every driver gives a buffer that it allocates, and so what kernels may expect of scratch.
constexpr int kAllocationAlignment = 128;

constexpr MatrixRole kRoleWorkspace{"the workspace", "", kInvalidWorkspace, kInvalidWorkspace,
                                    kInvalidWorkspace};

[[noreturn]] void RejectAsUnusable(cl_int status, const MatrixRole& role) {
  throw Error(status == CL_INVALID_MEM_OBJECT ? role.invalid : status,
              fmt::format("the buffer of {} cannot be used: clGetMemObjectInfo failed with {}",
                          role.name, opencl::DescribeStatus(status)));
}

template <typename T>
T Ask(const BufferUse& use, cl_mem_info query) {
  T value{};
  const cl_int status = opencl::TryInfo(use.buffer, query, value);
  if (status != CL_SUCCESS) RejectAsUnusable(status, *use.role);
  return value;
}

[[noreturn]] void Reject(const BufferUse& use, std::string_view fault) {
  Refuse(use.role->invalid, "the buffer of {} {}", use.role->name, fault);
}

int AlignmentOf(std::uintptr_t address) {
  return std::gcd(static_cast<int>(address % kAllocationAlignment), kAllocationAlignment);
}

// A handle may be freed and come back as another buffer, so nothing about it can be remembered.
MemoryFacts Inspect(cl_context context, const BufferUse& use, Access access) {
  if (use.buffer == nullptr) Reject(use, "is null");
  if (Ask<cl_context>(use, CL_MEM_CONTEXT) != context) {
    Reject(use, "belongs to another context than the queue");
  }
  if (Ask<cl_mem_object_type>(use, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    Reject(use, "is an image or a pipe");
  }
  MemoryFacts memory{Ask<std::size_t>(use, CL_MEM_SIZE), kAllocationAlignment};
  const auto flags = Ask<cl_mem_flags>(use, CL_MEM_FLAGS);
  if ((flags & CL_MEM_WRITE_ONLY) != 0 && access.reads) {
    Reject(use, "is CL_MEM_WRITE_ONLY, but the call reads it");
  }
  if ((flags & CL_MEM_READ_ONLY) != 0 && access.writes) {
    Reject(use, "is CL_MEM_READ_ONLY, but the call writes it");
  }
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    memory.alignment = AlignmentOf(Ask<std::uintptr_t>(use, CL_MEM_HOST_PTR));
  }
  return memory;
}

// No driver tells the size or the flags of shared virtual memory.
MemoryFacts InspectSvm(const BufferUse& use) {
  if (use.buffer != nullptr) Reject(use, "is given, and so is a pointer to shared virtual memory");
  return {use.svm.bytes > 0 ? use.svm.bytes : SIZE_MAX,
          AlignmentOf(reinterpret_cast<std::uintptr_t>(use.svm.pointer))};
}

const char* KindOfMemory(const BufferUse& use) {
  return use.svm.pointer != nullptr ? "shared virtual memory" : "buffer";
}

[[noreturn]] void RejectAsMisaligned(const BufferUse& use, int alignment, int needed) {
  Refuse(use.role->invalid, "the {} of {} {} aligned to {} bytes, but needs {}", KindOfMemory(use),
         use.role->name, use.svm.pointer != nullptr ? "is" : "uses host memory", alignment, needed);
}

[[noreturn]] void RejectAsTooSmall(const BufferUse& use, DataType type, std::size_t bytes) {
  const int size = autogemm::SizeOf(type);
  const std::int64_t needed = use.elements * size;
  Refuse(use.role->too_small, "the {} of {} holds {}", KindOfMemory(use), use.role->name,
         autogemm::IsBlocks(type)
             ? fmt::format("{} bytes, but the call's blocks of {} end at {}", bytes,
                           autogemm::NameOf(type), needed)
             : fmt::format("{} elements ({} bytes), but the call needs {} ({} bytes)",
                           bytes / static_cast<std::size_t>(size), bytes, use.elements, needed));
}

}  // namespace

MemoryFacts CheckBuffer(cl_context context, const BufferUse& use, DataType type, Access access) {
  const MemoryFacts memory =
      use.svm.pointer != nullptr ? InspectSvm(use) : Inspect(context, use, access);
  const int element_size = autogemm::SizeOf(type);
  if (memory.bytes < static_cast<std::uint64_t>(use.elements * element_size)) {
    RejectAsTooSmall(use, type, memory.bytes);
  }
  const int needed = autogemm::IsBlocks(type) ? 2 : element_size;
  if (memory.alignment < needed) RejectAsMisaligned(use, memory.alignment, needed);
  return memory;
}

void CheckBuffers(cl_context context, Request& request, bool allow_null) {
  const auto check = [&](Slot slot, Access access) {
    const BufferUse& use = request.Use(slot);
    const bool is_svm = use.svm.pointer != nullptr;
    if (use.elements == 0 || (allow_null && use.buffer == nullptr && !is_svm)) return;
    request.uses_svm |= is_svm;
    autogemm::Operand& operand = request.problem.Of(slot);
    const int alignment = CheckBuffer(context, use, operand.type, access).alignment;
    if (alignment < autogemm::kMaxAlignment && autogemm::IsMatrix(slot)) {
      operand.base_alignment = alignment;
    }
  };
  // A row-major call has its A in the slot of B, but errors name it first all the same.
  const bool swapped = request.Use(Slot::kA).role == &kRoleB;
  check(swapped ? Slot::kB : Slot::kA, {});
  check(swapped ? Slot::kA : Slot::kB, {});
  check(Slot::kC, {.reads = request.reads_c && !request.problem.epilogue.addend, .writes = true});
  if (request.IsPlain()) return;
  for (const Slot slot : std::span(autogemm::kOperandSlots).subspan(kPlainSlots)) check(slot, {});
}

std::int64_t CheckWorkspace(cl_context context, cl_mem workspace, const Request& request) {
  const BufferUse own{&kRoleWorkspace, workspace};
  const MemoryFacts memory =
      CheckBuffer(context, own, DataType::kInt8, {.reads = true, .writes = true});
  if (memory.alignment < kAllocationAlignment) {
    RejectAsMisaligned(own, memory.alignment, kAllocationAlignment);
  }
  for (const BufferUse& use : request.uses) {
    if (use.buffer == workspace) Reject(own, fmt::format("is also that of {}", use.role->name));
  }
  return static_cast<std::int64_t>(memory.bytes);
}

void CheckWaitList(cl_context context, std::span<const cl_event> wait_list) {
  for (std::size_t index = 0; index < wait_list.size(); ++index) {
    const auto reject = [index](cl_int code, std::string_view fault) {
      throw Error(code, fmt::format("event {} of the wait list {}", index, fault));
    };
    if (wait_list[index] == nullptr) reject(CL_INVALID_EVENT_WAIT_LIST, "is null");
    cl_context owner = nullptr;
    const cl_int status = opencl::TryInfo(wait_list[index], CL_EVENT_CONTEXT, owner);
    if (status != CL_SUCCESS) {
      reject(status == CL_INVALID_EVENT ? CL_INVALID_EVENT_WAIT_LIST : status,
             "cannot be used: clGetEventInfo failed with " + opencl::DescribeStatus(status));
    }
    if (owner != context) reject(CL_INVALID_CONTEXT, "belongs to another context than the queue");
  }
}

}  // namespace clgemm::runtime
