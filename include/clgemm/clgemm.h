/* clgemm's C99 API: autotuned GEMM on any OpenCL device.
 *
 * Every function is thread-safe, prints nothing unless asked, and never waits on the caller's
 * queue. Sizes, offsets, strides and leading dimensions count elements. */
#ifndef CLGEMM_CLGEMM_H
#define CLGEMM_CLGEMM_H

/* NOLINTBEGIN: this is C, which the checks for C++ do not suit. */

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <stddef.h>
#include <string.h>

#include "clgemm/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Enumerations are passed as int, whose size no compiler option changes. */

/** One of the values below, or OpenCL's own code, such as CL_BUILD_PROGRAM_FAILURE (-11). */
typedef int clgemm_status;
enum {
  CLGEMM_SUCCESS = 0,
  CLGEMM_INVALID_MATRIX_A = -1022,
  CLGEMM_INVALID_MATRIX_B = -1021,
  CLGEMM_INVALID_MATRIX_C = -1020,
  CLGEMM_INVALID_DIMENSION = -1017,
  CLGEMM_INVALID_LEADING_DIMENSION_A = -1016,
  CLGEMM_INVALID_LEADING_DIMENSION_B = -1015,
  CLGEMM_INVALID_LEADING_DIMENSION_C = -1014,
  CLGEMM_BUFFER_TOO_SMALL_A = -1011,
  CLGEMM_BUFFER_TOO_SMALL_B = -1010,
  CLGEMM_BUFFER_TOO_SMALL_C = -1009,
  CLGEMM_NO_DOUBLE_PRECISION = -2044,
  CLGEMM_INVALID_BATCH = -2049,
  CLGEMM_INVALID_WORKSPACE = -2050,
  CLGEMM_INVALID_ARGUMENT = -3000,
  CLGEMM_INVALID_EPILOGUE = -3001,
  CLGEMM_WRONG_RESULT = -3002,
  CLGEMM_INTERNAL_ERROR = -3003,
  CLGEMM_NO_SHARED_VIRTUAL_MEMORY = -3004
};

typedef int clgemm_layout;
enum { CLGEMM_ROW_MAJOR, CLGEMM_COLUMN_MAJOR };

typedef int clgemm_transpose;
enum { CLGEMM_NO_TRANSPOSE, CLGEMM_TRANSPOSE, CLGEMM_CONJUGATE_TRANSPOSE };

/** IsSupported in types.hpp tells which types of A and B give which type of C. */
typedef int clgemm_type;
enum {
  CLGEMM_FLOAT,
  CLGEMM_DOUBLE,
  CLGEMM_COMPLEX_FLOAT,
  CLGEMM_COMPLEX_DOUBLE,
  CLGEMM_HALF,
  CLGEMM_BFLOAT16,
  CLGEMM_INT8,
  CLGEMM_INT32,
  CLGEMM_FLOAT8_E4M3,
  CLGEMM_FLOAT8_E5M2,
  CLGEMM_Q8_0,
  CLGEMM_Q4_0,
  CLGEMM_Q4_K,
  CLGEMM_Q6_K
};

/** How products are computed. The default is what CLGEMM_MATH_MODE says, else FP32. */
typedef int clgemm_math_mode;
enum {
  CLGEMM_MATH_DEFAULT,
  CLGEMM_MATH_FP32,
  CLGEMM_MATH_SPLIT,
  CLGEMM_MATH_TF32,
  CLGEMM_MATH_EMULATED
};

typedef int clgemm_bias;
enum { CLGEMM_NO_BIAS, CLGEMM_BIAS_PER_ROW, CLGEMM_BIAS_PER_COLUMN };

typedef int clgemm_activation;
enum { CLGEMM_NO_ACTIVATION, CLGEMM_RELU, CLGEMM_GELU, CLGEMM_SILU, CLGEMM_GELU_TANH };

typedef int clgemm_log_level;
enum { CLGEMM_LOG_WARNING, CLGEMM_LOG_INFO, CLGEMM_LOG_DEBUG };

/** Holds the alpha or beta of any type exactly. */
typedef struct clgemm_scalar {
  double real;
  double imag;
} clgemm_scalar;

typedef struct clgemm_matrix {
  cl_mem buffer;
  size_t ld;
  size_t offset;
  size_t stride; /**< From one item of a strided batch to the next; 0 shares an input. */
} clgemm_matrix;

/** One item of a batch with its own scalars and offsets, which add to those of the matrices. */
typedef struct clgemm_batch_item {
  clgemm_scalar alpha;
  clgemm_scalar beta;
  size_t a_offset;
  size_t b_offset;
  size_t c_offset;
} clgemm_batch_item;

/** Shared virtual memory, in the place of a null buffer. Offsets count from the pointer. */
typedef struct clgemm_svm {
  const void* pointer;
  size_t bytes; /**< From the pointer on; checked as a buffer's size is, unless it is 0. */
} clgemm_svm;

