// The vocabulary of clgemm's C++ API. Needs no OpenCL header, so the generator shares it.
#pragma once

#include <complex>
#include <cstdint>

namespace clgemm {

enum class Layout { kRowMajor, kColumnMajor, kColMajor = kColumnMajor };

/// kConjugate transposes and conjugates; on real types it equals kYes.
enum class Transpose { kNo, kYes, kConjugate };

/// IEEE binary16 and bfloat16, as stored. Products of either are summed in float.
struct Half {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

/// The two 8-bit floating-point formats, as stored. E4M3 has no infinities, and reaches 448.
struct Float8E4M3 {
  std::uint8_t bits;
};
struct Float8E5M2 {
  std::uint8_t bits;
};

/// One byte of a matrix of GGUF's blocks. Its offset, leading dimension and stride so count bytes.
enum class Q8_0 : std::uint8_t {};
enum class Q4_0 : std::uint8_t {};
enum class Q4_K : std::uint8_t {};
enum class Q6_K : std::uint8_t {};

enum class DataType {
  kFloat,
  kDouble,
  kComplexFloat,
  kComplexDouble,
  kHalf,
  kBFloat16,
  kInt8,
  kInt32,  ///< Only as the output of kInt8.
  kFloat8E4M3,
  kFloat8E5M2,
  // GGUF's blocks of quantised weights.
  kQ8_0,
  kQ4_0,
  kQ4_K,
  kQ6_K,
};

/// How products are computed. kEmulated is for float, double and the complex types, and the rest
/// for float. Other types, and a device or shape that gains nothing from a mode, run as in kFp32.
enum class MathMode {
  kDefault,   ///< What CLGEMM_MATH_MODE says, else kFp32.
  kFp32,      ///< FP32 arithmetic throughout.
  kSplit,     ///< FP32 accuracy from three bfloat16 planes on tensor cores.
  kTf32,      ///< Inputs rounded to 11 significant bits on tensor cores.
  kEmulated,  ///< The native type's accuracy from narrower types, where that is faster.
};

/// kPerRow adds bias[i] to row i of C (m values); kPerColumn adds bias[j] to column j (n values).
enum class Bias { kNone, kPerRow, kPerColumn };

/// kGelu is the exact form, x * (1 + erf(x / sqrt(2))) / 2. kGeluTanh is GPT-2's,
/// x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2.
enum class Activation { kNone, kRelu, kGelu, kSilu, kGeluTanh };

/// Maps an element type to its DataType and to the type of alpha and beta.
template <typename T>
struct Element;

template <DataType Type, typename ScalarType>
struct ElementOf {
  static constexpr DataType kType = Type;
  using Scalar = ScalarType;
};

template <>
struct Element<float> : ElementOf<DataType::kFloat, float> {};
template <>
struct Element<double> : ElementOf<DataType::kDouble, double> {};
template <>
struct Element<std::complex<float>> : ElementOf<DataType::kComplexFloat, std::complex<float>> {};
template <>
struct Element<std::complex<double>> : ElementOf<DataType::kComplexDouble, std::complex<double>> {};
template <>
struct Element<Half> : ElementOf<DataType::kHalf, float> {};
template <>
struct Element<BFloat16> : ElementOf<DataType::kBFloat16, float> {};
template <>
struct Element<std::int8_t> : ElementOf<DataType::kInt8, std::int32_t> {};
template <>
struct Element<std::int32_t> : ElementOf<DataType::kInt32, std::int32_t> {};
template <>
struct Element<Float8E4M3> : ElementOf<DataType::kFloat8E4M3, float> {};
template <>
struct Element<Float8E5M2> : ElementOf<DataType::kFloat8E5M2, float> {};
template <>
struct Element<Q8_0> : ElementOf<DataType::kQ8_0, float> {};
template <>
struct Element<Q4_0> : ElementOf<DataType::kQ4_0, float> {};
template <>
struct Element<Q4_K> : ElementOf<DataType::kQ4_K, float> {};
template <>
struct Element<Q6_K> : ElementOf<DataType::kQ6_K, float> {};

template <typename T>
using ScalarOf = typename Element<T>::Scalar;

/// C has the type of A and B, except that half and bfloat16 may write float. FP8 writes half,
/// bfloat16 or float, and int8 those or int32.
constexpr bool IsSupported(DataType input, DataType output) {
  if (input == DataType::kInt8 && output == DataType::kInt32) return true;
  if (input == DataType::kInt8 || input == DataType::kFloat8E4M3 ||
      input == DataType::kFloat8E5M2) {
    return output == DataType::kHalf || output == DataType::kBFloat16 || output == DataType::kFloat;
  }
  if (input == DataType::kHalf || input == DataType::kBFloat16) {
    return output == input || output == DataType::kFloat;
  }
  return output == input && input < DataType::kInt32;
}

/// The same for A and B of their own types. The two kinds of FP8 mix. Otherwise one input holds
/// weights (half, bfloat16, FP8 or blocks), the other is half, bfloat16 or float, and C has the
/// other's type or float.
constexpr bool IsSupported(DataType a, DataType b, DataType output) {
  if (a == b) return IsSupported(a, output);
  const DataType other = a < b ? a : b;
  const DataType weights = a < b ? b : a;
  if (other == DataType::kFloat8E4M3) {
    return weights == DataType::kFloat8E5M2 && IsSupported(other, output);
  }
  if (other == DataType::kHalf && weights == DataType::kBFloat16 && output == weights) return true;
  return (other == DataType::kFloat || other == DataType::kHalf || other == DataType::kBFloat16) &&
         (weights == DataType::kHalf || weights == DataType::kBFloat16 ||
          (weights >= DataType::kFloat8E4M3 && weights <= DataType::kQ6_K)) &&
         (output == other || output == DataType::kFloat);
}

}  // namespace clgemm
