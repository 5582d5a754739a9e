// Alpha and beta as kernels take them.
#pragma once

#include <array>
#include <cstddef>

#include "autogemm/formats/format.hpp"
#include "clgemm/call.hpp"

namespace clgemm::runtime {

/// A value of an accumulator's type in the first bytes, and zeros after it.
using ScalarBytes = std::array<std::byte, 16>;

inline ScalarBytes EncodeScalar(DataType accumulator, const AnyScalar& value) {
  ScalarBytes bytes{};
  autogemm::Encode(accumulator, value, bytes.data());
  return bytes;
}

}  // namespace clgemm::runtime
