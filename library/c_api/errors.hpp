// From exceptions to the C API's statuses and each thread's last error.
#pragma once

#include "clgemm/clgemm.h"

namespace clgemm::c_api {

/// Makes the exception that is being handled the thread's last error, and returns its status.
clgemm_status KeepCurrentException() noexcept;

template <typename Action>
clgemm_status StatusOf(const Action& action) noexcept {
  try {
    action();
    return CLGEMM_SUCCESS;
  } catch (...) {
    return KeepCurrentException();
  }
}

}  // namespace clgemm::c_api
