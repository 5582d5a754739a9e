#include "autogemm/model/kernel_spec.hpp"

#include <functional>
#include <stdexcept>

namespace clgemm::autogemm {

int KernelSpec::Get(std::string_view name) const {
  for (const Constant& constant : constants) {
    if (constant.name == name) return constant.value;
  }
  throw std::out_of_range("the kernel has no constant " + std::string(name));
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
