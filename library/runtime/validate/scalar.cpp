#include "library/runtime/validate/scalar.hpp"

#include <cstdint>
#include <cstring>

namespace clgemm::runtime {
namespace {

template <typename T>
ScalarBytes BytesOf(const T& value) {
  ScalarBytes bytes{};
  std::memcpy(bytes.data(), &value, sizeof(value));
  return bytes;
}

}  // namespace

bool CanHold(DataType accumulator, const AnyScalar& value) {
  if (accumulator == DataType::kComplexFloat || accumulator == DataType::kComplexDouble)
    return true;
  if (value.imag() != 0) return false;
  const double real = value.real();
  return accumulator != DataType::kInt32 ||
         (real >= INT32_MIN && real <= INT32_MAX && real == static_cast<std::int32_t>(real));
}

AnyScalar RoundScalar(DataType accumulator, const AnyScalar& value) {
  if (accumulator != DataType::kFloat && accumulator != DataType::kComplexFloat) return value;
  // Without volatile, GCC 12's vectoriser drops the conversions of the pair.
  const volatile auto real = static_cast<float>(value.real());
  const volatile auto imaginary = static_cast<float>(value.imag());
  return {real, imaginary};
}

ScalarBytes EncodeScalar(DataType accumulator, const AnyScalar& value) {
  switch (accumulator) {
    case DataType::kDouble:
      return BytesOf(value.real());
    case DataType::kComplexFloat:
      return BytesOf(std::complex<float>(value));
    case DataType::kComplexDouble:
      return BytesOf(value);
    case DataType::kInt32:
      return BytesOf(static_cast<std::int32_t>(value.real()));
    default:
      return BytesOf(static_cast<float>(value.real()));
  }
}

}  // namespace clgemm::runtime
