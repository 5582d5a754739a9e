// CLBlast ignores CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY, and programs rely on that. OpenCL forbids
// kernels to, but not copies, so a buffer that clgemm refuses for its flags is replaced by a copy.
#pragma once

#include <functional>
#include <initializer_list>

#include "clgemm/clgemm.h"

namespace clgemm::compat {

/// A buffer of a call, and the status with which clgemm refuses it.
struct RefusableBuffer {
  clgemm_status refusal;
  cl_mem* handle;
};

/// `enqueue` makes the call, whose handles may have been changed by then.
clgemm_status EnqueueDespiteFlags(
    cl_command_queue queue, std::initializer_list<RefusableBuffer> buffers,
    const clgemm_options& options,
    const std::function<clgemm_status(const clgemm_options&)>& enqueue);

}  // namespace clgemm::compat
