// CLBlast's C GEMM functions, which forward to its C++ ones. The C enumerations have the size and
// the values of the C++ ones.

#include <complex>

#include "library/compat/clblast/templates.hpp"

namespace {

// OpenCL's two-element vectors are laid out as std::complex is.
template <typename T, typename Scalar>
const T* As(const Scalar* scalars) {
  static_assert(sizeof(T) == sizeof(Scalar));
  return reinterpret_cast<const T*>(scalars);
}

template <typename T>
T Value(T scalar) {
  return scalar;
}
std::complex<float> Value(cl_float2 scalar) { return {scalar.s[0], scalar.s[1]}; }
std::complex<double> Value(cl_double2 scalar) { return {scalar.s[0], scalar.s[1]}; }

}  // namespace

#define CLGEMM_DEFINE_C_FUNCTIONS(X, Scalar, T)                                                    \
  CLGEMM_C_FUNCTION CLBlast##X##gemmWithTempBuffer(CLGEMM_CLBLAST_GEMM(Scalar)) {                  \
    return clblast::Gemm(layout, a_transpose, b_transpose, m, n, k, Value(alpha), a, a_offset,     \
                         a_ld, b, b_offset, b_ld, Value(beta), c, c_offset, c_ld, queue, event,    \
                         temp_buffer);                                                             \
  }                                                                                                \
  CLGEMM_C_FUNCTION CLBlast##X##gemm(CLGEMM_CLBLAST_SHAPE, Scalar alpha, cl_mem a,                 \
                                     size_t a_offset, size_t a_ld, cl_mem b, size_t b_offset,      \
                                     size_t b_ld, Scalar beta, cl_mem c, size_t c_offset,          \
                                     size_t c_ld, cl_command_queue* queue, cl_event* event) {      \
    return CLBlast##X##gemmWithTempBuffer(layout, a_transpose, b_transpose, m, n, k, alpha, a,     \
                                          a_offset, a_ld, b, b_offset, b_ld, beta, c, c_offset,    \
                                          c_ld, queue, event, nullptr);                            \
  }                                                                                                \
  CLGEMM_C_FUNCTION CLBlast##X##gemmBatched(CLGEMM_CLBLAST_BATCHED(Scalar)) {                      \
    return clblast::GemmBatched(layout, a_transpose, b_transpose, m, n, k, As<T>(alphas), a,       \
                                a_offsets, a_ld, b, b_offsets, b_ld, As<T>(betas), c, c_offsets,   \
                                c_ld, batch_count, queue, event);                                  \
  }                                                                                                \
  CLGEMM_C_FUNCTION CLBlast##X##gemmStridedBatched(CLGEMM_CLBLAST_STRIDED(Scalar)) {               \
    return clblast::GemmStridedBatched(layout, a_transpose, b_transpose, m, n, k, Value(alpha), a, \
                                       a_offset, a_ld, a_stride, b, b_offset, b_ld, b_stride,      \
                                       Value(beta), c, c_offset, c_ld, c_stride, batch_count,      \
                                       queue, event);                                              \
  }                                                                                                \
  CLGEMM_C_FUNCTION CLBlast##X##GemmTempBufferSize(CLGEMM_CLBLAST_QUERY,                           \
                                                   size_t* temp_buffer_size) {                     \
    if (temp_buffer_size == nullptr) return static_cast<clblast::StatusCode>(CL_INVALID_VALUE);    \
    return clblast::GemmTempBufferSize<T>(layout, a_transpose, b_transpose, m, n, k, a_offset,     \
                                          a_ld, b_offset, b_ld, c_offset, c_ld, queue,             \
                                          *temp_buffer_size);                                      \
  }

CLGEMM_DEFINE_C_FUNCTIONS(S, float, float)
CLGEMM_DEFINE_C_FUNCTIONS(D, double, double)
CLGEMM_DEFINE_C_FUNCTIONS(C, cl_float2, std::complex<float>)
CLGEMM_DEFINE_C_FUNCTIONS(Z, cl_double2, std::complex<double>)
CLGEMM_DEFINE_C_FUNCTIONS(H, cl_half, cl_half)
