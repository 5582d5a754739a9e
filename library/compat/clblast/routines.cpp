// CLBlast's C and C++ functions beside GEMM, over clgemm's C API. Half stays with the real library.

#include <algorithm>
#include <complex>
#include <cstdint>

#include "library/compat/clblast/access_flags.hpp"
#include "library/compat/clblast/templates.hpp"
#include "library/compat/routine_table.hpp"

namespace clblast {
namespace {

// What routine_table.hpp asks for.
using clgemm::compat::ModeFrom;
using clgemm::compat::ScalarFrom;
using Increment = size_t;
#define CLGEMM_DECLARE_SCRATCH

// The scalars of the C++ functions, and of the C ones.
using ScalarS = float;
using ScalarD = double;
using ScalarC = std::complex<float>;
using ScalarZ = std::complex<double>;
using PlainS = float;
using PlainD = double;
using PlainC = cl_float2;
using PlainZ = cl_double2;

StatusCode RunRoutine(clgemm_routine_call call, const cl_command_queue* queue, cl_event* event) {
  using clgemm::compat::ToStatusCode;
  if (queue == nullptr) return ToStatusCode(CL_INVALID_COMMAND_QUEUE);
  if (call.m == 0 || call.n == 0 || call.k == 0) return ToStatusCode(CLGEMM_INVALID_DIMENSION);
  const auto is_either = [&](clgemm_routine one, clgemm_routine other) {
    return call.routine == one || call.routine == other;
  };
  // CLBlast counts the offset of a real result in the vector's elements.
  const bool is_complex = call.type == CLGEMM_COMPLEX_FLOAT || call.type == CLGEMM_COMPLEX_DOUBLE;
  if (is_complex && is_either(CLGEMM_NRM2, CLGEMM_ASUM)) {
    call.result.offset = 2 * std::min(call.result.offset, SIZE_MAX / 2);
  }
  // It takes either kind of transpose for the one that an update allows.
  if (call.transpose_a == CLGEMM_TRANSPOSE || call.transpose_a == CLGEMM_CONJUGATE_TRANSPOSE) {
    if (is_either(CLGEMM_SYRK, CLGEMM_SYR2K)) call.transpose_a = CLGEMM_TRANSPOSE;
    if (is_either(CLGEMM_HERK, CLGEMM_HER2K)) call.transpose_a = CLGEMM_CONJUGATE_TRANSPOSE;
  }
  clgemm_options options = clgemm_default_options();
  options.event = event;
  return ToStatusCode(clgemm::compat::EnqueueDespiteFlags(
      *queue,
      {{CLGEMM_INVALID_MATRIX_A, &call.a.buffer},
       {CLGEMM_INVALID_MATRIX_B, &call.b.buffer},
       {CLGEMM_INVALID_MATRIX_C, &call.c.buffer},
       {CLGEMM_INVALID_VECTOR_X, &call.x.buffer},
       {CLGEMM_INVALID_VECTOR_Y, &call.y.buffer},
       {CLGEMM_INVALID_RESULT, &call.result.buffer}},
      options, [&](const clgemm_options& how) { return clgemm_run(*queue, &call, &how); }));
}

}  // namespace

#define CLGEMM_ALL_PARAMETERS(signature, T, U) \
  CLGEMM_PARAMETERS(signature, T, U) cl_command_queue *queue, cl_event *event
#define CLGEMM_BODY(routine, type, signature)  \
  {                                            \
    CLGEMM_MAKE_CALL(routine, type, signature) \
    return RunRoutine(call, queue, event);     \
  }

// A specialisation has the symbol of the instance that CLBlast exports.
// clang-format off
#define CLGEMM_DEFINE_ENTRY(name, Name, routine, type, signature, X)                              \
  template <typename T>                                                                           \
  StatusCode Name(CLGEMM_ALL_PARAMETERS(signature, T, T));                                        \
  template <> CLGEMM_DROP_IN                                                                      \
  StatusCode Name<Scalar##X>(CLGEMM_ALL_PARAMETERS(signature, Scalar##X, Scalar##X))              \
    CLGEMM_BODY(routine, type, signature)                                                         \
  CLGEMM_C_FUNCTION CLBlast##name(CLGEMM_ALL_PARAMETERS(signature, Plain##X, Plain##X))           \
    CLGEMM_BODY(routine, type, signature)

#define CLGEMM_DEFINE_HER2K(X, R, type)                                                           \
  template <typename T, typename U>                                                               \
  StatusCode Her2k(CLGEMM_ALL_PARAMETERS(SYR2K, T, U));                                           \
  template <> CLGEMM_DROP_IN                                                                      \
  StatusCode Her2k<Scalar##X, Scalar##R>(CLGEMM_ALL_PARAMETERS(SYR2K, Scalar##X, Scalar##R))      \
    CLGEMM_BODY(CLGEMM_HER2K, type, SYR2K)                                                        \
  CLGEMM_C_FUNCTION CLBlast##X##her2k(CLGEMM_ALL_PARAMETERS(SYR2K, Plain##X, Plain##R))           \
    CLGEMM_BODY(CLGEMM_HER2K, type, SYR2K)
// clang-format on

CLGEMM_ROUTINES(CLGEMM_DEFINE_ENTRY)
CLGEMM_DEFINE_ENTRY(iSamin, Amin, CLGEMM_IAMIN, CLGEMM_FLOAT, NORM, S)
CLGEMM_DEFINE_ENTRY(iDamin, Amin, CLGEMM_IAMIN, CLGEMM_DOUBLE, NORM, D)
CLGEMM_DEFINE_ENTRY(iCamin, Amin, CLGEMM_IAMIN, CLGEMM_COMPLEX_FLOAT, NORM, C)
CLGEMM_DEFINE_ENTRY(iZamin, Amin, CLGEMM_IAMIN, CLGEMM_COMPLEX_DOUBLE, NORM, Z)
CLGEMM_DEFINE_HER2K(C, S, CLGEMM_COMPLEX_FLOAT)
CLGEMM_DEFINE_HER2K(Z, D, CLGEMM_COMPLEX_DOUBLE)

}  // namespace clblast
