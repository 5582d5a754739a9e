// The operands in one kind of memory. A and B are filled once for each type and serve all shapes,
// so that moving from shape to shape costs next to nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "library/testbed/check.hpp"

namespace clgemm::bench {

/// Memory of the host or of a device. Each function has finished when it returns.
class Buffer {
 public:
  virtual ~Buffer() = default;

  /// A cl_mem or an address.
  virtual void* Handle() const = 0;
  virtual void WriteStart(std::span<const std::byte> source) = 0;
  virtual void CopyStartTo(std::size_t offset, std::size_t bytes) = 0;
  virtual void Read(std::size_t offset, std::span<std::byte> destination) const = 0;
};

using Allocate = std::function<std::unique_ptr<Buffer>(std::size_t bytes)>;

Allocate HostMemory();
Allocate OpenClMemory(cl_command_queue queue);

/// Where one set of operands starts, in elements.
struct Offsets {
  std::size_t a = 0;
  std::size_t b = 0;
  std::size_t c = 0;
};

inline Offsets OffsetsOf(const Call& call) {
  return {call.a.offset, call.b.offset, MatrixOf(call, testbed::Role::kC).offset};
}

class Arena {
 public:
  explicit Arena(Allocate allocate) : allocate_(std::move(allocate)) {}

  /// Makes room for `sets` sets of operands, of which the first equals `operands`. Those must come
  /// from `pool`.
  void Load(const testbed::OperandPool& pool, const testbed::Operands& operands, std::size_t sets);

  /// Poisons the first set's C, so that one engine's result cannot pass for the next one's.
  void ResetC(const testbed::Operands& operands);
  testbed::ReadOutput Reader() const;

  /// Each set in turn, whichever engine asks. `first` is where the operands lie in the first set.
  Offsets NextSet(const Offsets& first);

  void* a() const { return a_.buffer->Handle(); }
  void* b() const { return b_.buffer->Handle(); }
  void* c() const { return c_.buffer->Handle(); }
  void* bias() const { return bias_.buffer->Handle(); }
  // Only if the operands have them. Every set shares these, as it does the bias.
  void* row_scales() const { return row_scales_.buffer->Handle(); }
  void* column_scales() const { return column_scales_.buffer->Handle(); }
  void* addend() const { return addend_.buffer->Handle(); }
  void* row_counts() const { return row_counts_.buffer->Handle(); }

 private:
  struct Region {
    std::unique_ptr<Buffer> buffer;
    std::size_t capacity = 0;  ///< In bytes.
    std::size_t filled = 0;    ///< Elements of the current pool.
  };

  void Fill(Region& region, const testbed::Array& array);
  void Extend(Region& region, const testbed::Array& sequence, std::size_t elements);

  Allocate allocate_;
  const testbed::OperandPool* pool_ = nullptr;
  Region a_, b_, c_, bias_, row_scales_, column_scales_, addend_, row_counts_;
  Offsets steps_;
  std::size_t sets_ = 1;
  std::size_t next_set_ = 0;
};

}  // namespace clgemm::bench
