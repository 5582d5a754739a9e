// CLBlast's C++ GEMM functions, declared so that they get the same symbols as in its own header.
// Each exists for float, double, both std::complex types and cl_half.
#pragma once

#include <cstddef>

#include "library/compat/drop_in.hpp"

// The arguments with which every function starts.
#define CLGEMM_CLBLAST_SHAPE                                                              \
  clblast::Layout layout, clblast::Transpose a_transpose, clblast::Transpose b_transpose, \
      size_t m, size_t n, size_t k

// GCC exports an instance of a template only if the types in its signature are visible too.
#ifndef _WIN32
#pragma GCC visibility push(default)
#endif
namespace clblast {

/// Also OpenCL's codes and those of clgemm_status down to -2050, which have the same numbers.
enum class StatusCode {
  kSuccess = 0,
  kUnknownError = -2040,
  kInvalidBatchCount = -2049,
  kInsufficientMemoryTemp = -2050
};
enum class Layout { kRowMajor = 101, kColMajor = 102 };
enum class Transpose { kNo = 111, kYes = 112, kConjugate = 113 };

template <typename T>
StatusCode Gemm(CLGEMM_CLBLAST_SHAPE, T alpha, cl_mem a, size_t a_offset, size_t a_ld, cl_mem b,
                size_t b_offset, size_t b_ld, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                cl_command_queue* queue, cl_event* event, cl_mem temp_buffer);

template <typename T>
StatusCode GemmBatched(CLGEMM_CLBLAST_SHAPE, const T* alphas, cl_mem a, const size_t* a_offsets,
                       size_t a_ld, cl_mem b, const size_t* b_offsets, size_t b_ld, const T* betas,
                       cl_mem c, const size_t* c_offsets, size_t c_ld, size_t batch_count,
                       cl_command_queue* queue, cl_event* event);

template <typename T>
StatusCode GemmStridedBatched(CLGEMM_CLBLAST_SHAPE, T alpha, cl_mem a, size_t a_offset, size_t a_ld,
                              size_t a_stride, cl_mem b, size_t b_offset, size_t b_ld,
                              size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t c_ld,
                              size_t c_stride, size_t batch_count, cl_command_queue* queue,
                              cl_event* event);

template <typename T>
StatusCode GemmTempBufferSize(CLGEMM_CLBLAST_SHAPE, size_t a_offset, size_t a_ld, size_t b_offset,
                              size_t b_ld, size_t c_offset, size_t c_ld, cl_command_queue* queue,
                              size_t& temp_buffer_size);

}  // namespace clblast
#ifndef _WIN32
#pragma GCC visibility pop
#endif