/** A factor for each row (m values) or each column (n values): floats, or doubles for double. */
typedef struct clgemm_scales {
  cl_mem buffer;
  size_t offset;
  size_t stride; /**< From one item or group to the next; 0 shares them. */
  clgemm_svm svm;
} clgemm_scales;

/** One product of a grouped call. Its offsets add to those of the matrices, and a leading dimension
 * of 0 stands for the matrix's. c_offset and ldc serve D too. */
typedef struct clgemm_group {
  size_t m;
  size_t n;
  size_t k;
  size_t a_offset;
  size_t b_offset;
  size_t c_offset;
  size_t lda;
  size_t ldb;
  size_t ldc;
  clgemm_scalar alpha;
  clgemm_scalar beta;
} clgemm_group;

/** For each group, a cl_int in device memory: how many rows of op(A) and C it takes. */
typedef struct clgemm_row_counts {
  cl_mem buffer;
  size_t offset;
  clgemm_svm svm;
} clgemm_row_counts;

/* The next two structs may grow at their ends, by fields for which zero means "as before".
 * struct_size tells the library which fields the caller knows, so start from clgemm_default_*.
 * A field with a has_ flag counts only if that is not 0. call.hpp describes each field in full. */

/** C = alpha * op(A) * op(B) + beta * C, where op(A) is m x k and op(B) is k x n. */
typedef struct clgemm_call {
  size_t struct_size;
  clgemm_type input; /**< Of A, and of B unless it has its own. */
  clgemm_type output;
  clgemm_layout layout;
  clgemm_transpose transpose_a;
  clgemm_transpose transpose_b;
  size_t m;
  size_t n;
  size_t k;
  clgemm_scalar alpha;
  clgemm_scalar beta;
  clgemm_matrix a;
  clgemm_matrix b;
  clgemm_matrix c;
  size_t batch_count;
  /** If not null, batch_count items that take the place of alpha, beta and the strides. */
  const clgemm_batch_item* items;
  int has_b_type;
  clgemm_type b_type;
  int has_d;
  int has_row_counts;
  clgemm_matrix d; /**< Receives the result in place of C, which is then only read. */
  /** If not null, batch_count products in the place of m, n, k, alpha, beta and the strides. */
  const clgemm_group* groups;
  /** Deals the m rows of op(A) and C, in order, to batch_count groups with Bs b.stride apart. */
  clgemm_row_counts row_counts;
  clgemm_svm a_svm;
  clgemm_svm b_svm;
  clgemm_svm c_svm;
  clgemm_svm d_svm;
} clgemm_call;

typedef struct clgemm_options {
  size_t struct_size;
  size_t wait_count;
  const cl_event* wait_list;
  cl_event* event; /**< Receives an event that covers the whole call; release it. */
  clgemm_math_mode math_mode;
  /** For real types, C = activation(alpha * scales * op(A) * op(B) + beta * C + bias). */
  clgemm_activation activation;
  clgemm_bias bias;
  cl_mem bias_buffer; /**< m values per row or n per column. */
  size_t bias_offset;
  cl_mem workspace;    /**< Scratch that the caller owns; see clgemm_workspace_size. */
  const char* variant; /**< Null selects from the tuning database; see clgemm_explain. */
  int has_bias_type;
  clgemm_type bias_type; /**< Gives a float bias to a narrower C. */
  size_t bias_stride;    /**< From one item or group to the next; 0 shares the bias. */
  clgemm_svm bias_svm;
  int has_row_scales;
  int has_column_scales;
  clgemm_scales row_scales;
  clgemm_scales column_scales;
} clgemm_options;

/** One column-major float product, with alpha 1 and beta 0. */
static inline clgemm_call clgemm_default_call(void) {
  clgemm_call call;
  memset(&call, 0, sizeof call);
  call.struct_size = sizeof call;
  call.layout = CLGEMM_COLUMN_MAJOR;
  call.alpha.real = 1;
  call.batch_count = 1;
  return call;
}

