// The checks of numbers that GEMM and the other routines share. Each throws clgemm::Error.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "autogemm/model/device_traits.hpp"
#include "library/runtime/validate/request.hpp"

namespace clgemm::runtime {

/// Sizes saturate here. No buffer is this large, and the sum of two smaller sizes fits an int64_t.
inline constexpr std::uint64_t kOverflow = std::uint64_t{1} << 62;

inline std::uint64_t Add(std::uint64_t x, std::uint64_t y) {
  return std::min(std::min(x, kOverflow) + std::min(y, kOverflow), kOverflow);
}

inline std::uint64_t Multiply(std::uint64_t x, std::uint64_t y) {
  const bool small = ((x | y) >> 31) == 0;  // Spares most calls the division.
  return small || x == 0 || y < kOverflow / x ? x * y : kOverflow;
}

/// It takes copies, so that a check that passes need not keep its numbers in memory.
template <typename... Values>
[[noreturn]] void Refuse(Status code, fmt::format_string<Values...> text, Values... values) {
  throw Error(code, fmt::format(text, std::move(values)...));
}

template <typename Enum>
void CheckEnumerator(Enum value, Enum last, const char* name) {
  if (static_cast<unsigned>(value) <= static_cast<unsigned>(last)) return;
  Refuse(kInvalidArgument, "{} is {}, which is none of its enumerators", name,
         static_cast<int>(value));
}

/// An enumerator counts only if the generator's table has a row for it.
template <typename Enum, typename Row, std::size_t Rows>
void CheckEnumerator(Enum value, const std::array<Row, Rows>& /*table*/, const char* name) {
  CheckEnumerator(value, static_cast<Enum>(Rows - 1), name);
}

/// Encodes `value`, and returns it as a kernel sees it: a tiny double is zero as a float.
inline AnyScalar TakeScalar(DataType accumulator, const AnyScalar& value, const char* name,
                            ScalarBytes& bytes) {
  autogemm::Encode(accumulator, value, bytes.data());
  const AnyScalar seen = autogemm::Decode(accumulator, bytes.data());
  if ((value.imag() != 0 && !autogemm::IsComplex(accumulator)) ||
      (autogemm::IsInteger(accumulator) && seen != value)) {
    Refuse(kInvalidArgument, "{} is ({}, {}), which type {} cannot hold", name, value.real(),
           value.imag(), autogemm::NameOf(accumulator));
  }
  return seen;
}

inline void CheckLeadingDimension(const MatrixRole& role, Layout layout, std::size_t ld,
                                  std::size_t length) {
  if (ld >= length) return;
  Refuse(role.bad_ld, "{} is {}, but must be at least {}: the length of a {} of {} as stored",
         role.ld_name, ld, length, layout == Layout::kRowMajor ? "row" : "column", role.name);
}

inline void CheckPrecision(const autogemm::DeviceTraits& device, DataType type) {
  if (device.has_fp64 || !autogemm::NeedsFp64(type)) return;
  Refuse(kNoDoublePrecision, "type {} needs FP64, which {} ({}) does not have",
         autogemm::NameOf(type), device.name, device.platform);
}

}  // namespace clgemm::runtime
