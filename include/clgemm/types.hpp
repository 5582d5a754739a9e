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

/// How float products are computed; other types ignore it. A device or shape that gains nothing
/// from a mode runs kFp32.
enum class MathMode {
  kDefault,  ///< What CLGEMM_MATH_MODE says, else kFp32.
  kFp32,     ///< FP32 arithmetic throughout.
  kSplit,    ///< FP32 accuracy from three bfloat16 planes on tensor cores.
  kTf32,     ///< Inputs rounded to 11 significant bits on tensor cores.
  kEmulated,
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

template <typename T>
using ScalarOf = typename Element<T>::Scalar;

/// C has the type of A and B, except that half and bfloat16 may write float and int8 writes int32.
constexpr bool IsSupported(DataType input, DataType output) {
  if (input == DataType::kInt8) return output == DataType::kInt32;
  if (input == DataType::kHalf || input == DataType::kBFloat16) {
    return output == input || output == DataType::kFloat;
  }
  return output == input && input != DataType::kInt32;
}

/// The same for A and B of their own types.
constexpr bool IsSupported(DataType a, DataType b, DataType output) {
  return a == b && IsSupported(a, output);
}

}  // namespace clgemm
