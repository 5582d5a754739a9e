// Functions that the headers no longer declare, and that compiled programs still call.
#include "clgemm/clgemm.hpp"

namespace clgemm {

// The structs as they were released. Their names are part of the functions' symbols, but clash with
// those of the inline namespace, so each is used through an alias.
struct ReleasedMatrix {
  cl_mem buffer;
  std::size_t ld;
  std::size_t offset;
  std::size_t stride;
};

using ReleasedCall = struct Call {
  DataType input;
  DataType output;
  Layout layout;
  Transpose transpose_a;
  Transpose transpose_b;
  std::size_t m;
  std::size_t n;
  std::size_t k;
  AnyScalar alpha;
  AnyScalar beta;
  ReleasedMatrix a;
  ReleasedMatrix b;
  ReleasedMatrix c;
  std::size_t batch_count;
  const BatchItem<AnyScalar>* items;
};

using ReleasedOptions = struct Options {
  std::vector<cl_event> wait_list;
  cl_event* event;
  MathMode math_mode;
  struct {
    Bias bias;
    cl_mem bias_buffer;
    std::size_t bias_offset;
    Activation activation;
  } epilogue;
  cl_mem workspace;
  std::string variant;
};

using ReleasedExplanation = struct Explanation {
  std::string variant;
  std::string reason;
  std::vector<std::string> ladder;
  std::size_t launches;
  std::size_t workspace_bytes;
};

namespace {

Matrix<void> Grown(const ReleasedMatrix& matrix) {
  return {matrix.buffer, matrix.ld, matrix.offset, matrix.stride};
}

v2::Call Grown(const ReleasedCall& call) {
  return {call.input,    call.output,   call.layout,   call.transpose_a, call.transpose_b,
          call.m,        call.n,        call.k,        call.alpha,       call.beta,
          Grown(call.a), Grown(call.b), Grown(call.c), call.batch_count, call.items};
}

v2::Options Grown(const ReleasedOptions& options) {
  const auto& [bias, bias_buffer, bias_offset, activation] = options.epilogue;
  return {options.wait_list, options.event,
          options.math_mode, {bias, bias_buffer, bias_offset, activation},
          options.workspace, options.variant};
}

}  // namespace

CLGEMM_API void Gemm(cl_command_queue queue, const ReleasedCall& call,
                     const ReleasedOptions& options) {
  Gemm(queue, Grown(call), Grown(options));
}

CLGEMM_API std::size_t WorkspaceSize(cl_command_queue queue, const ReleasedCall& call,
                                     const ReleasedOptions& options) {
  return WorkspaceSize(queue, Grown(call), Grown(options));
}

CLGEMM_API void Prepare(cl_command_queue queue, const ReleasedCall& call,
                        const ReleasedOptions& options) {
  Prepare(queue, Grown(call), Grown(options));
}

CLGEMM_API ReleasedExplanation Explain(cl_command_queue queue, const ReleasedCall& call,
                                       const ReleasedOptions& options) {
  const v2::Explanation all = Explain(queue, Grown(call), Grown(options));
  return {all.variant, all.reason, all.ladder, all.launches, all.workspace_bytes};
}

}  // namespace clgemm
