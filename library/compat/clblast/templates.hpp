// CLBlast's C++ GEMM functions, declared so that they get the same symbols as in its own header.
// Each exists for float, double, both std::complex types and cl_half.
#pragma once

#include <cstddef>

#include "library/compat/drop_in.hpp"

// The functions' parameters. They are const where CLBlast's are, because MSVC mangles that into a
// symbol.
#define CLGEMM_CLBLAST_SHAPE                                          \
  const clblast::Layout layout, const clblast::Transpose a_transpose, \
      const clblast::Transpose b_transpose, const size_t m, const size_t n, const size_t k
#define CLGEMM_CLBLAST_GEMM(T)                                                                   \
  CLGEMM_CLBLAST_SHAPE, const T alpha, const cl_mem a, const size_t a_offset, const size_t a_ld, \
      const cl_mem b, const size_t b_offset, const size_t b_ld, const T beta, cl_mem c,          \
      const size_t c_offset, const size_t c_ld, cl_command_queue *queue, cl_event *event,        \
      cl_mem temp_buffer
#define CLGEMM_CLBLAST_BATCHED(T)                                                    \
  CLGEMM_CLBLAST_SHAPE, const T *alphas, const cl_mem a, const size_t *a_offsets,    \
      const size_t a_ld, const cl_mem b, const size_t *b_offsets, const size_t b_ld, \
      const T *betas, cl_mem c, const size_t *c_offsets, const size_t c_ld,          \
      const size_t batch_count, cl_command_queue *queue, cl_event *event
#define CLGEMM_CLBLAST_STRIDED(T)                                                                \
  CLGEMM_CLBLAST_SHAPE, const T alpha, const cl_mem a, const size_t a_offset, const size_t a_ld, \
      const size_t a_stride, const cl_mem b, const size_t b_offset, const size_t b_ld,           \
      const size_t b_stride, const T beta, cl_mem c, const size_t c_offset, const size_t c_ld,   \
      const size_t c_stride, const size_t batch_count, cl_command_queue *queue, cl_event *event
#define CLGEMM_CLBLAST_QUERY                                                             \
  CLGEMM_CLBLAST_SHAPE, const size_t a_offset, const size_t a_ld, const size_t b_offset, \
      const size_t b_ld, const size_t c_offset, const size_t c_ld, cl_command_queue *queue

#define CLGEMM_C_FUNCTION extern "C" CLGEMM_DROP_IN clblast::StatusCode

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
enum class Triangle { kUpper = 121, kLower = 122 };
enum class Diagonal { kNonUnit = 131, kUnit = 132 };
enum class Side { kLeft = 141, kRight = 142 };

template <typename T>
StatusCode Gemm(CLGEMM_CLBLAST_GEMM(T));

template <typename T>
StatusCode GemmBatched(CLGEMM_CLBLAST_BATCHED(T));

template <typename T>
StatusCode GemmStridedBatched(CLGEMM_CLBLAST_STRIDED(T));

template <typename T>
StatusCode GemmTempBufferSize(CLGEMM_CLBLAST_QUERY, size_t& temp_buffer_size);

}  // namespace clblast
#ifndef _WIN32
#pragma GCC visibility pop
#endif

namespace clgemm::compat {

/// Both libraries list their enumerators in the same order. One out of range stays so.
template <typename Enum>
int Distance(Enum value, Enum first) {
  return static_cast<int>(static_cast<unsigned>(value) - static_cast<unsigned>(first));
}

inline int ModeFrom(clblast::Layout mode) { return Distance(mode, clblast::Layout::kRowMajor); }
inline int ModeFrom(clblast::Transpose mode) { return Distance(mode, clblast::Transpose::kNo); }
inline int ModeFrom(clblast::Triangle mode) { return Distance(mode, clblast::Triangle::kUpper); }
inline int ModeFrom(clblast::Diagonal mode) { return Distance(mode, clblast::Diagonal::kNonUnit); }
inline int ModeFrom(clblast::Side mode) { return Distance(mode, clblast::Side::kLeft); }

inline clblast::StatusCode ToStatusCode(clgemm_status status) {
  if (status == CLGEMM_INVALID_ARGUMENT) status = CL_INVALID_VALUE;
  return status < CLGEMM_INVALID_WORKSPACE ? clblast::StatusCode::kUnknownError
                                           : static_cast<clblast::StatusCode>(status);
}

}  // namespace clgemm::compat
