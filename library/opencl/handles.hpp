// Owners of OpenCL objects. Each holds one reference, and get() gives the plain handle.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <type_traits>

namespace clgemm::opencl {

struct Release {
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_mem buffer) const { clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

using Context = Owned<cl_context>;
using Queue = Owned<cl_command_queue>;
using Buffer = Owned<cl_mem>;
using Program = Owned<cl_program>;
using Kernel = Owned<cl_kernel>;
using Event = Owned<cl_event>;

// The rest throw clgemm::Error with the driver's code.

/// Takes a reference of its own to an object that somebody else owns.
Context Retain(cl_context context);
Queue Retain(cl_command_queue queue);
Event Retain(cl_event event);

Context CreateContext(cl_device_id device);
Queue CreateQueue(cl_context context, cl_device_id device,
                  cl_command_queue_properties properties = 0);

/// Readable and writable; filled from `contents` unless that is null.
Buffer CreateBuffer(cl_context context, std::size_t bytes, const void* contents = nullptr);

}  // namespace clgemm::opencl
