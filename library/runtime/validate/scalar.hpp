// Alpha and beta as kernels take them.
#pragma once

#include <array>
#include <cstddef>

#include "clgemm/call.hpp"

namespace clgemm::runtime {

/// A value of an accumulator's type in the first bytes, and zeros after it.
using ScalarBytes = std::array<std::byte, 16>;

/// Whether the type can take `value`: only complex ones an imaginary part, and kInt32 only whole
/// numbers in its range.
bool CanHold(DataType accumulator, const AnyScalar& value);

/// The value that a kernel sees: a tiny double is zero as a float.
AnyScalar RoundScalar(DataType accumulator, const AnyScalar& value);

ScalarBytes EncodeScalar(DataType accumulator, const AnyScalar& value);

}  // namespace clgemm::runtime
