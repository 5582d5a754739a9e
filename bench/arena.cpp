#include "bench/arena.hpp"

#include <cstring>
#include <new>

#include "library/opencl/handles.hpp"
#include "library/opencl/info.hpp"
#include "library/testbed/device_operands.hpp"

namespace clgemm::bench {
namespace {

class HostBuffer final : public Buffer {
 public:
  explicit HostBuffer(std::size_t bytes)
      : bytes_(static_cast<std::byte*>(::operator new(bytes, kAlignment))) {}

  void* Handle() const override { return bytes_.get(); }
  void WriteStart(std::span<const std::byte> source) override {
    std::memcpy(bytes_.get(), source.data(), source.size());
  }
  void CopyStartTo(std::size_t offset, std::size_t bytes) override {
    std::memcpy(bytes_.get() + offset, bytes_.get(), bytes);
  }
  void Read(std::size_t offset, std::span<std::byte> destination) const override {
    std::memcpy(destination.data(), bytes_.get() + offset, destination.size());
  }

 private:
  static constexpr std::align_val_t kAlignment{128};  // As OpenCL's buffers have.

  struct Free {
    void operator()(std::byte* bytes) const { ::operator delete(bytes, kAlignment); }
  };
  std::unique_ptr<std::byte, Free> bytes_;
};

class OpenClBuffer final : public Buffer {
 public:
  OpenClBuffer(cl_command_queue queue, std::size_t bytes)
      : queue_(queue),
        buffer_(opencl::CreateBuffer(opencl::Info<cl_context>(queue, CL_QUEUE_CONTEXT), bytes)) {}

  void* Handle() const override { return buffer_.get(); }
  void WriteStart(std::span<const std::byte> source) override {
    testbed::WriteStart(queue_, buffer_.get(), source);
  }
  void CopyStartTo(std::size_t offset, std::size_t bytes) override {
    testbed::CopyStartTo(queue_, buffer_.get(), offset, bytes);
  }
  void Read(std::size_t offset, std::span<std::byte> destination) const override {
    testbed::ReaderOf(queue_, buffer_.get())(offset, destination);
  }

 private:
  cl_command_queue queue_;
  opencl::Buffer buffer_;
};

/// Every set is aligned like the first, and so gets the same kernels.
std::size_t StepOf(const testbed::Array& array) {
  constexpr std::size_t kGranule = 256;
  return (array.size() + kGranule - 1) / kGranule * kGranule;
}

}  // namespace

Allocate HostMemory() {
  return [](std::size_t bytes) { return std::make_unique<HostBuffer>(bytes); };
}

Allocate OpenClMemory(cl_command_queue queue) {
  return [queue](std::size_t bytes) { return std::make_unique<OpenClBuffer>(queue, bytes); };
}

void Arena::Load(const testbed::OperandPool& pool, const testbed::Operands& operands,
                 std::size_t sets) {
  if (pool_ != &pool) a_.filled = b_.filled = 0;
  pool_ = &pool;
  steps_ = {StepOf(operands.a), StepOf(operands.b), StepOf(operands.c)};
  sets_ = sets;
  next_set_ = 0;
  Extend(a_, pool.a(), steps_.a * sets);
  Extend(b_, pool.b(), steps_.b * sets);
  // Written in full, so that no timed call is the first to touch a page.
  Fill(c_, operands.c.Resized(steps_.c * sets));
  Fill(bias_, operands.bias);
  Fill(row_scales_, operands.row_scales);
  Fill(column_scales_, operands.column_scales);
  Fill(addend_, operands.addend);
  Fill(row_counts_, operands.row_counts);
}

void Arena::ResetC(const testbed::Operands& operands) { Fill(c_, operands.c); }

testbed::ReadOutput Arena::Reader() const {
  return [this](std::size_t offset, std::span<std::byte> destination) {
    c_.buffer->Read(offset, destination);
  };
}

Offsets Arena::NextSet(const Offsets& first) {
  next_set_ = next_set_ + 1 < sets_ ? next_set_ + 1 : 0;
  return {first.a + next_set_ * steps_.a, first.b + next_set_ * steps_.b,
          first.c + next_set_ * steps_.c};
}

void Arena::Fill(Region& region, const testbed::Array& array) {
  const std::size_t bytes = array.size() * array.element_size();
  if (bytes == 0) return;
  if (bytes > region.capacity) {
    region = {};
    region = {allocate_(bytes), bytes};
  }
  region.buffer->WriteStart(array.bytes());
  testbed::Replicate(array, [&](std::size_t offset, std::size_t count) {
    region.buffer->CopyStartTo(offset, count);
  });
  region.filled = array.size();
}

void Arena::Extend(Region& region, const testbed::Array& sequence, std::size_t elements) {
  if (elements > region.filled) Fill(region, sequence.Resized(elements));
}

}  // namespace clgemm::bench
