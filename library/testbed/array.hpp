// Elements of any DataType in host memory, encoded as a device holds them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "autogemm/formats/format.hpp"

namespace clgemm::testbed {

using autogemm::Rounded;
using autogemm::Value;

/// An array that repeats its first period() elements, which are all that is stored. The host can so
/// describe gigabytes on a device, and know each element, without holding them.
class Array {
 public:
  Array() = default;
  /// Zeros.
  Array(DataType type, std::size_t size) : Array(type, size, size) {}
  Array(DataType type, std::size_t size, std::size_t period);

  DataType type() const { return type_; }
  std::size_t element_size() const { return element_size_; }
  std::size_t size() const { return size_; }
  std::size_t period() const { return period_; }

  /// One period.
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

  const std::byte* Element(std::size_t index) const { return bytes_.data() + ByteOffset(index); }
  Value Get(std::size_t index) const { return autogemm::Decode(type_, Element(index)); }
  void Set(std::size_t index, Value value) {
    autogemm::Encode(type_, value, bytes_.data() + ByteOffset(index));
  }

  /// Weight `index` of the line of blocks that starts at element `start`.
  float Weight(std::size_t start, std::size_t index) const;

  /// The same sequence, cut short or repeated to `size` elements.
  Array Resized(std::size_t size) const;

 private:
  std::size_t ByteOffset(std::size_t index) const {
    return (index < period_ ? index : index % period_) * element_size_;
  }

  DataType type_ = DataType::kFloat;
  std::size_t element_size_ = sizeof(float);
  std::size_t size_ = 0;
  std::size_t period_ = 0;
  std::vector<std::byte> bytes_;
};

bool SameBits(const Array& left, const Array& right);

}  // namespace clgemm::testbed