static inline clgemm_options clgemm_default_options(void) {
  clgemm_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

/** Enqueues the call. `options` may be null, here and below. As in BLAS, beta 0 never reads C,
 * alpha 0 or k 0 only scales C, and m or n 0 succeeds. */
CLGEMM_API clgemm_status clgemm_gemm(cl_command_queue queue, const clgemm_call* call,
                                     const clgemm_options* options);

/* clgemm_gemm for one product of BLAS's four types. */
CLGEMM_API clgemm_status clgemm_sgemm(cl_command_queue queue, clgemm_layout layout,
                                      clgemm_transpose transpose_a, clgemm_transpose transpose_b,
                                      size_t m, size_t n, size_t k, float alpha, clgemm_matrix a,
                                      clgemm_matrix b, float beta, clgemm_matrix c,
                                      const clgemm_options* options);
CLGEMM_API clgemm_status clgemm_dgemm(cl_command_queue queue, clgemm_layout layout,
                                      clgemm_transpose transpose_a, clgemm_transpose transpose_b,
                                      size_t m, size_t n, size_t k, double alpha, clgemm_matrix a,
                                      clgemm_matrix b, double beta, clgemm_matrix c,
                                      const clgemm_options* options);
CLGEMM_API clgemm_status clgemm_cgemm(cl_command_queue queue, clgemm_layout layout,
                                      clgemm_transpose transpose_a, clgemm_transpose transpose_b,
                                      size_t m, size_t n, size_t k, clgemm_scalar alpha,
                                      clgemm_matrix a, clgemm_matrix b, clgemm_scalar beta,
                                      clgemm_matrix c, const clgemm_options* options);
CLGEMM_API clgemm_status clgemm_zgemm(cl_command_queue queue, clgemm_layout layout,
                                      clgemm_transpose transpose_a, clgemm_transpose transpose_b,
                                      size_t m, size_t n, size_t k, clgemm_scalar alpha,
                                      clgemm_matrix a, clgemm_matrix b, clgemm_scalar beta,
                                      clgemm_matrix c, const clgemm_options* options);

/* The next three enqueue nothing, so the call's buffers may be null. */

/** Bytes of workspace with which the call gets its best plan; 0 if it needs none. */
CLGEMM_API clgemm_status clgemm_workspace_size(cl_command_queue queue, const clgemm_call* call,
                                               const clgemm_options* options, size_t* bytes);

/** Builds and proves the call's kernels, so that its first clgemm_gemm does not have to. */
CLGEMM_API clgemm_status clgemm_prepare(cl_command_queue queue, const clgemm_call* call,
                                        const clgemm_options* options);

/* The library allocates the structs below, which may also grow at their ends. Text is UTF-8 and
 * never null. */

typedef struct clgemm_explanation {
  const char* variant; /**< The family and its parameters, fit for clgemm_options.variant. */
  const char* reason;  /**< The database entry and its file, or why there is none. */
  size_t ladder_length;
  const char* const* ladder; /**< Every variant that would be tried, in order. */
  size_t launches;
  size_t workspace_bytes;
  /** What runs until `variant` has been built; empty if a call runs `variant`. */
  const char* interim;
} clgemm_explanation;

/** Which variant the call gets, and why. Builds nothing. Release the result. */
CLGEMM_API clgemm_status clgemm_explain(cl_command_queue queue, const clgemm_call* call,
                                        const clgemm_options* options,
                                        const clgemm_explanation** explanation);
CLGEMM_API void clgemm_release_explanation(const clgemm_explanation* explanation);

/** One variant that was tried and given up. */
typedef struct clgemm_attempt {
  const char* variant;
  const char* options; /**< The compiler's options. */
  clgemm_status status;
  const char* reason;
  const char* build_log;
  const char* source_path; /**< Where the refused source was saved; empty if it was not. */
} clgemm_attempt;

typedef struct clgemm_error {
  clgemm_status status;
  int output_modified; /**< 0 if C is untouched. */
  const char* message; /**< Names the cause, with each attempt's options and log. */
  size_t attempt_count;
  const clgemm_attempt* const* attempts;
} clgemm_error;

/** The calling thread's latest failure, valid until its next one. Never null: before any failure
 * its status is CLGEMM_SUCCESS. */
CLGEMM_API const clgemm_error* clgemm_last_error(void);

/** A few words for any status, as static text. */
CLGEMM_API const char* clgemm_status_text(clgemm_status status);

/* Settings of the whole process. Each overrides the environment variable named beside it. */

typedef void (*clgemm_log_callback)(clgemm_log_level level, const char* message, void* user_data);

/** Receives steps down the ladder, builds and selections, on the calling thread. Null restores
 * CLGEMM_LOG. */
CLGEMM_API clgemm_status clgemm_set_log_callback(clgemm_log_callback callback, void* user_data);

/** Caps the scratch that the library holds for each context; 0 means none. CLGEMM_SCRATCH_LIMIT. */
CLGEMM_API clgemm_status clgemm_set_scratch_limit(size_t bytes);

/** Makes a step down the ladder an error. CLGEMM_STRICT. */
CLGEMM_API clgemm_status clgemm_set_strict(int strict);

/** Whether a variant must solve a known problem before its first use. CLGEMM_PROVE. */
CLGEMM_API clgemm_status clgemm_set_prove_kernels(int prove);

/** Makes every call wait for its tuned kernels, where a general one would run. CLGEMM_WAIT. */
CLGEMM_API clgemm_status clgemm_set_wait_for_kernels(int wait);

/** Releases the programs and scratch held for a context. Enqueued work is unaffected. */
CLGEMM_API clgemm_status clgemm_release_context(cl_context context);

/** clgemm_release_context for every context. The next call reads the tuning database again. */
CLGEMM_API clgemm_status clgemm_release_all(void);

/** "major.minor.patch". */
CLGEMM_API const char* clgemm_version(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
