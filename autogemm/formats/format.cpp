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

bool HaveAProduct(InputTypes types) {
  return IsSupported(types.a, types.b, DefaultOutputOf(types.Plain()));
}

}  // namespace

std::optional<DataType> ParseDataType(std::string_view name) {
  return FindByName<DataType>(kFormats, name);
}

std::vector<InputTypes> AllInputTypes() {
  std::vector<InputTypes> all;
  for (std::size_t a = 0; a < kFormats.size(); ++a) {
    for (std::size_t b = 0; b < kFormats.size(); ++b) {
      const InputTypes types(static_cast<DataType>(a), static_cast<DataType>(b));
      if (HaveAProduct(types)) all.push_back(types);
    }
  }
  return all;
}

std::string NameOf(InputTypes types) {
  std::string name(NameOf(types.a));
  return types.AreMixed() ? name.append("+").append(NameOf(types.b)) : name;
}

std::optional<InputTypes> ParseInputTypes(std::string_view name,
                                          std::optional<DataType> (*parse)(std::string_view)) {
  const std::size_t plus = name.find('+');
  const std::optional<DataType> a = parse(name.substr(0, plus));
  const std::optional<DataType> b =
      plus == std::string_view::npos ? a : parse(name.substr(plus + 1));
  if (!a || !b || !HaveAProduct({*a, *b})) return std::nullopt;
  return InputTypes(*a, *b);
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
