#include "autogemm/model/kernel_spec.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace clgemm::autogemm {

int KernelSpec::Get(std::string_view name) const {
  for (const Constant& constant : constants) {
    if (constant.name == name) return constant.value;
  }
  throw std::out_of_range("the kernel has no constant " + std::string(name));
}

Tier TierOf(const KernelSpec& spec) {
  Tier tier = spec.source->tier;
  for (const Constant& constant : spec.constants) {
    if (constant.value != 0) tier = std::max(tier, constant.tier);
  }
  return tier;
}

std::size_t KernelSpecHash::operator()(const KernelSpec& spec) const {
  constexpr std::size_t kMultiplier = 1000003;
  std::size_t hash = std::hash<const KernelTemplate*>{}(spec.source);
  for (const Constant& constant : spec.constants) {
    hash = hash * kMultiplier + static_cast<std::size_t>(constant.value);
  }
  return hash;
}

}  // namespace clgemm::autogemm
