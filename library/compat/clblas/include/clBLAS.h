/* The GEMM part of clBLAS 2.12's interface, served by clgemm. */
#ifndef CLGEMM_CLBLAS_H
#define CLGEMM_CLBLAS_H

/* NOLINTBEGIN: clBLAS chose these names, and this is C. */

#include <CL/cl.h>

#include "clBLAS-complex.h"

#ifndef CLGEMM_CLBLAS_API
#define CLGEMM_CLBLAS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clblasOrder_ { clblasRowMajor = 0, clblasColumnMajor = 1 } clblasOrder;

typedef enum clblasTranspose_ {
  clblasNoTrans = 0,
  clblasTrans = 1,
  clblasConjTrans = 2
} clblasTranspose;

/* No GEMM takes these three, but programs' helpers name them. */
typedef enum clblasUplo_ { clblasUpper = 0, clblasLower = 1 } clblasUplo;
typedef enum clblasDiag_ { clblasUnit = 0, clblasNonUnit = 1 } clblasDiag;
typedef enum clblasSide_ { clblasLeft = 0, clblasRight = 1 } clblasSide;

/** Any other code of OpenCL's may be returned too. clgemm_last_error() has the detail. */
typedef enum clblasStatus_ {
  clblasSuccess = CL_SUCCESS,
  clblasCompilerNotAvailable = CL_COMPILER_NOT_AVAILABLE,
  clblasOutOfResources = CL_OUT_OF_RESOURCES,
  clblasOutOfHostMemory = CL_OUT_OF_HOST_MEMORY,
  clblasBuildProgramFailure = CL_BUILD_PROGRAM_FAILURE,
  clblasInvalidValue = CL_INVALID_VALUE,
  clblasInvalidDevice = CL_INVALID_DEVICE,
  clblasInvalidContext = CL_INVALID_CONTEXT,
  clblasInvalidCommandQueue = CL_INVALID_COMMAND_QUEUE,
  clblasInvalidMemObject = CL_INVALID_MEM_OBJECT,
  clblasInvalidEventWaitList = CL_INVALID_EVENT_WAIT_LIST,
  clblasInvalidOperation = CL_INVALID_OPERATION,
  clblasNotImplemented = -1024,
  clblasNotInitialized = -1023,
  clblasInvalidMatA = -1022,
  clblasInvalidMatB = -1021,
  clblasInvalidMatC = -1020,
  clblasInvalidVecX = -1019,
  clblasInvalidVecY = -1018,
  clblasInvalidDim = -1017,
  clblasInvalidLeadDimA = -1016,
  clblasInvalidLeadDimB = -1015,
  clblasInvalidLeadDimC = -1014,
  clblasInvalidIncX = -1013,
  clblasInvalidIncY = -1012,
  clblasInsufficientMemMatA = -1011,
  clblasInsufficientMemMatB = -1010,
  clblasInsufficientMemMatC = -1009,
  clblasInsufficientMemVecX = -1008,
  clblasInsufficientMemVecY = -1007
} clblasStatus;

/** Gives 2.12.0, the release of clBLAS whose interface this is. */
CLGEMM_CLBLAS_API clblasStatus clblasGetVersion(cl_uint* major, cl_uint* minor, cl_uint* patch);

/** Optional, and may repeat. */
CLGEMM_CLBLAS_API clblasStatus clblasSetup(void);

/** Releases the programs and scratch held for every context. */
CLGEMM_CLBLAS_API void clblasTeardown(void);

/* C = alpha * op(A) * op(B) + beta * C, with sizes and offsets in elements. The first queue does
 * the work, and the others, which share its context, wait for it. `events` is null or has a slot
 * for each queue. */
CLGEMM_CLBLAS_API clblasStatus
clblasSgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB, size_t M, size_t N,
            size_t K, cl_float alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
            size_t ldb, cl_float beta, cl_mem C, size_t offC, size_t ldc, cl_uint numCommandQueues,
            cl_command_queue* commandQueues, cl_uint numEventsInWaitList,
            const cl_event* eventWaitList, cl_event* events);
CLGEMM_CLBLAS_API clblasStatus
clblasDgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB, size_t M, size_t N,
            size_t K, cl_double alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
            size_t ldb, cl_double beta, cl_mem C, size_t offC, size_t ldc, cl_uint numCommandQueues,
            cl_command_queue* commandQueues, cl_uint numEventsInWaitList,
            const cl_event* eventWaitList, cl_event* events);
CLGEMM_CLBLAS_API clblasStatus
clblasCgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB, size_t M, size_t N,
            size_t K, FloatComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
            size_t ldb, FloatComplex beta, cl_mem C, size_t offC, size_t ldc,
            cl_uint numCommandQueues, cl_command_queue* commandQueues, cl_uint numEventsInWaitList,
            const cl_event* eventWaitList, cl_event* events);
CLGEMM_CLBLAS_API clblasStatus
clblasZgemm(clblasOrder order, clblasTranspose transA, clblasTranspose transB, size_t M, size_t N,
            size_t K, DoubleComplex alpha, cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB,
            size_t ldb, DoubleComplex beta, cl_mem C, size_t offC, size_t ldc,
            cl_uint numCommandQueues, cl_command_queue* commandQueues, cl_uint numEventsInWaitList,
            const cl_event* eventWaitList, cl_event* events);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
