// How each math mode stores and multiplies float inputs.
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
    MathScheme{.name = "tf32", .matrix_type = DataType::kFloat, .product_roundoff = 0x1p-9}};

/// All but kDefault, which stands for one of them.
inline constexpr std::array kMathModes = {MathMode::kFp32, MathMode::kSplit, MathMode::kTf32};

constexpr const MathScheme& SchemeOf(MathMode mode) {
  return kMathSchemes[static_cast<std::size_t>(mode)];
}

constexpr std::string_view NameOf(MathMode mode) { return SchemeOf(mode).name; }
std::optional<MathMode> ParseMathMode(std::string_view name);

}  // namespace clgemm::autogemm
