// Integer rounding.
#pragma once

#include <cstdint>

namespace clgemm::autogemm {

constexpr std::int64_t CeilDiv(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr std::int64_t RoundUp(std::int64_t value, std::int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

}  // namespace clgemm::autogemm
