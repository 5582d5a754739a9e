// clBLAS's functions over clgemm's C API.

#include <algorithm>
#include <span>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "library/compat/drop_in.hpp"
#include "library/compat/routine_table.hpp"

#define CLGEMM_CLBLAS_API CLGEMM_DROP_IN
#include "clBLAS.h"

// clBLAS exports this without declaring it, and programs such as DeepCL read it.
extern "C" {
CLGEMM_DROP_IN int clblasInitialized = 0;
}

namespace {

static_assert(int{clblasColumnMajor} == CLGEMM_COLUMN_MAJOR &&
              int{clblasTrans} == CLGEMM_TRANSPOSE &&
              int{clblasConjTrans} == CLGEMM_CONJUGATE_TRANSPOSE &&
              int{clblasLower} == CLGEMM_LOWER && int{clblasRight} == CLGEMM_RIGHT);

using clgemm::compat::ScalarFrom;
using Queues = std::span<const cl_command_queue>;

// What routine_table.hpp asks for.
using Layout = clblasOrder;
using Side = clblasSide;
using Triangle = clblasUplo;
using Transpose = clblasTranspose;
using Diagonal = clblasDiag;
using Increment = int;
using ScalarS = cl_float;
using ScalarD = cl_double;
using ScalarC = FloatComplex;
using ScalarZ = DoubleComplex;
#define CLGEMM_DECLARE_SCRATCH cl_mem /*scratch*/,

int ModeFrom(int mode) { return mode; }
// clBLAS lists these two the other way round. One out of range stays so.
int ModeFrom(Diagonal diagonal) { return diagonal ^ 1; }

// The statuses that clBLAS lacks become its nearest.
clblasStatus ToClblas(clgemm_status status) {
  switch (status) {
    case CLGEMM_NO_DOUBLE_PRECISION:
      return clblasInvalidDevice;
    case CLGEMM_INVALID_ARGUMENT:
      return clblasInvalidValue;
    case CLGEMM_INVALID_RESULT:
      return clblasInvalidVecX;
    case CLGEMM_BUFFER_TOO_SMALL_RESULT:
      return clblasInsufficientMemVecX;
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
clgemm_status Follow(cl_command_queue queue, cl_event done, cl_event* event) {
  cl_event marker = nullptr;
  clgemm_options options = clgemm_default_options();
  options.wait_count = 1;
  options.wait_list = &done;
  options.event = event != nullptr ? event : &marker;
  const clgemm_call call = clgemm_default_call();
  const clgemm_status status = clgemm_gemm(queue, &call, &options);
  if (marker != nullptr) clReleaseEvent(marker);
  return status;
}

clgemm_status Enqueue(cl_command_queue queue, const clgemm_call& call,
                      const clgemm_options& options) {
  return clgemm_gemm(queue, &call, &options);
}

clgemm_status Enqueue(cl_command_queue queue, const clgemm_routine_call& call,
                      const clgemm_options& options) {
  return clgemm_run(queue, &call, &options);
}

// The first queue does the work. Finishing any queue, or waiting for any event, covers it.
template <typename Call>
clgemm_status EnqueueOnQueues(Queues queues, const Call& call, clgemm_options options,
                              cl_event* events) {
  cl_event done = nullptr;
  options.event = &done;
  clgemm_status status = CheckQueues(queues);
  if (status == CL_SUCCESS) status = Enqueue(queues[0], call, options);
  if (status != CL_SUCCESS) return status;

  if (events != nullptr) std::fill_n(events, queues.size(), nullptr);
  status = clFlush(queues[0]);  // Other queues may wait only for work that has been submitted.
  for (size_t i = 1; i < queues.size() && status == CL_SUCCESS; ++i) {
    status = Follow(queues[i], done, events != nullptr ? &events[i] : nullptr);
  }
  if (events != nullptr) {
    events[0] = done;
  } else {
    clReleaseEvent(done);
  }
  return status;
}

// The parameters with which every function ends.
#define CLGEMM_QUEUE_PARAMETERS                                                                 \
  cl_uint queue_count, cl_command_queue *queues, cl_uint wait_count, const cl_event *wait_list, \
      cl_event *events

template <typename Call>
clblasStatus Submit(const Call& call, CLGEMM_QUEUE_PARAMETERS) {
  if (queue_count == 0 || queues == nullptr) return clblasInvalidValue;
  if (call.m == 0 || call.n == 0) return clblasInvalidDim;
  clgemm_options options = clgemm_default_options();
  options.wait_count = wait_count;
  options.wait_list = wait_list;
  options.event = events;
  return ToClblas(queue_count == 1 ? Enqueue(queues[0], call, options)
                                   : EnqueueOnQueues({queues, queue_count}, call, options, events));
}

clblasStatus SubmitRoutine(clgemm_routine_call call, CLGEMM_QUEUE_PARAMETERS) {
  if (call.x.increment == 0) return clblasInvalidIncX;
  if (call.y.increment == 0) return clblasInvalidIncY;
  call.first_index = 1;
  return Submit(call, queue_count, queues, wait_count, wait_list, events);
}

// The real library's function of this name, if this one stands in front of it; else null.
template <typename Function>
Function* Behind(const char* name) {
#ifdef _WIN32
  // Forwarders.cmake has the same name. The working directory is not searched.
  const HMODULE real = LoadLibraryExA("clBLAS_real.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  if (real == nullptr) return nullptr;
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(real, name)));
#else
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
#endif
}

}  // namespace

clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch) {
  if (major != nullptr) *major = 2;
  if (minor != nullptr) *minor = 12;
  if (patch != nullptr) *patch = 0;
  return clblasSuccess;
}

