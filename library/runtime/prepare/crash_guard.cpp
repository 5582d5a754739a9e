#include "library/runtime/prepare/crash_guard.hpp"

#include <fmt/core.h>

#include "library/runtime/support/failure.hpp"

namespace clgemm::runtime {

std::shared_ptr<void> GuardAgainstCrashes(Compiler& compiler, Backlog& backlog,
                                          const std::shared_ptr<Order>& order,
                                          double patience_seconds, const Settings& settings) {
  const auto is_cached = [&] {
    const Compiler::Survey survey = compiler.LookUp(order->kernels, settings.prove);
    if (survey.failure) ThrowFailure(*survey.failure);
    return survey.IsSettled();
  };
  if (order->loaded || is_cached()) return nullptr;
  const cache::DiskCache& disk = compiler.Disk();
  const std::optional<std::string> abandoned = disk.FindAbandonedBuild(compiler.Device());
  if (!abandoned) {
    return disk.NoteBuild(compiler.Device(), order->key, compiler.LabelOf(order->kernels.front()));
  }
  backlog.Await(order, patience_seconds, settings);
  if (is_cached()) return nullptr;
  throw Error(CL_BUILD_PROGRAM_FAILURE,
              fmt::format("a program ended while the driver built {}, so for a day only the helper "
                          "process builds kernels, and it has not built this one; "
                          "`clblas-tune cache clear` forgets that",
                          *abandoned));
}

}  // namespace clgemm::runtime
