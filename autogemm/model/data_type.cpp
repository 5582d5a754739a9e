#include "autogemm/model/data_type.hpp"

#include <algorithm>

namespace clgemm::autogemm {
namespace {

// Each table is in the order of its enumeration.
constexpr std::array<std::string_view, 8> kTypeNames = {
    "float", "double", "complex-float", "complex-double", "half", "bfloat16", "int8", "int32"};
constexpr std::array kTypeSizes = {4, 8, 8, 16, 2, 2, 1, 4};
constexpr std::array<std::string_view, 4> kModeNames = {"default", "fp32", "split", "tf32"};
constexpr std::array kTransposeLetters = {'N', 'T', 'C'};

template <typename Enum, typename Table, typename Name>
std::optional<Enum> FindEnumerator(const Table& table, Name name) {
  const auto found = std::find(table.begin(), table.end(), name);
  if (found == table.end()) return std::nullopt;
  return static_cast<Enum>(found - table.begin());
}

}  // namespace

int SizeOf(DataType type) { return kTypeSizes.at(static_cast<std::size_t>(type)); }

bool IsComplex(DataType type) {
  return type == DataType::kComplexFloat || type == DataType::kComplexDouble;
}

bool NeedsFp64(DataType type) {
  return type == DataType::kDouble || type == DataType::kComplexDouble;
}

DataType AccumulatorOf(DataType input) {
  if (input == DataType::kHalf || input == DataType::kBFloat16) return DataType::kFloat;
  return DefaultOutputOf(input);
}

DataType DefaultOutputOf(DataType input) {
  return input == DataType::kInt8 ? DataType::kInt32 : input;
}

std::string_view NameOf(DataType type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

std::optional<DataType> ParseDataType(std::string_view name) {
  return FindEnumerator<DataType>(kTypeNames, name);
}

std::string_view NameOf(MathMode mode) { return kModeNames.at(static_cast<std::size_t>(mode)); }

std::optional<MathMode> ParseMathMode(std::string_view name) {
  return FindEnumerator<MathMode>(kModeNames, name);
}

char LetterOf(Transpose transpose) {
  return kTransposeLetters.at(static_cast<std::size_t>(transpose));
}

std::optional<Transpose> ParseTranspose(char letter) {
  return FindEnumerator<Transpose>(kTransposeLetters, letter);
}

}  // namespace clgemm::autogemm
