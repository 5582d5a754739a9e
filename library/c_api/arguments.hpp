// From the C API's structs to those of the C++ API. Bad structs throw clgemm::Error.
#pragma once

#include <vector>

#include "clgemm/routines.h"
#include "clgemm/routines.hpp"

namespace clgemm::c_api {

class Arguments {
 public:
  /// `options` may be null.
  Arguments(const clgemm_call* call, const clgemm_options* options);
  Arguments(const Arguments&) = delete;  // The call points into the lists.
  Arguments& operator=(const Arguments&) = delete;

  const Call& call() const { return call_; }
  const Options& options() const { return options_; }

 private:
  void SetCall(const clgemm_call& call);

  Call call_;
  std::vector<BatchItem<AnyScalar>> items_;
  std::vector<Group> groups_;
  Options options_;
};

RoutineCall ToRoutineCall(const clgemm_routine_call* given);

/// `given` may be null.
Options ToOptions(const clgemm_options* given);

void RequirePointer(const void* pointer, const char* name);

}  // namespace clgemm::c_api
