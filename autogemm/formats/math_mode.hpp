// How each math mode stores and multiplies its inputs.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "clgemm/types.hpp"

namespace clgemm::autogemm {

struct MathScheme {
  std::string_view name;  ///< In files and on command lines.
  /// The type that a matrix instruction multiplies, where kFloat stands for TF32. Empty if the mode
  /// allows no such instruction.
  std::optional<DataType> matrix_type{};
  int planes = 1;    ///< Each input is repacked as a sum of so many matrices of `matrix_type`.
  int products = 1;  ///< Of a plane of A with a plane of B.
  double product_roundoff = 0;  ///< The relative error of each product, from rounded factors.
};

/// In the order of MathMode. A call with an enumerator that has no row is refused.
inline constexpr std::array kMathSchemes = {
    MathScheme{"default"}, MathScheme{"fp32"},
    MathScheme{.name = "split", .matrix_type = DataType::kBFloat16, .planes = 3, .products = 6},
    MathScheme{.name = "tf32", .matrix_type = DataType::kFloat, .product_roundoff = 0x1p-9},
    MathScheme{"emulated"}};

/// Within an emulated product of floats, halves in that mode stand for a high and a low plane.
inline constexpr MathScheme kHalfPlanes{
    .name = "emulated", .matrix_type = DataType::kHalf, .planes = 2, .products = 3};

/// All but kDefault, which stands for one of them.
inline constexpr std::array kMathModes = {MathMode::kFp32, MathMode::kSplit, MathMode::kTf32,
                                          MathMode::kEmulated};
/// For messages.
inline constexpr const char* kMathModeNames = "fp32, split, tf32 or emulated";

constexpr const MathScheme& SchemeOf(MathMode mode) {
  return kMathSchemes[static_cast<std::size_t>(mode)];
}

/// That by which a kernel multiplies inputs of this type.
constexpr const MathScheme& SchemeOf(MathMode mode, DataType input) {
  return mode == MathMode::kEmulated && input == DataType::kHalf ? kHalfPlanes : SchemeOf(mode);
}

/// Whether callers' products of this type have the mode. The others ignore it.
constexpr bool AppliesTo(MathMode mode, DataType input) {
  if (mode <= MathMode::kFp32 || input == DataType::kFloat) return true;
  return mode == MathMode::kEmulated &&
         (input == DataType::kDouble || input == DataType::kComplexFloat ||
          input == DataType::kComplexDouble);
}

/// The types to which a mode other than kFp32 applies, for messages.
constexpr std::string_view TypesWith(MathMode mode) {
  return mode == MathMode::kEmulated ? "float, double and the complex types" : "float";
}

constexpr std::string_view NameOf(MathMode mode) { return SchemeOf(mode).name; }
std::optional<MathMode> ParseMathMode(std::string_view name);

}  // namespace clgemm::autogemm
