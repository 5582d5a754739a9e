// Validates a call's handles: the part of validation that has to ask the driver.
#pragma once

#include <cstdint>
#include <span>

#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

struct Access {
  bool reads = true;
  bool writes = false;
};

struct MemoryFacts {
  std::size_t bytes = 0;
  int alignment = 1;
};

// Each throws clgemm::Error, naming the caller's argument and the numbers.

MemoryFacts CheckBuffer(cl_context context, const BufferUse& use, DataType type, Access access);

/// Checks the operands' buffers, and notes their alignment in the request's problem. With
/// `allow_null`, for calls that enqueue nothing, a null buffer passes as an ordinary one.
void CheckBuffers(cl_context context, Request& request, bool allow_null);

/// Returns its size in bytes.
std::int64_t CheckWorkspace(cl_context context, cl_mem workspace, const Request& request);

void CheckWaitList(cl_context context, std::span<const cl_event> wait_list);

}  // namespace clgemm::runtime
