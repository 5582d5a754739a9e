// clblas-tune cache: show, fill and clear.
#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "clgemm/clgemm.hpp"
#include "library/cache/disk_cache.hpp"
#include "library/opencl/handles.hpp"
#include "library/platform/parallel.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/table.hpp"

namespace clgemm::tuner {
namespace {

// Buys the whole built-in workload.
constexpr double kAmpleBudget = 1e4;

std::string Describe(const cache::Item& item) {
  constexpr std::array<const char*, 5> kKinds = {"program", "refused build", "source",
                                                 "unfinished build", "damaged"};
  if (item.verdict == cache::Verdict::kRight) return "proved right";
  if (item.verdict == cache::Verdict::kWrong) return "proved wrong";
  return kKinds.at(static_cast<std::size_t>(item.kind));
}

}  // namespace

std::vector<std::string> PrepareAll(const opencl::Device& device, const CallCounts& counts,
                                    int threads) {
  const opencl::Context context = opencl::CreateContext(device.id);
  const opencl::Queue queue = opencl::CreateQueue(context.get(), device.id);
  const std::vector<CallCounts::value_type> calls(counts.begin(), counts.end());
  std::vector<std::string> faults(calls.size());
  const auto prepare = [&](std::size_t index) {
    const auto& [key, details] = calls[index].first;
    const testbed::Product product = ProductOf(key, details);
    try {
      Prepare(queue.get(), product.ToCall(), product.ToOptions());
    } catch (const Error& error) {
      faults[index] = ToString(key) + ToString(details) + ": " + error.what();
    }
  };
  if (!device.traits.BuildsInParallel()) threads = 1;
  platform::ParallelFor(calls.size(), prepare,
                        threads > 0 ? static_cast<std::size_t>(threads) : platform::Cores());
  ReleaseContext(context.get());
  std::erase(faults, "");
  return faults;
}

int ShowCache(const Arguments& arguments) {
  const cache::DiskCache cache = cache::DiskCache::FromEnvironment();
  Json table = Json::array();
  std::int64_t bytes = 0;
  for (const cache::Item& item : cache.List()) {
    bytes += item.bytes;
    table.push_back({{"kind", Describe(item)},
                     {"bytes", item.bytes},
                     {"hours_unused", item.age.count() / 3600},
                     {"label", item.label.empty() ? item.path : item.label}});
    if (arguments.json) table.back()["path"] = item.path;
  }
  if (!cache.Notice().empty()) PrintError(cache.Notice());
  Print(arguments.json
            ? Dump({{"folder", cache.Folder()},
                    {"enabled", cache.Enabled()},
                    {"bytes", bytes},
                    {"limit_bytes", cache.LimitBytes()},
                    {"items", table}})
            : fmt::format("{}{}: {}, {:.1f} of {} MiB", TableText(table), cache.Folder(),
                          Counted(std::ssize(table), "file"), static_cast<double>(bytes) / 0x1p20,
                          cache.LimitBytes() >> 20));
  return kSuccess;
}

int FillCache(const Arguments& arguments) {
  const WorkloadRequest request = WorkloadRequestOf(arguments);
  const cache::DiskCache cache = cache::DiskCache::FromEnvironment();
  if (!cache.Enabled()) throw std::runtime_error("there is no cache to fill: " + cache.Notice());
  const opencl::Device device = opencl::ChooseDevice(arguments.device);
  const Workload workload = MakeWorkload(Space(device.traits), {}, request, kAmpleBudget);
  for (const std::string& note : workload.notes) PrintError(note);

  const std::int64_t before = std::ssize(cache.List());
  const std::vector<std::string> faults = PrepareAll(device, workload.calls, arguments.jobs);
  const std::int64_t prepared = std::ssize(workload.calls) - std::ssize(faults);
  const std::int64_t added = std::ssize(cache.List()) - before;
  for (const std::string& fault : faults) PrintError(fault);
  Print(arguments.json
            ? Dump({{"folder", cache.Folder()},
                    {"shapes", prepared},
                    {"added", added},
                    {"failures", faults}})
            : fmt::format("Prepared {} for {}, which added {} to {}", Counted(prepared, "shape"),
                          ToText(device.traits.name), Counted(added, "file"), cache.Folder()));
  return faults.empty() && prepared > 0 ? kSuccess : kFailure;
}

int ClearCache(const Arguments& arguments) {
  const cache::DiskCache cache = cache::DiskCache::FromEnvironment();
  if (!cache.Notice().empty()) PrintError(cache.Notice());
  const std::int64_t removed = cache.Clear();
  Print(arguments.json
            ? Dump({{"folder", cache.Folder()}, {"removed", removed}})
            : fmt::format("Removed {} from {}", Counted(removed, "file"), cache.Folder()));
  return cache.List().empty() ? kSuccess : kFailure;
}

}  // namespace clgemm::tuner
