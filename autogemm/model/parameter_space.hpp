// A family's tunable parameters, and one choice of their values.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace clgemm::autogemm {

/// Stored databases refer to parameters by name, so a name or a value is never taken away, and a
/// new parameter's default keeps the behaviour that entries without it had.
struct Parameter {
  std::string_view name;
  std::vector<int> values;  ///< Ascending, so that neighbours in the list behave alike.
  int default_value = 0;
  std::string_view description;
};

using ParameterSpace = std::vector<Parameter>;

/// A value for each parameter of a space, in its order.
using Config = std::vector<int>;

Config DefaultConfig(const ParameterSpace& space);
std::optional<std::size_t> FindParameter(const ParameterSpace& space, std::string_view name);

}  // namespace clgemm::autogemm
