#include "library/compat/clblast/access_flags.hpp"

#include <algorithm>

#include "library/opencl/handles.hpp"
#include "library/opencl/info.hpp"

namespace clgemm::compat {

clgemm_status EnqueueDespiteFlags(
    cl_command_queue queue, std::initializer_list<RefusableBuffer> buffers,
    const clgemm_options& options,
    const std::function<clgemm_status(const clgemm_options&)>& enqueue) {
  const clgemm_status refusal = enqueue(options);
  const auto* const refused = std::ranges::find(buffers, refusal, &RefusableBuffer::refusal);
  if (refused == buffers.end() || *refused->handle == nullptr) return refusal;

  cl_mem original = *refused->handle;
  cl_mem_flags flags = 0;
  std::size_t bytes = 0;
  cl_context context = nullptr;
  if (opencl::TryInfo(original, CL_MEM_FLAGS, flags) != CL_SUCCESS ||
      (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0 ||
      opencl::TryInfo(original, CL_MEM_SIZE, bytes) != CL_SUCCESS ||
      opencl::TryInfo(queue, CL_QUEUE_CONTEXT, context) != CL_SUCCESS) {
    return refusal;
  }
  cl_int status = CL_SUCCESS;
  const opencl::Buffer copy(clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status));
  if (status != CL_SUCCESS) return status;
  cl_event copied = nullptr;
  status =
      clEnqueueCopyBuffer(queue, original, copy.get(), 0, 0, bytes,
                          static_cast<cl_uint>(options.wait_count), options.wait_list, &copied);
  // An image, or a buffer of another context, has a second fault.
  if (status != CL_SUCCESS) return refusal;
  const opencl::Event copied_owner(copied);

  for (const RefusableBuffer& buffer : buffers) {
    if (*buffer.handle == original) *buffer.handle = copy.get();
  }
  cl_event done = nullptr;
  clgemm_options between = options;
  between.wait_count = 1;
  between.wait_list = &copied;
  between.event = &done;
  status = EnqueueDespiteFlags(queue, buffers, between, enqueue);
  if (status != CL_SUCCESS) return status;
  const opencl::Event done_owner(done);
  return clEnqueueCopyBuffer(queue, copy.get(), original, 0, 0, bytes, 1, &done, options.event);
}

}  // namespace clgemm::compat
