// Facts about element types and math modes, and their names in files and on command lines.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "clgemm/types.hpp"

namespace clgemm::autogemm {

inline constexpr std::array kInputTypes = {
    DataType::kFloat, DataType::kDouble,   DataType::kComplexFloat, DataType::kComplexDouble,
    DataType::kHalf,  DataType::kBFloat16, DataType::kInt8};

/// All but kDefault, which stands for one of them.
inline constexpr std::array kMathModes = {MathMode::kFp32, MathMode::kSplit, MathMode::kTf32};

int SizeOf(DataType type);
bool IsComplex(DataType type);
bool NeedsFp64(DataType type);

/// The type in which products of `input` are summed, which is also that of alpha and beta.
DataType AccumulatorOf(DataType input);

/// The type of C unless the caller asks for another.
DataType DefaultOutputOf(DataType input);

/// "float", "double", "complex-float", "complex-double", "half", "bfloat16", "int8", "int32".
std::string_view NameOf(DataType type);
std::optional<DataType> ParseDataType(std::string_view name);

/// "default", "fp32", "split", "tf32".
std::string_view NameOf(MathMode mode);
std::optional<MathMode> ParseMathMode(std::string_view name);

/// 'N', 'T' or 'C'.
char LetterOf(Transpose transpose);
std::optional<Transpose> ParseTranspose(char letter);

}  // namespace clgemm::autogemm
