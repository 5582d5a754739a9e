// The tables of listed batches, in device memory.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "autogemm/model/problem.hpp"
#include "library/opencl/handles.hpp"

namespace clgemm::runtime {

/// Thread-safe. A table is filled as its buffer is created and never changes, so no call waits for
/// an upload, and any queue may use it. The latest are kept, since programs repeat their batches.
class ItemTables {
 public:
  struct Table {
    std::vector<autogemm::ListedItem> items;
    opencl::Buffer buffer;
  };

  explicit ItemTables(cl_context context) : context_(context) {}

  /// Throws clgemm::Error if the driver refuses the allocation.
  std::shared_ptr<const Table> Get(std::vector<autogemm::ListedItem> items);

 private:
  cl_context context_;
  std::mutex mutex_;
  std::list<std::shared_ptr<const Table>> recent_;  ///< The last used first.
};

}  // namespace clgemm::runtime
