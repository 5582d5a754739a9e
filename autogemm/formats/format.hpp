// All that the host knows about an element type. formats.cl is the kernels' half.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <optional>
#include <string_view>

#include "autogemm/formats/codecs.hpp"
#include "clgemm/types.hpp"

namespace clgemm::autogemm {

struct Format {
  enum Kind { kReal, kComplex, kInteger };

  std::string_view name;  ///< In files and on command lines.
  int size;
  Kind kind;
  DataType accumulator;  ///< In which products are summed; also the type of alpha and beta.
  Codec codec;
  double roundoff = 0;  ///< The largest relative error of storing a value.
  double smallest = 0;  ///< The smallest subnormal.
};

/// In the order of DataType. A call with an enumerator that has no row is refused.
inline constexpr std::array kFormats = {
    Format{"float", 4, Format::kReal, DataType::kFloat, kCodecOf<float>, 0x1p-24, 0x1p-149},
    Format{"double", 8, Format::kReal, DataType::kDouble, kCodecOf<double>, 0x1p-53, 0x1p-1074},
    Format{"complex-float", 8, Format::kComplex, DataType::kComplexFloat,
           kCodecOf<std::complex<float>>, 0x1p-24, 0x1p-149},
    Format{"complex-double", 16, Format::kComplex, DataType::kComplexDouble,
           kCodecOf<std::complex<double>>, 0x1p-53, 0x1p-1074},
    Format{"half", 2, Format::kReal, DataType::kFloat, kCodecOf<Half>, 0x1p-11, 0x1p-24},
    Format{"bfloat16", 2, Format::kReal, DataType::kFloat, kCodecOf<BFloat16>, 0x1p-8, 0x1p-133},
    Format{"int8", 1, Format::kInteger, DataType::kInt32, kCodecOf<std::int8_t>},
    Format{"int32", 4, Format::kInteger, DataType::kInt32, kCodecOf<std::int32_t>}};

inline constexpr std::array kInputTypes = {
    DataType::kFloat, DataType::kDouble,   DataType::kComplexFloat, DataType::kComplexDouble,
    DataType::kHalf,  DataType::kBFloat16, DataType::kInt8};

constexpr const Format& FormatOf(DataType type) { return kFormats[static_cast<std::size_t>(type)]; }

constexpr std::string_view NameOf(DataType type) { return FormatOf(type).name; }
constexpr int SizeOf(DataType type) { return FormatOf(type).size; }
constexpr bool IsComplex(DataType type) { return FormatOf(type).kind == Format::kComplex; }
constexpr bool IsInteger(DataType type) { return FormatOf(type).kind == Format::kInteger; }
constexpr bool NeedsFp64(DataType type) { return SizeOf(type) == (IsComplex(type) ? 16 : 8); }
constexpr DataType AccumulatorOf(DataType input) { return FormatOf(input).accumulator; }

/// The type of C unless the caller asks for another.
constexpr DataType DefaultOutputOf(DataType input) {
  return IsInteger(input) ? AccumulatorOf(input) : input;
}

std::optional<DataType> ParseDataType(std::string_view name);

/// Floating-point types round to nearest even. Integers wrap, and store a NaN as a fixed pattern.
inline void Encode(DataType type, Value value, std::byte* element) {
  FormatOf(type).codec.encode(value, element);
}

inline Value Decode(DataType type, const std::byte* element) {
  return FormatOf(type).codec.decode(element);
}

/// The value that an element of `type` holds after `value` is stored in it.
Value Rounded(DataType type, Value value);

}  // namespace clgemm::autogemm
