#include "library/runtime/validate/buffers.hpp"

#include <fmt/core.h>

#include <numeric>

#include "library/opencl/info.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Slot;

// What every driver gives a buffer that it allocates, and so what kernels may expect of scratch.
constexpr int kAllocationAlignment = 128;

// A handle may be freed and come back as another buffer, so nothing about it can be remembered.
struct Facts {
  std::size_t bytes = 0;
  cl_mem_flags flags = 0;
  int alignment = kAllocationAlignment;
};

[[noreturn]] void RejectAsUnusable(cl_int status, const char* name, Status invalid) {
  throw Error(status == CL_INVALID_MEM_OBJECT ? invalid : status,
              fmt::format("the buffer of {} cannot be used: clGetMemObjectInfo failed with {}",
                          name, opencl::DescribeStatus(status)));
}

template <typename T>
T Ask(cl_mem buffer, cl_mem_info query, const char* name, Status invalid) {
  T value{};
  const cl_int status = opencl::TryInfo(buffer, query, value);
  if (status != CL_SUCCESS) RejectAsUnusable(status, name, invalid);
  return value;
}

[[noreturn]] void Reject(Status code, const char* name, std::string_view fault) {
  throw Error(code, fmt::format("the buffer of {} {}", name, fault));
}

int AlignmentOf(std::uintptr_t address) {
  return std::gcd(static_cast<int>(address % kAllocationAlignment), kAllocationAlignment);
}

Facts Inspect(cl_context context, cl_mem buffer, const char* name, Status invalid) {
  if (buffer == nullptr) Reject(invalid, name, "is null");
  if (Ask<cl_context>(buffer, CL_MEM_CONTEXT, name, invalid) != context) {
    Reject(invalid, name, "belongs to another context than the queue");
  }
  if (Ask<cl_mem_object_type>(buffer, CL_MEM_TYPE, name, invalid) != CL_MEM_OBJECT_BUFFER) {
    Reject(invalid, name, "is an image or a pipe");
  }
  Facts facts{Ask<std::size_t>(buffer, CL_MEM_SIZE, name, invalid),
              Ask<cl_mem_flags>(buffer, CL_MEM_FLAGS, name, invalid)};
  if ((facts.flags & CL_MEM_USE_HOST_PTR) != 0) {
    facts.alignment = AlignmentOf(Ask<std::uintptr_t>(buffer, CL_MEM_HOST_PTR, name, invalid));
  }
  return facts;
}

// No driver tells the size or the flags of shared virtual memory.
Facts FactsOfSvm(const BufferUse& use) {
  if (use.buffer != nullptr)
    Reject(use.role->invalid, use.role->name,
           "is given, and so is a pointer to shared virtual memory");
  return {use.svm.bytes > 0 ? use.svm.bytes : SIZE_MAX, 0,
          AlignmentOf(reinterpret_cast<std::uintptr_t>(use.svm.pointer))};
}

[[noreturn]] void RejectAsMisaligned(int alignment, int needed, const char* name, Status invalid) {
  Reject(invalid, name,
         fmt::format("uses host memory aligned to {} bytes, but needs {}", alignment, needed));
}

void CheckAlignment(const Facts& facts, int needed, const char* name, Status invalid) {
  if (facts.alignment < needed) RejectAsMisaligned(facts.alignment, needed, name, invalid);
}

void CheckAccess(const Facts& facts, Access access, const char* name, Status invalid) {
  if (access.reads && (facts.flags & CL_MEM_WRITE_ONLY) != 0) {
    Reject(invalid, name, "is CL_MEM_WRITE_ONLY, but the call reads it");
  }
  if (access.writes && (facts.flags & CL_MEM_READ_ONLY) != 0) {
    Reject(invalid, name, "is CL_MEM_READ_ONLY, but the call writes it");
  }
}

[[noreturn]] void RejectAsTooSmall(const BufferUse& use, DataType type, std::size_t bytes) {
  const int size = autogemm::SizeOf(type);
  const std::int64_t needed = use.elements * size;
  Reject(use.role->too_small, use.role->name,
         autogemm::IsBlocks(type)
             ? fmt::format("holds {} bytes, but the call's blocks of {} end at {}", bytes,
                           autogemm::NameOf(type), needed)
             : fmt::format("holds {} elements ({} bytes), but the call needs {} ({} bytes)",
                           bytes / static_cast<std::size_t>(size), bytes, use.elements, needed));
}

}  // namespace

int CheckBuffer(cl_context context, const BufferUse& use, DataType type, Access access) {
  const MatrixRole& role = *use.role;
  const Facts facts = use.svm.pointer != nullptr
                          ? FactsOfSvm(use)
                          : Inspect(context, use.buffer, role.name, role.invalid);
  const int element_size = autogemm::SizeOf(type);
  const auto needed = static_cast<std::uint64_t>(use.elements * element_size);
  if (facts.bytes < needed) RejectAsTooSmall(use, type, facts.bytes);
  CheckAccess(facts, access, role.name, role.invalid);
  CheckAlignment(facts, autogemm::IsBlocks(type) ? 2 : element_size, role.name, role.invalid);
  return std::min(facts.alignment, autogemm::kMaxAlignment);
}

void CheckBuffers(cl_context context, Request& request, bool allow_null) {
  // A row-major call has its A in the slot of B, but errors name it first all the same.
  auto order = autogemm::kOperandSlots;
  if (request.Use(Slot::kA).role == &kRoleB) std::swap(order[0], order[1]);
  for (const Slot slot : std::span(order).first(request.UsedSlots())) {
    const BufferUse& use = request.Use(slot);
    if (use.elements == 0) continue;
    const bool is_svm = use.svm.pointer != nullptr;
    if (allow_null && use.buffer == nullptr && !is_svm) continue;
    request.uses_svm |= is_svm;
    autogemm::Operand& operand = request.problem.Of(slot);
    const Access access = slot == Slot::kC
                              ? Access{request.reads_c && !request.problem.epilogue.addend, true}
                              : Access{};
    const int alignment = CheckBuffer(context, use, operand.type, access);
    if (autogemm::IsMatrix(slot)) operand.base_alignment = alignment;
  }
}

std::int64_t CheckWorkspace(cl_context context, cl_mem workspace, const Request& request) {
  const char* const name = "the workspace";
  const Facts facts = Inspect(context, workspace, name, kInvalidWorkspace);
  CheckAccess(facts, {true, true}, name, kInvalidWorkspace);
  CheckAlignment(facts, kAllocationAlignment, name, kInvalidWorkspace);
  for (const BufferUse& use : request.uses) {
    if (use.buffer == workspace) {
      Reject(kInvalidWorkspace, name, fmt::format("is also that of {}", use.role->name));
    }
  }
  return static_cast<std::int64_t>(facts.bytes);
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
