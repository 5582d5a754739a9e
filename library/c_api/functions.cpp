// The C API's functions, each of which forwards to its twin in the C++ API.

#include <string>
#include <utility>
#include <vector>

#include "clgemm/clgemm.h"
#include "clgemm/clgemm.hpp"
#include "library/c_api/arguments.hpp"
#include "library/c_api/errors.hpp"

using clgemm::c_api::Arguments;
using clgemm::c_api::RequirePointer;
using clgemm::c_api::StatusOf;

namespace {

// A clgemm_explanation with the text that it points to.
class OwnedExplanation : public clgemm_explanation {
 public:
  explicit OwnedExplanation(clgemm::Explanation source)
      : clgemm_explanation{}, source_(std::move(source)) {
    for (const std::string& rung : source_.ladder) rungs_.push_back(rung.c_str());
    variant = source_.variant.c_str();
    reason = source_.reason.c_str();
    ladder_length = rungs_.size();
    ladder = rungs_.data();
    launches = source_.launches;
    workspace_bytes = source_.workspace_bytes;
    interim = source_.interim.c_str();
  }

 private:
  clgemm::Explanation source_;
  std::vector<const char*> rungs_;
};

clgemm_status GemmOfType(clgemm_type type, cl_command_queue queue, clgemm_layout layout,
                         clgemm_transpose transpose_a, clgemm_transpose transpose_b, size_t m,
                         size_t n, size_t k, clgemm_scalar alpha, const clgemm_matrix& a,
                         const clgemm_matrix& b, clgemm_scalar beta, const clgemm_matrix& c,
                         const clgemm_options* options) {
  clgemm_call call = clgemm_default_call();
  call.input = call.output = type;
  call.layout = layout;
  call.transpose_a = transpose_a;
  call.transpose_b = transpose_b;
  call.m = m;
  call.n = n;
  call.k = k;
  call.alpha = alpha;
  call.beta = beta;
  call.a = a;
  call.b = b;
  call.c = c;
  return clgemm_gemm(queue, &call, options);
}

}  // namespace

clgemm_status clgemm_gemm(cl_command_queue queue, const clgemm_call* call,
                          const clgemm_options* options) {
  return StatusOf([&] {
    const Arguments arguments(call, options);
    clgemm::Gemm(queue, arguments.call(), arguments.options());
  });
}

clgemm_status clgemm_sgemm(cl_command_queue queue, clgemm_layout layout,
                           clgemm_transpose transpose_a, clgemm_transpose transpose_b, size_t m,
                           size_t n, size_t k, float alpha, clgemm_matrix a, clgemm_matrix b,
                           float beta, clgemm_matrix c, const clgemm_options* options) {
  return GemmOfType(CLGEMM_FLOAT, queue, layout, transpose_a, transpose_b, m, n, k, {alpha, 0}, a,
                    b, {beta, 0}, c, options);
}

clgemm_status clgemm_dgemm(cl_command_queue queue, clgemm_layout layout,
                           clgemm_transpose transpose_a, clgemm_transpose transpose_b, size_t m,
                           size_t n, size_t k, double alpha, clgemm_matrix a, clgemm_matrix b,
                           double beta, clgemm_matrix c, const clgemm_options* options) {
  return GemmOfType(CLGEMM_DOUBLE, queue, layout, transpose_a, transpose_b, m, n, k, {alpha, 0}, a,
                    b, {beta, 0}, c, options);
}

clgemm_status clgemm_cgemm(cl_command_queue queue, clgemm_layout layout,
                           clgemm_transpose transpose_a, clgemm_transpose transpose_b, size_t m,
                           size_t n, size_t k, clgemm_scalar alpha, clgemm_matrix a,
                           clgemm_matrix b, clgemm_scalar beta, clgemm_matrix c,
                           const clgemm_options* options) {
  return GemmOfType(CLGEMM_COMPLEX_FLOAT, queue, layout, transpose_a, transpose_b, m, n, k, alpha,
                    a, b, beta, c, options);
}

clgemm_status clgemm_zgemm(cl_command_queue queue, clgemm_layout layout,
                           clgemm_transpose transpose_a, clgemm_transpose transpose_b, size_t m,
                           size_t n, size_t k, clgemm_scalar alpha, clgemm_matrix a,
                           clgemm_matrix b, clgemm_scalar beta, clgemm_matrix c,
                           const clgemm_options* options) {
  return GemmOfType(CLGEMM_COMPLEX_DOUBLE, queue, layout, transpose_a, transpose_b, m, n, k, alpha,
                    a, b, beta, c, options);
}

clgemm_status clgemm_run(cl_command_queue queue, const clgemm_routine_call* call,
                         const clgemm_options* options) {
  return StatusOf([&] {
    clgemm::Run(queue, clgemm::c_api::ToRoutineCall(call), clgemm::c_api::ToOptions(options));
  });
}

clgemm_status clgemm_workspace_size(cl_command_queue queue, const clgemm_call* call,
                                    const clgemm_options* options, size_t* bytes) {
  return StatusOf([&] {
    RequirePointer(bytes, "bytes");
    const Arguments arguments(call, options);
    *bytes = clgemm::WorkspaceSize(queue, arguments.call(), arguments.options());
  });
}

clgemm_status clgemm_prepare(cl_command_queue queue, const clgemm_call* call,
                             const clgemm_options* options) {
  return StatusOf([&] {
    const Arguments arguments(call, options);
    clgemm::Prepare(queue, arguments.call(), arguments.options());
  });
}

clgemm_status clgemm_explain(cl_command_queue queue, const clgemm_call* call,
                             const clgemm_options* options,
                             const clgemm_explanation** explanation) {
  return StatusOf([&] {
    RequirePointer(static_cast<const void*>(explanation), "explanation");
    *explanation = nullptr;
    const Arguments arguments(call, options);
    *explanation =
        new OwnedExplanation(clgemm::Explain(queue, arguments.call(), arguments.options()));
  });
}

void clgemm_release_explanation(const clgemm_explanation* explanation) {
  delete static_cast<const OwnedExplanation*>(explanation);
}

clgemm_status clgemm_set_log_callback(clgemm_log_callback callback, void* user_data) {
  return StatusOf([&] {
    const auto forward = [=](clgemm::LogLevel level, const std::string& message) {
      callback(static_cast<clgemm_log_level>(level), message.c_str(), user_data);
    };
    clgemm::SetLogCallback(callback == nullptr ? clgemm::LogCallback() : forward);
  });
}

clgemm_status clgemm_set_scratch_limit(size_t bytes) {
  return StatusOf([&] { clgemm::SetScratchLimit(bytes); });
}

clgemm_status clgemm_set_strict(int strict) {
  return StatusOf([&] { clgemm::SetStrict(strict != 0); });
}

clgemm_status clgemm_set_wait_for_kernels(int wait) {
  return StatusOf([&] { clgemm::SetWaitForKernels(wait != 0); });
}

clgemm_status clgemm_set_prove_kernels(int prove) {
  return StatusOf([&] { clgemm::SetProveKernels(prove != 0); });
}

clgemm_status clgemm_release_context(cl_context context) {
  return StatusOf([&] { clgemm::ReleaseContext(context); });
}

clgemm_status clgemm_release_all() {
  return StatusOf([] { clgemm::ReleaseAll(); });
}

const char* clgemm_version() { return clgemm::Version(); }
