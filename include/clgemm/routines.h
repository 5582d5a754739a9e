/* The BLAS routines beside GEMM, in C99, for float, double and both complex types. routines.hpp
 * says what each computes, and which fields of a call it reads. */
#ifndef CLGEMM_ROUTINES_H
#define CLGEMM_ROUTINES_H

/* NOLINTBEGIN: this is C, which the checks for C++ do not suit. */

#include "clgemm/clgemm.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The values of clgemm_status that only these routines give. */
enum {
  CLGEMM_INVALID_VECTOR_X = -1019,
  CLGEMM_INVALID_VECTOR_Y = -1018,
  CLGEMM_INVALID_INCREMENT_X = -1013,
  CLGEMM_INVALID_INCREMENT_Y = -1012,
  CLGEMM_BUFFER_TOO_SMALL_X = -1008,
  CLGEMM_BUFFER_TOO_SMALL_Y = -1007,
  CLGEMM_INVALID_RESULT = -2043,
  CLGEMM_BUFFER_TOO_SMALL_RESULT = -2042
};

typedef int clgemm_routine;
enum {
  CLGEMM_SWAP,
  CLGEMM_SCAL,
  CLGEMM_COPY,
  CLGEMM_AXPY,
  CLGEMM_DOT,
  CLGEMM_DOTC,
  CLGEMM_NRM2,
  CLGEMM_ASUM,
  CLGEMM_IAMAX,
  CLGEMM_IAMIN,
  CLGEMM_GEMV,
  CLGEMM_SYMV,
  CLGEMM_HEMV,
  CLGEMM_TRSV,
  CLGEMM_GER,
  CLGEMM_GERC,
  CLGEMM_GEMMT,
  CLGEMM_SYMM,
  CLGEMM_HEMM,
  CLGEMM_SYRK,
  CLGEMM_HERK,
  CLGEMM_SYR2K,
  CLGEMM_HER2K,
  CLGEMM_TRMM,
  CLGEMM_TRSM
};

typedef int clgemm_triangle;
enum { CLGEMM_UPPER, CLGEMM_LOWER };

typedef int clgemm_side;
enum { CLGEMM_LEFT, CLGEMM_RIGHT };

typedef int clgemm_diagonal;
enum { CLGEMM_NON_UNIT, CLGEMM_UNIT };

/** `offset` names the element with the lowest address: under a negative increment, the last. */
typedef struct clgemm_vector {
  cl_mem buffer;
  ptrdiff_t increment;
  size_t offset;
} clgemm_vector;

/** Where a routine writes its one result. The offset counts values of the result's type. */
typedef struct clgemm_destination {
  cl_mem buffer;
  size_t offset;
} clgemm_destination;

/** It may grow as clgemm_call does, so start from clgemm_default_routine_call. */
typedef struct clgemm_routine_call {
  size_t struct_size;
  clgemm_routine routine;
  clgemm_type type;
  clgemm_layout layout;
  clgemm_side side;
  clgemm_triangle triangle;
  clgemm_transpose transpose_a;
  clgemm_transpose transpose_b;
  clgemm_diagonal diagonal;
  size_t m;
  size_t n;
  size_t k;
  clgemm_scalar alpha;
  clgemm_scalar beta;
  clgemm_matrix a;
  clgemm_matrix b;
  clgemm_matrix c;
  clgemm_vector x;
  clgemm_vector y;
  clgemm_destination result;
  size_t first_index; /**< What CLGEMM_IAMAX and CLGEMM_IAMIN call the first element: 0 or 1. */
} clgemm_routine_call;

/** Column-major, with alpha 1, beta 0 and increments of 1. */
static inline clgemm_routine_call clgemm_default_routine_call(clgemm_routine routine,
                                                              clgemm_type type) {
  clgemm_routine_call call;
  memset(&call, 0, sizeof call);
  call.struct_size = sizeof call;
  call.routine = routine;
  call.type = type;
  call.layout = CLGEMM_COLUMN_MAJOR;
  call.alpha.real = 1;
  call.x.increment = 1;
  call.y.increment = 1;
  return call;
}

/** Enqueues the call. `options` may be null, and has neither an epilogue nor a workspace. */
CLGEMM_API clgemm_status clgemm_run(cl_command_queue queue, const clgemm_routine_call* call,
                                    const clgemm_options* options);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