// The library behind goes first in both, because it may read our clblasInitialized as its own.
clblasStatus clblasSetup() {
  auto* const behind = Behind<clblasStatus()>("clblasSetup");
  const clblasStatus status = behind != nullptr ? behind() : clblasSuccess;
  if (status == clblasSuccess) clblasInitialized = 1;
  return status;
}

void clblasTeardown() {
  if (auto* const behind = Behind<void()>("clblasTeardown")) behind();
  clblasInitialized = 0;
  clgemm_release_all();
}

#define CLGEMM_DEFINE_GEMM(X, type)                                                         \
  clblasStatus clblas##X##gemm(Layout layout, Transpose transpose_a, Transpose transpose_b, \
                               size_t m, size_t n, size_t k, Scalar##X alpha, cl_mem a,     \
                               size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,     \
                               size_t b_ld, Scalar##X beta, cl_mem c, size_t c_offset,      \
                               size_t c_ld, CLGEMM_QUEUE_PARAMETERS) {                      \
    clgemm_call call = clgemm_default_call();                                               \
    call.input = call.output = type;                                                        \
    call.layout = layout;                                                                   \
    call.transpose_a = transpose_a;                                                         \
    call.transpose_b = transpose_b;                                                         \
    call.m = m;                                                                             \
    call.n = n;                                                                             \
    call.k = k;                                                                             \
    call.alpha = ScalarFrom(alpha);                                                         \
    call.beta = ScalarFrom(beta);                                                           \
    call.a = {a, a_ld, a_offset, 0};                                                        \
    call.b = {b, b_ld, b_offset, 0};                                                        \
    call.c = {c, c_ld, c_offset, 0};                                                        \
    return Submit(call, queue_count, queues, wait_count, wait_list, events);                \
  }

CLGEMM_DEFINE_GEMM(S, CLGEMM_FLOAT)
CLGEMM_DEFINE_GEMM(D, CLGEMM_DOUBLE)
CLGEMM_DEFINE_GEMM(C, CLGEMM_COMPLEX_FLOAT)
CLGEMM_DEFINE_GEMM(Z, CLGEMM_COMPLEX_DOUBLE)

#define CLGEMM_DEFINE(name, routine, type, signature, T, U)                               \
  clblasStatus clblas##name(CLGEMM_PARAMETERS(signature, T, U) CLGEMM_QUEUE_PARAMETERS) { \
    CLGEMM_MAKE_CALL(routine, type, signature)                                            \
    return SubmitRoutine(call, queue_count, queues, wait_count, wait_list, events);       \
  }
#define CLGEMM_DEFINE_ENTRY(name, Name, routine, type, signature, X) \
  CLGEMM_DEFINE(name, routine, type, signature, Scalar##X, Scalar##X)

CLGEMM_ROUTINES(CLGEMM_DEFINE_ENTRY)
CLGEMM_DEFINE(Cher2k, CLGEMM_HER2K, CLGEMM_COMPLEX_FLOAT, SYR2K, ScalarC, ScalarS)
CLGEMM_DEFINE(Zher2k, CLGEMM_HER2K, CLGEMM_COMPLEX_DOUBLE, SYR2K, ScalarZ, ScalarD)
CLGEMM_DEFINE(Csscal, CLGEMM_SCAL, CLGEMM_COMPLEX_FLOAT, SCAL, ScalarS, ScalarS)
CLGEMM_DEFINE(Zdscal, CLGEMM_SCAL, CLGEMM_COMPLEX_DOUBLE, SCAL, ScalarD, ScalarD)
