// clgemm's C++17 API: autotuned GEMM on any OpenCL device.
//
// Every function is thread-safe, reports failure by throwing clgemm::Error, prints nothing unless
// asked, and never waits on the caller's queue.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "clgemm/call.hpp"
#include "clgemm/error.hpp"
#include "clgemm/export.h"
#include "clgemm/types.hpp"

namespace clgemm {

/// Enqueues C = alpha * op(A) * op(B) + beta * C, where op(A) is m x k and op(B) is k x n.
/// As in BLAS, beta 0 never reads C, alpha 0 or k 0 only scales C, and m or n 0 succeeds.
CLGEMM_API void Gemm(cl_command_queue queue, const Call& call, const Options& options = {});

/// B is a Matrix of A's element type, or of another; see IsSupported.
template <typename In = void, typename Out, typename MatrixB = Matrix<In>>
void Gemm(cl_command_queue queue, Layout layout, Transpose transpose_a, Transpose transpose_b,
          std::size_t m, std::size_t n, std::size_t k, ScalarOf<Out> alpha, const Matrix<In>& a,
          const MatrixB& b, ScalarOf<Out> beta, const Matrix<Out>& c, const Options& options = {}) {
  Gemm(queue, MakeCall(layout, transpose_a, transpose_b, m, n, k, alpha, a, b, beta, c), options);
}

/// batch_count products whose matrices lie Matrix::stride apart. Outputs must not overlap.
template <typename In = void, typename Out, typename MatrixB = Matrix<In>>
void GemmStridedBatched(cl_command_queue queue, Layout layout, Transpose transpose_a,
                        Transpose transpose_b, std::size_t m, std::size_t n, std::size_t k,
                        ScalarOf<Out> alpha, const Matrix<In>& a, const MatrixB& b,
                        ScalarOf<Out> beta, const Matrix<Out>& c, std::size_t batch_count,
                        const Options& options = {}) {
  Call call = MakeCall(layout, transpose_a, transpose_b, m, n, k, alpha, a, b, beta, c);
  call.batch_count = batch_count;
  Gemm(queue, call, options);
}

/// One product for each item, with that item's scalars and offsets. Outputs must not overlap.
template <typename In = void, typename Out, typename MatrixB = Matrix<In>>
void GemmBatched(cl_command_queue queue, Layout layout, Transpose transpose_a,
                 Transpose transpose_b, std::size_t m, std::size_t n, std::size_t k,
                 const Matrix<In>& a, const MatrixB& b, const Matrix<Out>& c,
                 const std::vector<BatchItem<ScalarOf<Out>>>& items, const Options& options = {}) {
  std::vector<BatchItem<AnyScalar>> any_items;
  any_items.reserve(items.size());
  for (const auto& item : items) {
    any_items.push_back(
        {AnyScalar(item.alpha), AnyScalar(item.beta), item.a_offset, item.b_offset, item.c_offset});
  }
  Call call = MakeCall(layout, transpose_a, transpose_b, m, n, k, 1, a, b, 0, c);
  call.batch_count = any_items.size();
  call.items = any_items.data();
  Gemm(queue, call, options);
}

inline namespace v2 {

struct Explanation {
  std::string variant;              ///< The family and its parameters: "tiled tile_m=128 ...".
  std::string reason;               ///< The database entry and its file, or why there is none.
  std::vector<std::string> ladder;  ///< Every variant that would be tried, in order.
  std::size_t launches = 0;
  std::size_t workspace_bytes = 0;
  /// What runs in the place of `variant` until that has been built. Empty if a call runs `variant`.
  std::string interim{};
};

}  // namespace v2

// The next three enqueue nothing, so the call's buffers may be null.

/// Bytes of Options::workspace with which the call gets its best plan; 0 if it needs none.
CLGEMM_API std::size_t WorkspaceSize(cl_command_queue queue, const Call& call,
                                     const Options& options = {});

/// Builds and proves the call's tuned kernels, so that its first Gemm runs them.
CLGEMM_API void Prepare(cl_command_queue queue, const Call& call, const Options& options = {});

/// Which variant the call gets, and why. Builds nothing.
CLGEMM_API Explanation Explain(cl_command_queue queue, const Call& call,
                               const Options& options = {});

// Settings of the whole process. Each overrides the environment variable named beside it.

enum class LogLevel { kWarning, kInfo, kDebug };
using LogCallback = std::function<void(LogLevel level, const std::string& message)>;

/// Receives every step down the ladder (kWarning), build (kInfo) and selection (kDebug), on the
/// calling thread. An empty callback restores CLGEMM_LOG.
CLGEMM_API void SetLogCallback(LogCallback callback);

/// Caps the scratch that the library holds for each context; 0 means none. CLGEMM_SCRATCH_LIMIT.
CLGEMM_API void SetScratchLimit(std::size_t bytes);

/// Makes a step down the ladder an error. CLGEMM_STRICT.
CLGEMM_API void SetStrict(bool strict);

/// Whether a variant must solve a known problem before its first use. CLGEMM_PROVE.
CLGEMM_API void SetProveKernels(bool prove);

/// Makes every call wait for its tuned kernels, as Prepare does. Otherwise a general kernel runs
/// until they have been built, and the last bits of a result may change then. CLGEMM_WAIT.
CLGEMM_API void SetWaitForKernels(bool wait);

/// Releases the programs and scratch held for a context. Enqueued work is unaffected.
CLGEMM_API void ReleaseContext(cl_context context);

/// ReleaseContext for every context. The next call reads the tuning database again.
CLGEMM_API void ReleaseAll();

/// "major.minor.patch".
CLGEMM_API const char* Version();

}  // namespace clgemm
