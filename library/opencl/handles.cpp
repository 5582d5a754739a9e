#include "library/opencl/handles.hpp"

#include <array>
#include <string>

#include "library/opencl/info.hpp"
#include "library/opencl/status.hpp"

namespace clgemm::opencl {

Context Retain(cl_context context) {
  Check(clRetainContext(context), "clRetainContext");
  return Context(context);
}

Queue Retain(cl_command_queue queue) {
  Check(clRetainCommandQueue(queue), "clRetainCommandQueue");
  return Queue(queue);
}

Event Retain(cl_event event) {
  Check(clRetainEvent(event), "clRetainEvent");
  return Event(event);
}

Context CreateContext(cl_device_id device) {
  const std::array<cl_context_properties, 3> properties = {
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(Info<cl_platform_id>(device, CL_DEVICE_PLATFORM)), 0};
  cl_int status = CL_SUCCESS;
  Context context(clCreateContext(properties.data(), 1, &device, nullptr, nullptr, &status));
  Check(status, "clCreateContext");
  return context;
}

Queue CreateQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties) {
  cl_int status = CL_SUCCESS;
  Queue queue(clCreateCommandQueue(context, device, properties, &status));
  Check(status, "clCreateCommandQueue");
  return queue;
}

Buffer CreateBuffer(cl_context context, std::size_t bytes, const void* contents) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
  cl_int status = CL_SUCCESS;
  Buffer buffer(clCreateBuffer(context, flags, bytes, const_cast<void*>(contents), &status));
  if (status != CL_SUCCESS) Throw(status, "clCreateBuffer of " + std::to_string(bytes) + " bytes");
  return buffer;
}

}  // namespace clgemm::opencl
