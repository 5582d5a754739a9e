#include "library/c_api/errors.hpp"

#include <array>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <vector>

#include "clgemm/routines.h"
#include "clgemm/routines.hpp"
#include "library/opencl/status.hpp"
#include "library/runtime/support/immortal.hpp"

namespace clgemm::c_api {
namespace {

struct StatusText {
  Status status;
  clgemm_status c_status;
  const char* text;
};

constexpr auto kStatusTexts = std::to_array<StatusText>({
    {kInvalidMatrixA, CLGEMM_INVALID_MATRIX_A, "A is not a usable buffer"},
    {kInvalidMatrixB, CLGEMM_INVALID_MATRIX_B, "B is not a usable buffer"},
    {kInvalidMatrixC, CLGEMM_INVALID_MATRIX_C, "C is not a usable buffer"},
    {kInvalidDimension, CLGEMM_INVALID_DIMENSION, "a size is too large"},
    {kInvalidLeadingDimensionA, CLGEMM_INVALID_LEADING_DIMENSION_A,
     "A's leading dimension is too small"},
    {kInvalidLeadingDimensionB, CLGEMM_INVALID_LEADING_DIMENSION_B,
     "B's leading dimension is too small"},
    {kInvalidLeadingDimensionC, CLGEMM_INVALID_LEADING_DIMENSION_C,
     "C's leading dimension is too small"},
    {kBufferTooSmallA, CLGEMM_BUFFER_TOO_SMALL_A, "A's buffer is too small"},
    {kBufferTooSmallB, CLGEMM_BUFFER_TOO_SMALL_B, "B's buffer is too small"},
    {kBufferTooSmallC, CLGEMM_BUFFER_TOO_SMALL_C, "C's buffer is too small"},
    {kInvalidVectorX, CLGEMM_INVALID_VECTOR_X, "x is not a usable buffer"},
    {kInvalidVectorY, CLGEMM_INVALID_VECTOR_Y, "y is not a usable buffer"},
    {kInvalidIncrementX, CLGEMM_INVALID_INCREMENT_X, "x's increment is 0"},
    {kInvalidIncrementY, CLGEMM_INVALID_INCREMENT_Y, "y's increment is 0"},
    {kBufferTooSmallX, CLGEMM_BUFFER_TOO_SMALL_X, "x's buffer is too small"},
    {kBufferTooSmallY, CLGEMM_BUFFER_TOO_SMALL_Y, "y's buffer is too small"},
    {kInvalidResult, CLGEMM_INVALID_RESULT, "the result's buffer is not usable"},
    {kBufferTooSmallResult, CLGEMM_BUFFER_TOO_SMALL_RESULT, "the result's buffer is too small"},
    {kNoDoublePrecision, CLGEMM_NO_DOUBLE_PRECISION, "the device has no double precision"},
    {kInvalidBatch, CLGEMM_INVALID_BATCH, "the batch's outputs overlap"},
    {kInvalidWorkspace, CLGEMM_INVALID_WORKSPACE, "the workspace is not usable"},
    {kInvalidArgument, CLGEMM_INVALID_ARGUMENT, "an argument or setting is not valid"},
    {kInvalidEpilogue, CLGEMM_INVALID_EPILOGUE, "the epilogue is not valid"},
    {kWrongResult, CLGEMM_WRONG_RESULT, "a kernel failed its proof"},
    {kInternalError, CLGEMM_INTERNAL_ERROR, "internal error"},
    {kNoSharedVirtualMemory, CLGEMM_NO_SHARED_VIRTUAL_MEMORY,
     "the device has no shared virtual memory"},
});

constexpr bool BothApisAgree() {
  bool agree = true;
  for (const StatusText& row : kStatusTexts) agree = agree && row.status == row.c_status;
  return agree;
}
static_assert(BothApisAgree());

// An Error, and the C structs that point into it.
class KeptError {
 public:
  explicit KeptError(Error error) : error_(std::move(error)) {
    for (const Attempt& attempt : error_.attempts()) {
      attempts_.push_back({attempt.variant.c_str(), attempt.options.c_str(), attempt.code,
                           attempt.reason.c_str(), attempt.build_log.c_str(),
                           attempt.source_path.c_str()});
    }
    for (const clgemm_attempt& attempt : attempts_) pointers_.push_back(&attempt);
    view_ = {error_.code(), error_.output_modified() ? 1 : 0, error_.what(), pointers_.size(),
             pointers_.data()};
  }

  const clgemm_error* view() const { return &view_; }

 private:
  Error error_;
  std::vector<clgemm_attempt> attempts_;
  std::vector<const clgemm_attempt*> pointers_;
  clgemm_error view_{};
};

constexpr clgemm_error kNoError = {CLGEMM_SUCCESS, 0, "", 0, nullptr};
// Needs no memory to report. How far the call had come is unknown, so C counts as modified.
constexpr clgemm_error kOutOfMemory = {CL_OUT_OF_HOST_MEMORY, 1, "the host is out of memory", 0,
                                       nullptr};

thread_local const clgemm_error* last_error = &kNoError;

// Owns what each thread's last_error points to. A thread_local cannot, because MinGW frees its
// storage before it runs its destructor (GCC bug 80816).
class KeptErrors {
 public:
  void KeepForThisThread(Error error) {
    thread_local const ForgetAtThreadEnd forget;
    auto kept = std::make_unique<KeptError>(std::move(error));
    const std::scoped_lock lock(mutex_);
    last_error = (errors_[std::this_thread::get_id()] = std::move(kept))->view();
  }

 private:
  // Must have no members, for the same reason.
  struct ForgetAtThreadEnd {
    ~ForgetAtThreadEnd() { runtime::Immortal<KeptErrors>().ForgetForThisThread(); }
  };

  void ForgetForThisThread() {
    last_error = &kNoError;  // The program's own destructors may still ask.
    const std::scoped_lock lock(mutex_);
    errors_.erase(std::this_thread::get_id());
  }

  std::mutex mutex_;
  std::map<std::thread::id, std::unique_ptr<KeptError>> errors_;
};

Error CurrentExceptionAsError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return {kInternalError, error.what(), {}, true};
  } catch (...) {
    return {kInternalError, "an unknown exception was thrown", {}, true};
  }
}

}  // namespace

clgemm_status KeepCurrentException() noexcept {
  try {
    runtime::Immortal<KeptErrors>().KeepForThisThread(CurrentExceptionAsError());
  } catch (const std::bad_alloc&) {
    last_error = &kOutOfMemory;
  }
  return last_error->status;
}

}  // namespace clgemm::c_api

const clgemm_error* clgemm_last_error() { return clgemm::c_api::last_error; }

const char* clgemm_status_text(clgemm_status status) {
  if (status == CLGEMM_SUCCESS) return "success";
  for (const auto& row : clgemm::c_api::kStatusTexts) {
    if (row.c_status == status) return row.text;
  }
  const char* const name = clgemm::opencl::StatusName(status);
  return name != nullptr ? name : "unknown status";
}
