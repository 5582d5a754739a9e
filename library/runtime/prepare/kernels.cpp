#include "library/runtime/prepare/kernels.hpp"

#include <algorithm>
#include <future>

#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {

constexpr std::size_t kKernelsPerSession = 1024;

Kernels::Kernels(const opencl::Place& place, Compiler& compiler, Context context)
    : place_(place), compiler_(compiler), context_(context), entries_(kKernelsPerSession) {}

KernelList Kernels::For(std::span<const autogemm::Plan> plans, PastFailures past) {
  std::vector<std::shared_ptr<Entry>> entries;
  // Each gives the kernel if it made it, so that this thread can log that.
  std::vector<std::future<const CompiledKernel*>> builds;
  for (const autogemm::Plan& plan : plans) {
    for (const autogemm::Launch& launch : plan.launches) {
      const std::shared_ptr<Entry> entry = EntryFor(launch.kernel);
      const bool is_repeat = std::ranges::count(entries, entry) > 0;
      entries.push_back(entry);
      if (const std::unique_lock lock(entry->building, std::try_to_lock);
          is_repeat || (lock.owns_lock() && entry->kernel != nullptr)) {
        continue;
      }
      const auto build = [this, entry, &launch, past]() -> const CompiledKernel* {
        const std::scoped_lock lock(entry->building);
        if (entry->kernel != nullptr) return nullptr;
        return (entry->kernel = compiler_.Compile(place_, launch.kernel, past)).get();
      };
      // This thread makes the first missing kernel itself. Each other may get a thread of its own.
      constexpr std::launch kHere = std::launch::deferred;
      const bool is_here = builds.empty() || !compiler_.Device().BuildsInParallel();
      builds.push_back(std::async(is_here ? kHere : std::launch::async | kHere, build));
    }
  }
  for (auto& build : builds) {
    const CompiledKernel* made = build.get();
    if (made == nullptr) continue;
    if (!made->complaint.empty()) Log(LogLevel::kWarning, made->complaint);
    Log(LogLevel::kInfo, made->origin);
  }
  KernelList kernels;
  for (const auto& entry : entries) kernels.push_back(entry->kernel);
  return kernels;
}

bool Kernels::Has(const autogemm::KernelSpec& spec) {
  const std::shared_ptr<Entry> entry = EntryFor(spec);
  const std::scoped_lock lock(entry->building);
  return entry->kernel != nullptr;
}

void Kernels::Forget(std::span<const autogemm::KernelSpec> specs, const KernelList& kernels) {
  for (const auto& kernel : kernels) compiler_.Forget(kernel->key);
  const std::scoped_lock lock(mutex_);
  for (const autogemm::KernelSpec& spec : specs) entries_.Erase(spec);
}

std::shared_ptr<Kernels::Entry> Kernels::EntryFor(const autogemm::KernelSpec& spec) {
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<Entry>* entry = entries_.Find(spec)) return *entry;
  return entries_.Insert(spec, std::make_shared<Entry>());
}

}  // namespace clgemm::runtime
