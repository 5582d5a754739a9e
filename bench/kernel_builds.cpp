#include "bench/kernel_builds.hpp"

#include <algorithm>
#include <list>

#include "bench/routines/sets.hpp"
#include "clgemm/clgemm.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/parallel.hpp"

namespace clgemm::bench {
namespace {

/// Shuffled, since neighbours often want the same kernel and would wait for each other.
Stream WarmCalls(const std::vector<Workload>& workloads, const autogemm::DeviceTraits& device) {
  Stream calls;
  for (const Workload& workload : workloads) {
    if (workload.NeedsFreshProcess() || RoutineOf(workload)) continue;
    for (const testbed::Product& call : workload.Calls()) {
      if (FitsBuffers(call.call, MostBufferBytes(device))) calls.push_back(call);
    }
  }
  testbed::Random(1).Shuffle(calls);
  return calls;
}

void TryToPrepare(const Engine& engine, const testbed::Product& call) {
  try {
    engine.Prepare(call);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): measuring meets it again.
  }
}

void BuildInChildren(std::size_t calls, const RunSettings& settings) {
  constexpr std::size_t kMostChildren = 8;  // Each holds a context on the device.
  constexpr std::size_t kFewestCallsEach = 4;
  const std::size_t shares = std::min({platform::Cores(), kMostChildren, calls / kFewestCallsEach});
  if (shares < 2) return;
  std::list<platform::ChildProcess> children;
  for (std::size_t share = 0; share < shares; ++share) {
    children.emplace_back(
        settings.ChildCommand(
            {kShareFlag, std::to_string(share), kSharesFlag, std::to_string(shares)}),
        platform::ChildOptions{.errors = platform::ChildOptions::Errors::kDiscard});
  }
  const double deadline = Now() + settings.timeout_seconds;
  for (auto& child : children) child.Wait(Milliseconds(std::max(deadline - Now(), 0.0)));
}

}  // namespace

void BuildKernels(const Engines& engines, const std::vector<Workload>& workloads,
                  const autogemm::DeviceTraits& device, const RunSettings& settings) {
  // Proofs take longer than builds on NVIDIA, and every result here is checked anyway. The fresh
  // processes that time first passes keep them.
  SetProveKernels(false);
  const Stream calls = WarmCalls(workloads, device);
  BuildInChildren(calls.size(), settings);
  const auto prepare = [&](std::size_t task) {
    TryToPrepare(*engines[task / calls.size()], calls[task % calls.size()]);
  };
  platform::ParallelFor(engines.size() * calls.size(), prepare,
                        device.BuildsInParallel() ? platform::Cores() : 1);
}

void BuildShare(const OpenClSite& site, const std::vector<Workload>& workloads,
                const ChildTask& task) {
  const Stream calls = WarmCalls(workloads, site.device.traits);
  SetProveKernels(false);
  const auto engine = MakeClgemm(site, std::string(kClgemm), "");
  for (std::size_t index = task.share; index < calls.size(); index += task.shares) {
    TryToPrepare(*engine, calls[index]);
  }
}

}  // namespace clgemm::bench
