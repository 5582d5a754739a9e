// One call on its way to the queue: its buffers, its scratch and its events.
#pragma once

#include <memory>
#include <optional>

#include "library/runtime/target.hpp"
#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

class Dispatch {
 public:
  /// Takes the request's items. The other arguments outlive it.
  Dispatch(Target& target, cl_command_queue queue, Request& request, const Options& options,
           std::int64_t scratch_cap);

  /// False, with nothing enqueued, if the pool has no room for the executable's scratch. Throws
  /// clgemm::Error; unless OutputModified, another executable may then take its place.
  bool Enqueue(const Executable& executable);

  bool UsesPool(const Executable& executable) const {
    return executable.scratch_bytes > 0 && options_.workspace == nullptr;
  }
  bool OutputModified() const { return submission_.OutputModified(); }

  /// Hands the caller its event, if it asked for one.
  void Finish();

 private:
  bool InOrder();

  Target& target_;
  cl_command_queue queue_;
  const Options& options_;
  std::int64_t scratch_cap_;
  Bindings bindings_;
  std::shared_ptr<const ItemTables::Table> items_;
  Submission submission_;
  std::optional<bool> in_order_;
};

}  // namespace clgemm::runtime
