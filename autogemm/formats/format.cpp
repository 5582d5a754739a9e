#include "autogemm/formats/format.hpp"

#include "autogemm/formats/math_mode.hpp"

namespace clgemm::autogemm {
namespace {

template <typename Enum, typename Table>
std::optional<Enum> FindByName(const Table& table, std::string_view name) {
  for (std::size_t index = 0; index < table.size(); ++index) {
    if (table[index].name == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

}  // namespace

std::optional<DataType> ParseDataType(std::string_view name) {
  return FindByName<DataType>(kFormats, name);
}

std::optional<MathMode> ParseMathMode(std::string_view name) {
  return FindByName<MathMode>(kMathSchemes, name);
}

Value Rounded(DataType type, Value value) {
  std::array<std::byte, sizeof(Value)> element{};
  Encode(type, value, element.data());
  return Decode(type, element.data());
}

}  // namespace clgemm::autogemm
