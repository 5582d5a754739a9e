#include "library/runtime/prepare/crash_guard.hpp"

#include <fmt/core.h>

#include "library/runtime/support/failure.hpp"

namespace clgemm::runtime {

// One note may only mean that a user pressed Ctrl-C, so it bans just its own kernels.
std::optional<Attempt> FindBan(Compiler& compiler, Backlog& backlog, const cache::Key& key,
                               const Settings& settings) {
  const auto abandoned = compiler.Disk().FindAbandonedBuilds(compiler.Device(), key);
  if ((abandoned.count < 2 && !abandoned.include_key) || backlog.MayHaveHelper(settings))
    return std::nullopt;
  Attempt ban;
  ban.code = CL_BUILD_PROGRAM_FAILURE;
  ban.reason = fmt::format(
      "a program ended while the driver built {}, and there is no helper process to try it "
      "safely; that is remembered for a day, or until `clblas-tune cache clear`",
      abandoned.label);
  return ban;
}

std::shared_ptr<void> GuardAgainstCrashes(Compiler& compiler, Backlog& backlog,
                                          const std::shared_ptr<Order>& order, double longest_wait,
                                          const Settings& settings) {
  const auto is_cached = [&] {
    const Compiler::Survey survey = compiler.LookUp(order->kernels, settings.prove);
    if (survey.failure) ThrowFailure(*survey.failure);
    return survey.IsSettled();
  };
  if (order->loaded || is_cached()) return nullptr;
  const cache::DiskCache& disk = compiler.Disk();
  if (disk.FindAbandonedBuilds(compiler.Device(), order->key).count > 0) {
    backlog.Await(order, longest_wait, settings);
    if (is_cached()) return nullptr;
    if (const auto ban = FindBan(compiler, backlog, order->key, settings)) ThrowFailure(*ban);
    if (backlog.MayHaveHelper(settings)) {
      // This code marks a failure that passes, so later calls look again.
      throw Error(CL_OUT_OF_RESOURCES,
                  "a program ended during a build, so the helper process builds the kernels, and "
                  "it has not built this one yet");
    }
  }
  return disk.NoteBuild(compiler.Device(), order->key, compiler.LabelOf(order->kernels.front()));
}

}  // namespace clgemm::runtime
