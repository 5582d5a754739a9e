// All that the host knows about an element type. formats.cl is the kernels' half.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "autogemm/formats/blocks.hpp"
#include "autogemm/formats/codecs.hpp"
#include "clgemm/types.hpp"

namespace clgemm::autogemm {

struct Format {
  enum Kind { kReal, kComplex, kInteger, kBlocks };

  std::string_view name;  ///< In files and on command lines.
  int size;
  Kind kind;
  DataType accumulator;  ///< In which products are summed; also the type of alpha and beta.
  Codec codec;
  double roundoff = 0;  ///< The largest relative error of storing a value.
  double smallest = 0;  ///< The smallest subnormal.
  const BlockFormat* blocks = nullptr;

  /// The elements of such a format are its bytes.
  static constexpr Format OfBlocks(std::string_view name, const BlockFormat& blocks) {
    return {name, 1, kBlocks, DataType::kFloat, kCodecOf<std::int8_t>, 0, 0, &blocks};
  }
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
    Format{"int32", 4, Format::kInteger, DataType::kInt32, kCodecOf<std::int32_t>},
    Format{"e4m3", 1, Format::kReal, DataType::kFloat, kCodecOf<Float8E4M3>, 0x1p-4, 0x1p-9},
    Format{"e5m2", 1, Format::kReal, DataType::kFloat, kCodecOf<Float8E5M2>, 0x1p-3, 0x1p-16},
    Format::OfBlocks("q8_0", kQ8Blocks),
    Format::OfBlocks("q4_0", kQ4Blocks),
    Format::OfBlocks("q4_k", kQ4KBlocks),
    Format::OfBlocks("q6_k", kQ6KBlocks)};

/// Those that every family is written for, when both inputs have them.
inline constexpr std::array kInputTypes = {
    DataType::kFloat, DataType::kDouble,   DataType::kComplexFloat, DataType::kComplexDouble,
    DataType::kHalf,  DataType::kBFloat16, DataType::kInt8};

constexpr const Format& FormatOf(DataType type) { return kFormats[static_cast<std::size_t>(type)]; }

constexpr std::string_view NameOf(DataType type) { return FormatOf(type).name; }
constexpr int SizeOf(DataType type) { return FormatOf(type).size; }
constexpr bool IsComplex(DataType type) { return FormatOf(type).kind == Format::kComplex; }
constexpr bool IsInteger(DataType type) { return FormatOf(type).kind == Format::kInteger; }
constexpr bool IsBlocks(DataType type) { return FormatOf(type).kind == Format::kBlocks; }
constexpr bool IsFloat8(DataType type) {
  return SizeOf(type) == 1 && FormatOf(type).kind == Format::kReal;
}
constexpr bool NeedsFp64(DataType type) { return SizeOf(type) == (IsComplex(type) ? 16 : 8); }
constexpr DataType AccumulatorOf(DataType input) { return FormatOf(input).accumulator; }

/// The type of C unless the caller asks for another.
constexpr DataType DefaultOutputOf(DataType input) {
  if (IsFloat8(input)) return DataType::kBFloat16;
  return IsInteger(input) ? AccumulatorOf(input) : input;
}

std::optional<DataType> ParseDataType(std::string_view name);

/// What has to divide k.
constexpr int BlockLengthOf(DataType type) {
  return IsBlocks(type) ? FormatOf(type).blocks->length : 1;
}

/// The elements that hold so many values along k.
template <typename Count>
constexpr Count ElementsFor(DataType type, Count values) {
  if (!IsBlocks(type)) return values;
  const BlockFormat& blocks = *FormatOf(type).blocks;
  return values / static_cast<Count>(blocks.length) * static_cast<Count>(blocks.bytes);
}

/// The types of A and B. Where they differ, the later in DataType is that of the weights.
struct InputTypes {
  DataType a = DataType::kFloat;
  DataType b = DataType::kFloat;

  constexpr InputTypes() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): one type usually stands for both.
  constexpr InputTypes(DataType both) : a(both), b(both) {}
  constexpr InputTypes(DataType of_a, DataType of_b) : a(of_a), b(of_b) {}

  constexpr bool AreMixed() const { return a != b; }
  /// Whether they are one of kInputTypes.
  constexpr bool AreOrdinary() const { return a == b && a < DataType::kFloat8E4M3; }
  constexpr DataType Weights() const { return std::max(a, b); }
  /// That of the other input, which decides the accumulator, the math mode and C's usual type.
  constexpr DataType Plain() const { return std::min(a, b); }
  auto operator<=>(const InputTypes&) const = default;
};

/// Every pair that a call can have, in order.
std::vector<InputTypes> AllInputTypes();

/// "half", or "q4_k+float" for an A and a B that differ.
std::string NameOf(InputTypes types);

/// Reads what NameOf writes, each type through `parse`. Empty unless some call has these types.
std::optional<InputTypes> ParseInputTypes(
    std::string_view name, std::optional<DataType> (*parse)(std::string_view) = ParseDataType);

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
