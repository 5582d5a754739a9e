#include "autogemm/model/parameter_space.hpp"

namespace clgemm::autogemm {

Config DefaultConfig(const ParameterSpace& space) {
  Config config;
  config.reserve(space.size());
  for (const Parameter& parameter : space) config.push_back(parameter.default_value);
  return config;
}

std::optional<std::size_t> FindParameter(const ParameterSpace& space, std::string_view name) {
  for (std::size_t index = 0; index < space.size(); ++index) {
    if (space[index].name == name) return index;
  }
  return std::nullopt;
}

}  // namespace clgemm::autogemm
