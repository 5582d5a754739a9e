// From the C API's structs to those of the C++ API. Bad structs throw clgemm::Error.
#pragma once

#include <vector>

#include "clgemm/clgemm.h"
#include "clgemm/clgemm.hpp"

namespace clgemm::c_api {

class Arguments {
 public:
  /// `options` may be null.
  Arguments(const clgemm_call* call, const clgemm_options* options);
  Arguments(const Arguments&) = delete;  // The call points into items_.
  Arguments& operator=(const Arguments&) = delete;

  const Call& call() const { return call_; }
  const Options& options() const { return options_; }

 private:
  void SetCall(const clgemm_call& call);
  void SetOptions(const clgemm_options& options);

  Call call_;
  std::vector<BatchItem<AnyScalar>> items_;
  Options options_;
};

void RequirePointer(const void* pointer, const char* name);

}  // namespace clgemm::c_api
