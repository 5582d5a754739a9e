// clBLAS's GEMM over clgemm's C API.

#include <algorithm>
#include <span>

#include "library/compat/drop_in.hpp"

#define CLGEMM_CLBLAS_API CLGEMM_DROP_IN
#include "clBLAS.h"

namespace {

static_assert(int{clblasColumnMajor} == CLGEMM_COLUMN_MAJOR &&
              int{clblasTrans} == CLGEMM_TRANSPOSE &&
              int{clblasConjTrans} == CLGEMM_CONJUGATE_TRANSPOSE);

using clgemm::compat::ScalarFrom;
using Queues = std::span<const cl_command_queue>;

clgemm_scalar ScalarFrom(FloatComplex value) { return {CREAL(value), CIMAG(value)}; }
clgemm_scalar ScalarFrom(DoubleComplex value) { return {CREAL(value), CIMAG(value)}; }

// The statuses that clBLAS lacks become its nearest.
clblasStatus ToClblas(clgemm_status status) {
  switch (status) {
    case CLGEMM_NO_DOUBLE_PRECISION:
      return clblasInvalidDevice;
    case CLGEMM_INVALID_ARGUMENT:
      return clblasInvalidValue;
    case CLGEMM_WRONG_RESULT:
      return clblasBuildProgramFailure;
    default:
      // Vendors' codes lie outside the enumeration's range.
      return status < clblasNotImplemented ? clblasInvalidOperation
                                           : static_cast<clblasStatus>(status);
  }
}

cl_context ContextOf(cl_command_queue queue) {
  cl_context context = nullptr;
  if (queue != nullptr) {
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context),
                          nullptr);
  }
  return context;
}

clgemm_status CheckQueues(Queues queues) {
  for (cl_command_queue queue : queues) {
    if (ContextOf(queue) == nullptr) return CL_INVALID_COMMAND_QUEUE;
    if (ContextOf(queue) != ContextOf(queues[0])) return CL_INVALID_CONTEXT;
  }
  return CL_SUCCESS;
}

// Makes `queue` wait for `done`. An empty product is a marker that suits OpenCL 1.1 as well.
clgemm_status Follow(cl_command_queue queue, clgemm_call call, cl_event done, cl_event* event) {
  cl_event marker = nullptr;
  clgemm_options options = clgemm_default_options();
  options.wait_count = 1;
  options.wait_list = &done;
  options.event = event != nullptr ? event : &marker;
  call.m = 0;
  const clgemm_status status = clgemm_gemm(queue, &call, &options);
  if (marker != nullptr) clReleaseEvent(marker);
  return status;
}

// The first queue does the work. Finishing any queue, or waiting for any event, covers it.
clgemm_status GemmOnQueues(Queues queues, const clgemm_call& call, clgemm_options options,
                           cl_event* events) {
  cl_event done = nullptr;
  options.event = &done;
  clgemm_status status = CheckQueues(queues);
  if (status == CL_SUCCESS) status = clgemm_gemm(queues[0], &call, &options);
  if (status != CL_SUCCESS) return status;

  if (events != nullptr) std::fill_n(events, queues.size(), nullptr);
  status = clFlush(queues[0]);  // Other queues may wait only for work that has been submitted.
  for (size_t i = 1; i < queues.size() && status == CL_SUCCESS; ++i) {
    status = Follow(queues[i], call, done, events != nullptr ? &events[i] : nullptr);
  }
  if (events != nullptr) {
    events[0] = done;
  } else {
    clReleaseEvent(done);
  }
  return status;
}

clblasStatus Gemm(const clgemm_call& call, cl_uint queue_count, const cl_command_queue* queues,
                  cl_uint wait_count, const cl_event* wait_list, cl_event* events) {
  if (queue_count == 0 || queues == nullptr) return clblasInvalidValue;
  if (call.m == 0 || call.n == 0) return clblasInvalidDim;
  clgemm_options options = clgemm_default_options();
  options.wait_count = wait_count;
  options.wait_list = wait_list;
  options.event = events;
  return ToClblas(queue_count == 1 ? clgemm_gemm(queues[0], &call, &options)
                                   : GemmOnQueues({queues, queue_count}, call, options, events));
}

}  // namespace

clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch) {
  if (major != nullptr) *major = 2;
  if (minor != nullptr) *minor = 12;
  if (patch != nullptr) *patch = 0;
  return clblasSuccess;
}

clblasStatus clblasSetup() { return clblasSuccess; }

void clblasTeardown() { clgemm_release_all(); }

#define CLGEMM_DEFINE_CLBLAS_GEMM(name, type, Scalar)                                              \
  clblasStatus name(clblasOrder order, clblasTranspose transA, clblasTranspose transB, size_t M,   \
                    size_t N, size_t K, Scalar alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, \
                    size_t offB, size_t ldb, Scalar beta, cl_mem C, size_t offC, size_t ldc,       \
                    cl_uint numCommandQueues, cl_command_queue* commandQueues,                     \
                    cl_uint numEventsInWaitList, const cl_event* eventWaitList,                    \
                    cl_event* events) {                                                            \
    clgemm_call call = clgemm_default_call();                                                      \
    call.input = call.output = type;                                                               \
    call.layout = order;                                                                           \
    call.transpose_a = transA;                                                                     \
    call.transpose_b = transB;                                                                     \
    call.m = M;                                                                                    \
    call.n = N;                                                                                    \
    call.k = K;                                                                                    \
    call.alpha = ScalarFrom(alpha);                                                                \
    call.beta = ScalarFrom(beta);                                                                  \
    call.a = {A, lda, offA, 0};                                                                    \
    call.b = {B, ldb, offB, 0};                                                                    \
    call.c = {C, ldc, offC, 0};                                                                    \
    return Gemm(call, numCommandQueues, commandQueues, numEventsInWaitList, eventWaitList,         \
                events);                                                                           \
  }

CLGEMM_DEFINE_CLBLAS_GEMM(clblasSgemm, CLGEMM_FLOAT, cl_float)
CLGEMM_DEFINE_CLBLAS_GEMM(clblasDgemm, CLGEMM_DOUBLE, cl_double)
CLGEMM_DEFINE_CLBLAS_GEMM(clblasCgemm, CLGEMM_COMPLEX_FLOAT, FloatComplex)
CLGEMM_DEFINE_CLBLAS_GEMM(clblasZgemm, CLGEMM_COMPLEX_DOUBLE, DoubleComplex)
