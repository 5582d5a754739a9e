// CLBlast's C++ GEMM functions over clgemm's C API.

#include "library/compat/clblast/templates.hpp"

#include <cmath>
#include <complex>
#include <exception>
#include <limits>
#include <type_traits>
#include <vector>

#include "clgemm/types.hpp"
#include "library/compat/clblast/access_flags.hpp"

namespace clblast {
namespace {

using clgemm::compat::ModeFrom;
using clgemm::compat::ScalarFrom;
using clgemm::compat::ToStatusCode;

clgemm_scalar ScalarFrom(cl_half bits) {
  const int exponent = (bits >> 10) & 0x1f;
  const int fraction = bits & 0x3ff;
  double value =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1f) {
    value = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  }
  return {(bits & 0x8000) != 0 ? -value : value, 0};
}

template <typename T>
clgemm_call CallOf(CLGEMM_CLBLAST_SHAPE, const clgemm_matrix& a, const clgemm_matrix& b,
                   const clgemm_matrix& c) {
  using Stored = std::conditional_t<std::is_same_v<T, cl_half>, clgemm::Half, T>;
  clgemm_call call = clgemm_default_call();
  call.input = call.output = static_cast<clgemm_type>(clgemm::Element<Stored>::kType);
  call.layout = ModeFrom(layout);
  call.transpose_a = ModeFrom(a_transpose);
  call.transpose_b = ModeFrom(b_transpose);
  call.m = m;
  call.n = n;
  call.k = k;
  call.a = a;
  call.b = b;
  call.c = c;
  return call;
}

// What CLBlast refuses and clgemm would take.
clgemm_status Check(const clgemm_call& call, const cl_command_queue* queue) {
  if (queue == nullptr) return CL_INVALID_COMMAND_QUEUE;
  if (call.batch_count == 0) return static_cast<clgemm_status>(StatusCode::kInvalidBatchCount);
  return call.m == 0 || call.n == 0 || call.k == 0 ? CLGEMM_INVALID_DIMENSION : CLGEMM_SUCCESS;
}

// CLBlast's query takes no scalars, so the answer must not depend on them.
clgemm_status TempBufferSize(clgemm_call call, cl_command_queue queue, size_t& bytes) {
  call.alpha = call.beta = {1, 0};
  return clgemm_workspace_size(queue, &call, nullptr, &bytes);
}

// As in CLBlast, a buffer that is not needed is ignored, and one that is too small is refused.
clgemm_status UseTempBuffer(cl_mem buffer, const clgemm_call& call, cl_command_queue queue,
                            clgemm_options& options) {
  size_t needed = 0;
  const clgemm_status status = TempBufferSize(call, queue, needed);
  if (status != CLGEMM_SUCCESS || needed == 0) return status;
  size_t bytes = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(bytes), &bytes, nullptr);
  if (bytes < needed) return static_cast<clgemm_status>(StatusCode::kInsufficientMemoryTemp);
  options.workspace = buffer;
  return CLGEMM_SUCCESS;
}

StatusCode Run(clgemm_call call, const cl_command_queue* queue, cl_event* event,
               cl_mem temp_buffer = nullptr) {
  clgemm_options options = clgemm_default_options();
  options.event = event;
  clgemm_status status = Check(call, queue);
  if (status == CLGEMM_SUCCESS && temp_buffer != nullptr) {
    status = UseTempBuffer(temp_buffer, call, *queue, options);
  }
  if (status != CLGEMM_SUCCESS) return ToStatusCode(status);
  return ToStatusCode(clgemm::compat::EnqueueDespiteFlags(
      *queue,
      {{CLGEMM_INVALID_MATRIX_A, &call.a.buffer},
       {CLGEMM_INVALID_MATRIX_B, &call.b.buffer},
       {CLGEMM_INVALID_MATRIX_C, &call.c.buffer}},
      options, [&](const clgemm_options& how) { return clgemm_gemm(*queue, &call, &how); }));
}

}  // namespace

template <typename T>
StatusCode Gemm(CLGEMM_CLBLAST_GEMM(T)) {
  clgemm_call call = CallOf<T>(layout, a_transpose, b_transpose, m, n, k, {a, a_ld, a_offset, 0},
                               {b, b_ld, b_offset, 0}, {c, c_ld, c_offset, 0});
  call.alpha = ScalarFrom(alpha);
  call.beta = ScalarFrom(beta);
  return Run(call, queue, event, temp_buffer);
}

template <typename T>
StatusCode GemmBatched(CLGEMM_CLBLAST_BATCHED(T)) {
  if (batch_count == 0) return StatusCode::kInvalidBatchCount;
  if (alphas == nullptr || betas == nullptr || a_offsets == nullptr || b_offsets == nullptr ||
      c_offsets == nullptr) {
    return ToStatusCode(CL_INVALID_VALUE);
  }
  std::vector<clgemm_batch_item> items;
  try {
    items.resize(batch_count);
  } catch (const std::exception&) {
    return ToStatusCode(CL_OUT_OF_HOST_MEMORY);
  }
  for (size_t i = 0; i < batch_count; ++i) {
    items[i] = {ScalarFrom(alphas[i]), ScalarFrom(betas[i]), a_offsets[i], b_offsets[i],
                c_offsets[i]};
  }
  clgemm_call call = CallOf<T>(layout, a_transpose, b_transpose, m, n, k, {a, a_ld, 0, 0},
                               {b, b_ld, 0, 0}, {c, c_ld, 0, 0});
  call.batch_count = batch_count;
  call.items = items.data();
  return Run(call, queue, event);
}

template <typename T>
StatusCode GemmStridedBatched(CLGEMM_CLBLAST_STRIDED(T)) {
  clgemm_call call =
      CallOf<T>(layout, a_transpose, b_transpose, m, n, k, {a, a_ld, a_offset, a_stride},
                {b, b_ld, b_offset, b_stride}, {c, c_ld, c_offset, c_stride});
  call.alpha = ScalarFrom(alpha);
  call.beta = ScalarFrom(beta);
  call.batch_count = batch_count;
  return Run(call, queue, event);
}

template <typename T>
StatusCode GemmTempBufferSize(CLGEMM_CLBLAST_QUERY, size_t& temp_buffer_size) {
  const clgemm_call call =
      CallOf<T>(layout, a_transpose, b_transpose, m, n, k, {nullptr, a_ld, a_offset, 0},
                {nullptr, b_ld, b_offset, 0}, {nullptr, c_ld, c_offset, 0});
  temp_buffer_size = 0;
  const clgemm_status status = Check(call, queue);
  return ToStatusCode(status != CLGEMM_SUCCESS ? status
                                               : TempBufferSize(call, *queue, temp_buffer_size));
}

#define CLGEMM_INSTANTIATE(T)                                                          \
  template CLGEMM_DROP_IN StatusCode Gemm<T>(CLGEMM_CLBLAST_GEMM(T));                  \
  template CLGEMM_DROP_IN StatusCode GemmBatched<T>(CLGEMM_CLBLAST_BATCHED(T));        \
  template CLGEMM_DROP_IN StatusCode GemmStridedBatched<T>(CLGEMM_CLBLAST_STRIDED(T)); \
  template CLGEMM_DROP_IN StatusCode GemmTempBufferSize<T>(CLGEMM_CLBLAST_QUERY, size_t&)

CLGEMM_INSTANTIATE(float);
CLGEMM_INSTANTIATE(double);
CLGEMM_INSTANTIATE(std::complex<float>);
CLGEMM_INSTANTIATE(std::complex<double>);
CLGEMM_INSTANTIATE(cl_half);

}  // namespace clblast
