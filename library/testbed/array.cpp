#include "library/testbed/array.hpp"

#include <algorithm>
#include <cstring>

namespace clgemm::testbed {

Array::Array(DataType type, std::size_t size, std::size_t period)
    : type_(type),
      element_size_(static_cast<std::size_t>(autogemm::SizeOf(type))),
      size_(size),
      period_(std::min(size, period)),
      bytes_(period_ * element_size_) {}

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
