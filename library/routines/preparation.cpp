#include "library/routines/preparation.hpp"

#include <fmt/core.h>

#include <sstream>
#include <utility>

#include "library/routines/examples.hpp"
#include "library/runtime/prepare/crash_guard.hpp"

namespace clgemm::routines {
namespace {

using runtime::PastFailures;

// A job is this word, the kernel's function, the type and whether to prove it. Only the device's
// own work-groups go to the helper, since lone work-items are the last chance.
constexpr std::string_view kJobWord = "routine";

runtime::KernelList BuildAndProve(runtime::Kernels& source, const autogemm::RoutineKernels& kernels,
                                  const autogemm::Plan& plan, bool prove, PastFailures past) {
  runtime::KernelList built = source.For({&plan, 1}, past);
  if (prove) {
    const autogemm::KernelSpec& spec = plan.launches.front().kernel;
    runtime::ProveByExamples(source, spec, built.front(), past, kernels.Type(),
                             [&] { return ExamplesFor(kernels, spec.source->entry); });
  }
  return built;
}

std::shared_ptr<void> Guard(runtime::KnownDevice& device, const runtime::Settings& settings,
                            const autogemm::KernelSpec& spec, DataType type) {
  const auto order = device.backlog.OrderFor({spec}, settings.prove, [&] {
    return fmt::format("{} {} {} {:d}", kJobWord, spec.source->entry, static_cast<int>(type),
                       settings.prove);
  });
  return GuardAgainstCrashes(device.compiler, device.backlog, order, LongestWait(settings),
                             settings);
}

}  // namespace

runtime::Executable PrepareKernel(runtime::Session& session, const runtime::Settings& settings,
                                  const autogemm::RoutineKernels& kernels, autogemm::Plan plan,
                                  bool is_last_chance) {
  runtime::Kernels& source = session.ladders.kernels;
  const autogemm::KernelSpec& spec = plan.launches.front().kernel;
  const std::shared_ptr<void> guard =
      is_last_chance || source.Has(spec)
          ? nullptr
          : Guard(*session.ladders.device, settings, spec, kernels.Type());
  const runtime::KernelList built =
      BuildAndProve(source, kernels, plan, settings.prove,
                    is_last_chance ? PastFailures::kRetry : PastFailures::kBelieve);
  runtime::Executable executable{
      .plans = {}, .kernels = {built.begin(), built.end()}, .scratch_bytes = plan.scratch_bytes};
  executable.plans.push_back(std::move(plan));
  return executable;
}

bool DoRoutineJob(runtime::Kernels& source, const std::string& job) {
  std::string word;
  std::string entry;
  int type = 0;
  bool prove = true;
  if (!(std::istringstream(job) >> word >> entry >> type >> prove) || word != kJobWord)
    return false;
  const autogemm::RoutineKernels kernels(source.GetCompiler().Device(),
                                         static_cast<DataType>(type));
  BuildAndProve(source, kernels, ExamplesFor(kernels, entry).front().plan, prove,
                PastFailures::kBelieve);
  return true;
}

}  // namespace clgemm::routines
