// The exported C++ functions: the runtime, behind a boundary that only clgemm::Error crosses.
#include "clgemm/clgemm.hpp"

#include <algorithm>
#include <cstdint>
#include <new>

#include "library/routines/run.hpp"
#include "library/runtime/gemm.hpp"
#include "library/runtime/session.hpp"
#include "library/runtime/support/log.hpp"
#include "library/runtime/support/recorder.hpp"
#include "library/runtime/support/settings.hpp"

namespace clgemm {
namespace {

template <typename Result, typename AnyCall>
Result ThrowingOnlyError(Result (&function)(cl_command_queue, const AnyCall&, const Options&),
                         cl_command_queue queue, const AnyCall& call, const Options& options) {
  try {
    return function(queue, call, options);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw Error(CL_OUT_OF_HOST_MEMORY, "the host ran out of memory");
  } catch (const std::exception& error) {
    throw Error(kInternalError, std::string("internal error: ") + error.what());
  }
}

}  // namespace

void Gemm(cl_command_queue queue, const Call& call, const Options& options) {
  ThrowingOnlyError(runtime::Gemm, queue, call, options);
}

void Run(cl_command_queue queue, const RoutineCall& call, const Options& options) {
  ThrowingOnlyError(routines::Run, queue, call, options);
}

std::size_t WorkspaceSize(cl_command_queue queue, const Call& call, const Options& options) {
  return ThrowingOnlyError(runtime::WorkspaceSize, queue, call, options);
}

void Prepare(cl_command_queue queue, const Call& call, const Options& options) {
  ThrowingOnlyError(runtime::Prepare, queue, call, options);
}

Explanation Explain(cl_command_queue queue, const Call& call, const Options& options) {
  return ThrowingOnlyError(runtime::Explain, queue, call, options);
}

void SetLogCallback(LogCallback callback) { runtime::SetLogSink(std::move(callback)); }

void SetScratchLimit(std::size_t bytes) {
  const auto limit = static_cast<std::int64_t>(std::min<std::uint64_t>(bytes, INT64_MAX));
  runtime::OverrideScratchLimit(limit);
  runtime::ShrinkScratchPools(limit);
}

void SetStrict(bool strict) { runtime::OverrideStrict(strict); }

void SetProveKernels(bool prove) { runtime::OverrideProve(prove); }

void SetWaitForKernels(bool wait) { runtime::OverrideWait(wait); }

void ReleaseContext(cl_context context) { runtime::ReleaseSessions(context); }

void ReleaseAll() {
  runtime::ReleaseAllSessions();
  runtime::FlushRecord();
  runtime::ForgetEnvironment();
}

const char* Version() { return CLGEMM_VERSION_TEXT; }

}  // namespace clgemm
