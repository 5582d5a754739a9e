#include "library/runtime/launch/scratch_pool.hpp"

#include <algorithm>
#include <bit>

#include "clgemm/error.hpp"

namespace clgemm::runtime {
namespace {

// Bounds the search, and the queues that are held, when many small calls are in flight.
constexpr std::size_t kMaxBlocks = 256;

// Sizes are rounded up so that a growing workload allocates rarely, and by at most a quarter so
// that little of the cap is wasted.
std::int64_t GenerousSize(std::int64_t bytes) {
  constexpr std::uint64_t kSmallestStep = 4096;
  const auto step = static_cast<std::int64_t>(
      std::max(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 4, kSmallestStep));
  return (bytes + step - 1) / step * step;
}

}  // namespace

ScratchPool::Lease::~Lease() {
  if (block_ == nullptr) return;
  const std::scoped_lock lock(pool_->mutex_);
  block_->leased = false;
}

void ScratchPool::Lease::SetLastUse(cl_event event) {
  if (event != nullptr && clRetainEvent(event) == CL_SUCCESS) block_->last_use.reset(event);
}

ScratchPool::Lease ScratchPool::Acquire(const Need& need) {
  const std::scoped_lock lock(mutex_);
  Block* block = FindOwn(need);
  if (block == nullptr) block = FindIdle(need);
  if (block == nullptr) block = Allocate(need);
  if (block == nullptr) return {};
  if (block->queue.get() != need.queue) block->queue = opencl::Retain(need.queue);
  block->api_version = need.api_version;
  events_.Hold(std::move(block->last_use));
  block->leased = true;
  return {*this, *block};
}

void ScratchPool::ShrinkTo(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  for (auto block = blocks_.begin(); block != blocks_.end() && HeldBytes() > bytes;) {
    block = block->leased ? std::next(block) : blocks_.erase(block);
  }
}

ScratchPool::Block* ScratchPool::FindOwn(const Need& need) {
  if (!need.in_order) return nullptr;
  const auto found = std::ranges::find_if(blocks_, [&](const Block& block) {
    return !block.leased && block.queue.get() == need.queue && block.bytes >= need.bytes;
  });
  return found != blocks_.end() ? &*found : nullptr;
}

// The smallest that is large enough.
ScratchPool::Block* ScratchPool::FindIdle(const Need& need) {
  Block* best = nullptr;
  for (Block& block : blocks_) {
    const bool better = block.bytes >= need.bytes && (best == nullptr || block.bytes < best->bytes);
    if (better && IsIdle(block)) best = &block;
  }
  return best;
}

ScratchPool::Block* ScratchPool::Allocate(const Need& need) {
  // Idle blocks are too small, or FindIdle had taken one. The queue's own are superseded.
  for (auto block = blocks_.begin(); block != blocks_.end();) {
    const bool crowded = HeldBytes() + need.bytes > need.cap || blocks_.size() >= kMaxBlocks;
    const bool drop = IsIdle(*block) && (crowded || block->queue.get() == need.queue);
    block = drop ? blocks_.erase(block) : std::next(block);
  }
  const std::int64_t room = need.cap - HeldBytes();
  if (room < need.bytes || blocks_.size() >= kMaxBlocks) return nullptr;
  Block block;
  block.bytes = std::min({GenerousSize(need.bytes), room, need.largest_block});
  block.buffer = opencl::CreateBuffer(context_, static_cast<std::size_t>(block.bytes));
  return &blocks_.emplace_back(std::move(block));
}

std::int64_t ScratchPool::HeldBytes() const {
  std::int64_t bytes = 0;
  for (const Block& block : blocks_) bytes += block.bytes;
  return bytes;
}

bool ScratchPool::IsIdle(Block& block) {
  if (block.leased) return false;
  if (block.queue == nullptr) return true;
  if (block.last_use == nullptr) {
    try {
      block.last_use = opencl::EnqueueMarker(block.queue.get(), block.api_version);
    } catch (const Error&) {
      return false;
    }
    clFlush(block.queue.get());  // Its program may never touch that queue again.
  }
  return opencl::HasEnded(block.last_use.get());
}

}  // namespace clgemm::runtime
