/* The part of clBLAS 2.12's interface that clgemm serves. */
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

/* BLAS's routines, with sizes and offsets in elements. The first queue does the work, and the
 * others, which share its context, wait for it. `events` is null or has a slot for each queue. The
 * index that i?amax gives counts from 1, and no scratchBuff is used. */

/* clang-format off */
#define CLGEMM_CLBLAS_QUEUES \
  cl_uint numCommandQueues, cl_command_queue* commandQueues, cl_uint numEventsInWaitList, \
  const cl_event* eventWaitList, cl_event* events

#define CLGEMM_CLBLAS_ANY_TYPE(L, LR, T) \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##swap(size_t N, cl_mem X, size_t offx, int incx, \
      cl_mem Y, size_t offy, int incy, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##scal(size_t N, T alpha, \
      cl_mem X, size_t offx, int incx, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##copy(size_t N, cl_mem X, size_t offx, int incx, \
      cl_mem Y, size_t offy, int incy, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##axpy(size_t N, T alpha, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##LR##nrm2(size_t N, cl_mem result, size_t offResult, \
      cl_mem X, size_t offx, int incx, cl_mem scratchBuff, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##LR##asum(size_t N, cl_mem result, size_t offResult, \
      cl_mem X, size_t offx, int incx, cl_mem scratchBuff, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblasi##L##amax(size_t N, cl_mem result, size_t offResult, \
      cl_mem X, size_t offx, int incx, cl_mem scratchBuff, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##gemv(clblasOrder order, clblasTranspose transA, \
      size_t M, size_t N, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem X, size_t offx, int incx, T beta, cl_mem Y, size_t offy, int incy, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##trsv(clblasOrder order, clblasUplo uplo, \
      clblasTranspose transA, clblasDiag diag, size_t N, cl_mem A, size_t offA, size_t lda, \
      cl_mem X, size_t offx, int incx, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##gemm(clblasOrder order, clblasTranspose transA, \
      clblasTranspose transB, size_t M, size_t N, size_t K, T alpha, \
      cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB, size_t ldb, T beta, \
      cl_mem C, size_t offC, size_t ldc, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##symm(clblasOrder order, clblasSide side, \
      clblasUplo uplo, size_t M, size_t N, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem B, size_t offB, size_t ldb, T beta, cl_mem C, size_t offC, size_t ldc, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##syrk(clblasOrder order, clblasUplo uplo, \
      clblasTranspose transA, size_t N, size_t K, T alpha, cl_mem A, size_t offA, size_t lda, \
      T beta, cl_mem C, size_t offC, size_t ldc, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##syr2k(clblasOrder order, clblasUplo uplo, \
      clblasTranspose transA, size_t N, size_t K, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem B, size_t offB, size_t ldb, T beta, cl_mem C, size_t offC, size_t ldc, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##trmm(clblasOrder order, clblasSide side, \
      clblasUplo uplo, clblasTranspose transA, clblasDiag diag, size_t M, size_t N, T alpha, \
      cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB, size_t ldb, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##trsm(clblasOrder order, clblasSide side, \
      clblasUplo uplo, clblasTranspose transA, clblasDiag diag, size_t M, size_t N, T alpha, \
      cl_mem A, size_t offA, size_t lda, cl_mem B, size_t offB, size_t ldb, CLGEMM_CLBLAS_QUEUES);

#define CLGEMM_CLBLAS_REAL(L, T) \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##dot(size_t N, cl_mem result, size_t offResult, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, cl_mem scratchBuff, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##symv(clblasOrder order, clblasUplo uplo, size_t N, \
      T alpha, cl_mem A, size_t offA, size_t lda, cl_mem X, size_t offx, int incx, T beta, \
      cl_mem Y, size_t offy, int incy, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##ger(clblasOrder order, size_t M, size_t N, T alpha, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, \
      cl_mem A, size_t offA, size_t lda, CLGEMM_CLBLAS_QUEUES);

#define CLGEMM_CLBLAS_COMPLEX(L, LR, T, Real) \
  CLGEMM_CLBLAS_API clblasStatus clblas##LR##scal(size_t N, Real alpha, \
      cl_mem X, size_t offx, int incx, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##dotu(size_t N, cl_mem result, size_t offResult, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, cl_mem scratchBuff, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##dotc(size_t N, cl_mem result, size_t offResult, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, cl_mem scratchBuff, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##hemv(clblasOrder order, clblasUplo uplo, size_t N, \
      T alpha, cl_mem A, size_t offA, size_t lda, cl_mem X, size_t offx, int incx, T beta, \
      cl_mem Y, size_t offy, int incy, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##geru(clblasOrder order, size_t M, size_t N, T alpha, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, \
      cl_mem A, size_t offA, size_t lda, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##gerc(clblasOrder order, size_t M, size_t N, T alpha, \
      cl_mem X, size_t offx, int incx, cl_mem Y, size_t offy, int incy, \
      cl_mem A, size_t offA, size_t lda, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##hemm(clblasOrder order, clblasSide side, \
      clblasUplo uplo, size_t M, size_t N, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem B, size_t offB, size_t ldb, T beta, cl_mem C, size_t offC, size_t ldc, \
      CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##herk(clblasOrder order, clblasUplo uplo, \
      clblasTranspose transA, size_t N, size_t K, Real alpha, cl_mem A, size_t offA, size_t lda, \
      Real beta, cl_mem C, size_t offC, size_t ldc, CLGEMM_CLBLAS_QUEUES); \
  CLGEMM_CLBLAS_API clblasStatus clblas##L##her2k(clblasOrder order, clblasUplo uplo, \
      clblasTranspose transA, size_t N, size_t K, T alpha, cl_mem A, size_t offA, size_t lda, \
      cl_mem B, size_t offB, size_t ldb, Real beta, cl_mem C, size_t offC, size_t ldc, \
      CLGEMM_CLBLAS_QUEUES);

CLGEMM_CLBLAS_ANY_TYPE(S, S, cl_float)
CLGEMM_CLBLAS_ANY_TYPE(D, D, cl_double)
CLGEMM_CLBLAS_ANY_TYPE(C, Sc, FloatComplex)
CLGEMM_CLBLAS_ANY_TYPE(Z, Dz, DoubleComplex)
CLGEMM_CLBLAS_REAL(S, cl_float)
CLGEMM_CLBLAS_REAL(D, cl_double)
CLGEMM_CLBLAS_COMPLEX(C, Cs, FloatComplex, cl_float)
CLGEMM_CLBLAS_COMPLEX(Z, Zd, DoubleComplex, cl_double)
/* clang-format on */

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
