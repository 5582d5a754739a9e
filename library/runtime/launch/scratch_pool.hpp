// The scratch that the library holds for one context.
#pragma once

#include <cstdint>
#include <list>
#include <mutex>

#include "library/runtime/launch/pending_events.hpp"

namespace clgemm::runtime {

/// Thread-safe. A block goes to a call only if that needs no waiting: it was last used on the same
/// in-order queue, or its last use has ended. Blocks count against the cap for as long as a queue
/// may use them, so the cap holds at any queue depth.
class ScratchPool {
  struct Block {
    opencl::Buffer buffer;
    std::int64_t bytes = 0;
    bool leased = false;
    opencl::Queue queue;  ///< Of its last use. Held, so that the handle cannot become another's.
    int api_version = 0;
    opencl::Event last_use;  ///< Null if none was made; a marker is enqueued once one is needed.
  };

 public:
  struct Need {
    cl_command_queue queue = nullptr;
    bool in_order = true;
    int api_version = 0;
    std::int64_t bytes = 0;
    std::int64_t cap = 0;
    std::int64_t largest_block = 0;  ///< That the device can allocate; at least `bytes`.
  };

  /// One call's hold on a block, while it enqueues.
  class Lease {
   public:
    Lease() = default;
    Lease(ScratchPool& pool, Block& block) : pool_(&pool), block_(&block) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    explicit operator bool() const { return block_ != nullptr; }
    cl_mem Buffer() const { return block_->buffer.get(); }

    void SetLastUse(cl_event event);

   private:
    ScratchPool* pool_ = nullptr;
    Block* block_ = nullptr;
  };

  ScratchPool(cl_context context, PendingEvents& events) : context_(context), events_(events) {}

  /// False if the cap leaves no room. Throws clgemm::Error if the driver refuses the allocation.
  Lease Acquire(const Need& need);

  /// Lets go of blocks until at most `bytes` are held, or only leased ones.
  void ShrinkTo(std::int64_t bytes);

 private:
  Block* FindOwn(const Need& need);
  Block* FindIdle(const Need& need);
  Block* Allocate(const Need& need);
  std::int64_t HeldBytes() const;
  static bool IsIdle(Block& block);

  cl_context context_;
  PendingEvents& events_;
  std::mutex mutex_;
  std::list<Block> blocks_;
};

}  // namespace clgemm::runtime
