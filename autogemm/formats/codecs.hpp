// Converts between values and the bytes of an element, on the host.
#pragma once

#include <complex>
#include <cstddef>

namespace clgemm::autogemm {

/// Holds an element of any type exactly.
using Value = std::complex<double>;

struct Codec {
  void (*encode)(Value value, std::byte* element);
  Value (*decode)(const std::byte* element);
};

/// Defined in codecs.cpp for each element type of the public API.
template <typename T>
struct CodecOf {
  static void Encode(Value value, std::byte* element);
  static Value Decode(const std::byte* element);
};

template <typename T>
inline constexpr Codec kCodecOf{CodecOf<T>::Encode, CodecOf<T>::Decode};

}  // namespace clgemm::autogemm
