#include "library/testbed/array.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace clgemm::testbed {

Array::Array(DataType type, std::size_t size, std::size_t period)
    : type_(type),
      element_size_(static_cast<std::size_t>(autogemm::SizeOf(type))),
      size_(size),
      period_(std::min(size, period)),
      bytes_(period_ * element_size_) {}

float Array::Weight(std::size_t start, std::size_t index) const {
  const autogemm::BlockFormat& format = *autogemm::FormatOf(type_).blocks;
  const auto bytes = static_cast<std::size_t>(format.bytes);
  const auto in_block = static_cast<int>(index % static_cast<std::size_t>(format.length));
  start += autogemm::ElementsFor(type_, index);
  if (ByteOffset(start) + bytes <= period_) return format.weight(Element(start), in_block);
  std::array<std::byte, 256> wrapped{};
  for (std::size_t i = 0; i < bytes; ++i) wrapped.at(i) = *Element(start + i);
  return format.weight(wrapped.data(), in_block);
}

Array Array::Resized(std::size_t size) const {
  Array resized(type_, size, period_);
  std::copy_n(bytes_.begin(), resized.bytes_.size(), resized.bytes_.begin());
  return resized;
}

bool SameBits(const Array& left, const Array& right) {
  const std::size_t bytes = left.bytes().size();
  return left.size() == right.size() && bytes == right.bytes().size() &&
         (bytes == 0 || std::memcmp(left.bytes().data(), right.bytes().data(), bytes) == 0);
}

}  // namespace clgemm::testbed
