#include "library/runtime/prepare/kernel_limits.hpp"

#include <fmt/core.h>

#include <utility>

namespace clgemm::runtime {

void CheckKernelLimits(Kernels& source, const select::Rung& rung, const KernelList& kernels,
                       bool minds_spills) {
  constexpr cl_ulong kMostSpilledBytes = 256;
  const autogemm::DeviceTraits& device = source.GetCompiler().Device();
  if (device.kind != autogemm::DeviceKind::kGpu || device.ptx_architecture > 0) return;
  const bool is_intels = device.vendor.starts_with("Intel") && device.platform.starts_with("Intel");
  auto kernel = kernels.begin();
  for (const autogemm::Plan& plan : rung.plans) {
    for (const autogemm::Launch& launch : plan.launches) {
      const auto [most, spilled] =
          opencl::QueryLimits((*kernel++)->Handle(), source.Place().device, is_intels);
      const std::string_view name = launch.kernel.source->entry;
      if (most > 0 && std::cmp_less(most, launch.group_size)) {
        throw Error(CL_INVALID_WORK_GROUP_SIZE,
                    fmt::format("the driver allows {} work-groups of {}, and it needs {}", name,
                                most, launch.group_size));
      }
      if (minds_spills && spilled > kMostSpilledBytes) {
        throw Error(CL_INVALID_KERNEL,
                    fmt::format("the driver says that {} spills {} bytes for each work-item", name,
                                spilled));
      }
    }
  }
}

}  // namespace clgemm::runtime
