#include "library/runtime/target.hpp"

#include <algorithm>
#include <future>

#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::KernelSpec;

constexpr std::size_t kKernelsPerTarget = 1024;
constexpr std::int64_t kLargestDefaultScratch = std::int64_t{1} << 30;

std::size_t IndexOf(const std::vector<const KernelSpec*>& specs, const KernelSpec& spec) {
  const auto found = std::ranges::find_if(specs, [&](const auto* each) { return *each == spec; });
  return static_cast<std::size_t>(found - specs.begin());
}

}  // namespace

const database::Tunings& DeviceState::Tunings() {
  const std::scoped_lock lock(tunings_mutex_);
  if (!tunings_) {
    tunings_ = database::LoadTunings(traits);
    for (const std::string& problem : tunings_->problems) Log(LogLevel::kWarning, problem);
  }
  return *tunings_;
}

Target::Target(std::shared_ptr<ContextState> context, cl_device_id device_id, int api_version,
               std::shared_ptr<DeviceState> device)
    : context_(std::move(context)),
      device_(std::move(device)),
      place_{context_->context.get(), device_id},
      api_version_(api_version),
      spreader_(device_id, device_->traits),
      kernels_(kKernelsPerTarget) {}

std::int64_t ScratchCap(const autogemm::DeviceTraits& device, const Settings& settings) {
  return settings.scratch_limit.value_or(std::min(
      {kLargestDefaultScratch, device.global_memory_bytes / 4, device.max_allocation_bytes}));
}

Executable Target::Build(std::vector<autogemm::Plan> plans, PastFailures past) {
  Executable executable{std::move(plans), {}};
  std::vector<const KernelSpec*> specs;
  std::vector<std::size_t> spec_of_launch;
  for (const autogemm::Plan& plan : executable.plans) {
    executable.scratch_bytes = std::max(executable.scratch_bytes, plan.scratch_bytes);
    for (const autogemm::Launch& launch : plan.launches) {
      spec_of_launch.push_back(IndexOf(specs, launch.kernel));
      if (spec_of_launch.back() == specs.size()) specs.push_back(&launch.kernel);
    }
  }

  // This thread makes the first missing kernel itself, and a thread is started for each other.
  std::vector<std::future<std::pair<std::shared_ptr<SharedKernel>, bool>>> builds;
  int missing = 0;
  for (const KernelSpec* spec : specs) {
    const bool in_parallel = specs.size() > 1 && !Has(*spec) && ++missing > 1;
    const std::launch policy =
        in_parallel ? std::launch::async | std::launch::deferred : std::launch::deferred;
    builds.push_back(std::async(policy, &Target::KernelFor, this, std::cref(*spec), past));
  }
  std::vector<std::shared_ptr<SharedKernel>> kernels;
  for (auto& build : builds) {
    auto [kernel, is_new] = build.get();
    const CompiledKernel& compiled = kernel->Compiled();
    if (is_new && !compiled.complaint.empty()) Log(LogLevel::kWarning, compiled.complaint);
    if (is_new) Log(LogLevel::kInfo, compiled.origin);
    kernels.push_back(std::move(kernel));
  }
  for (const std::size_t index : spec_of_launch) executable.kernels.push_back(kernels[index]);
  return executable;
}

void Target::Forget(const Executable& executable) {
  for (const auto& kernel : executable.kernels) device_->compiler.Forget(kernel->Compiled().key);
  const std::scoped_lock lock(mutex_);
  for (const autogemm::Plan& plan : executable.plans) {
    for (const autogemm::Launch& launch : plan.launches) kernels_.Erase(launch.kernel);
  }
}

std::pair<std::shared_ptr<SharedKernel>, bool> Target::KernelFor(const KernelSpec& spec,
                                                                 PastFailures past) {
  const std::shared_ptr<KernelSlot> slot = SlotFor(spec);
  const std::scoped_lock lock(slot->building);
  const bool is_new = slot->kernel == nullptr;
  if (is_new) {
    slot->kernel = std::make_shared<SharedKernel>(device_->compiler.Compile(place_, spec, past));
  }
  return {slot->kernel, is_new};
}

std::shared_ptr<Target::KernelSlot> Target::SlotFor(const KernelSpec& spec) {
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<KernelSlot>* slot = kernels_.Find(spec)) return *slot;
  return kernels_.Insert(spec, std::make_shared<KernelSlot>());
}

bool Target::Has(const KernelSpec& spec) {
  const std::shared_ptr<KernelSlot> slot = SlotFor(spec);
  const std::unique_lock lock(slot->building, std::try_to_lock);
  return lock.owns_lock() && slot->kernel != nullptr;
}

}  // namespace clgemm::runtime
