// clblas-tune without a command: searches, and saves the winners.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "library/cache/disk_cache.hpp"
#include "library/database/writer.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/summary.hpp"
#include "library/tuner/workers/journal.hpp"
#include "library/tuner/workers/pool.hpp"

namespace clgemm::tuner {
namespace {

// For each pair of type and mode. A CPU cannot compile and time at once.
constexpr double kGpuBudget = 60;
constexpr double kCpuBudget = 120;
constexpr double kFastShare = 0.25;

double DefaultBudget(const WorkloadRequest& request, const Space& space, bool fast) {
  const double each = (space.OnCpu() ? kCpuBudget : kGpuBudget) * (fast ? kFastShare : 1);
  return each * static_cast<double>(Precisions(request).size());
}

// Named by what is tuned, so that the same command finds it and other tuners do not.
std::string DefaultJournalPath(const Arguments& arguments, const WorkloadRequest& request,
                               const Summary& summary) {
  std::string job;
  for (const auto& [type, mode] : Precisions(request)) {
    job += fmt::format("{} {}\n", autogemm::NameOf(type), autogemm::NameOf(mode));
  }
  for (const std::string& file : arguments.shape_files) job += file + "\n";
  return fmt::format("{}.{:.8}.journal", summary.database,
                     cache::MakeKey(job, "", summary.device).digest);
}

// Before any time is spent.
void RequireOutputs(const Arguments& arguments, const std::string& database) {
  std::vector<std::string> taken = arguments.shape_files;
  taken.push_back(database);
  for (const auto& [option, path] :
       {std::pair{"--journal", arguments.journal}, {"--report", arguments.report}}) {
    if (path.empty()) continue;
    for (const std::string& other : taken) {
      if (!platform::IsSameFile(path, other)) continue;
      throw std::invalid_argument(fmt::format("{} needs a file of its own, not {}", option, other));
    }
    taken.push_back(path);
  }
  database::RequireWritable(database);
  if (arguments.report.empty()) return;
  platform::CreateFolders(platform::ParentFolder(arguments.report));
  platform::RequireReplaceable(arguments.report);
  const std::string probe = arguments.report + std::string(platform::kUnfinishedSuffix);
  platform::WriteFileAtomically(probe, "");
  platform::Remove(probe);
}

void Save(const Summary& summary) {
  std::vector<database::Entry> entries;
  std::vector<database::EntryKey> broken;
  for (const Finding& finding : summary.result.findings) {
    if (finding.winner) {
      entries.push_back({finding.target.key, *finding.winner, finding.seconds});
    } else if (finding.current_failed) {
      broken.push_back(finding.target.key);
    }
  }
  const database::Device device = database::DeviceOf(summary.device);
  if (!entries.empty()) database::StoreEntries(summary.database, device, entries);
  if (!broken.empty()) database::RemoveEntries(summary.database, device, broken);
}

Workload ChooseWorkload(const Space& space, const WorkloadRequest& request, Summary& summary) {
  const database::Tunings tunings = database::LoadTunings(space.Device());
  Workload workload = MakeWorkload(space, tunings, request, summary.budget);
  summary.notes = tunings.problems;
  std::ranges::copy(workload.notes, std::back_inserter(summary.notes));
  for (const std::string& note : summary.notes) PrintError(note);
  if (!workload.targets.empty()) return workload;
  throw std::invalid_argument(
      "nothing to tune: no shape has the chosen types and modes and fits the device");
}

}  // namespace

int Tune(const Arguments& arguments) {
  const Stopwatch clock;  // The budget includes finding the device.
  const WorkloadRequest request = WorkloadRequestOf(arguments);
  const opencl::Device device = opencl::ChooseDevice(arguments.device);
  const Space space(device.traits);
  const double budget =
      arguments.budget > 0 ? arguments.budget : DefaultBudget(request, space, arguments.fast);
  Summary summary{device.traits, DatabasePath(arguments), budget};
  RequireOutputs(arguments, summary.database);
  const Workload workload = ChooseWorkload(space, request, summary);
  const std::string journal_path = arguments.journal.empty()
                                       ? DefaultJournalPath(arguments, request, summary)
                                       : arguments.journal;
  Journal journal(journal_path, device.traits, arguments.rebuild);
  summary.resumed = std::ssize(journal.Unfinished());
  if (!arguments.quiet) {
    PrintError(fmt::format("Tuning {} on {} for {:g} s",
                           Counted(std::ssize(workload.targets), "shape"),
                           ToText(device.traits.name), budget));
    if (summary.resumed > 0)
      PrintError("Resuming with " + Counted(summary.resumed, "result") + " from " + journal_path);
  }

  platform::CatchInterrupts();
  {
    const double timeout =
        arguments.timeout > 0 ? arguments.timeout : std::clamp(budget / 4, 30.0, 120.0);
    Pool pool(device, {arguments.jobs, timeout, true, arguments.verbose}, clock);
    const SearchOptions options{
        .budget = budget,
        .seed = arguments.seed,
        .history = journal.Unfinished(),
        .on_result = [&](const Result& result) { journal.Add(result, pool.Now()); },
        .on_progress = arguments.quiet ? [](const Progress&) {} : ProgressDisplay(budget),
        .interrupted = platform::Interrupted};
    summary.result = Search(space, workload.targets, pool, options, *MakeGreedyStrategy());
  }
  if (!arguments.quiet) EraseProgress();
  Save(summary);
  // A run that was too short to find anything is taken up again, like an interrupted one.
  if (!summary.result.interrupted && (summary.Winners() > 0 || !summary.result.failures.empty())) {
    journal.Close();
    if (arguments.journal.empty()) platform::Remove(journal_path);
  }
  if (arguments.json || !arguments.quiet || summary.Winners() == 0) {
    Print(arguments.json ? SummaryJson(summary) : SummaryText(summary));
  }
  if (!arguments.report.empty())
    platform::WriteFileAtomically(arguments.report, HtmlReport(summary));
  if (summary.result.interrupted) return kInterrupted;
  if (arguments.store_kernels) {
    for (const std::string& fault : PrepareAll(device, workload.calls, arguments.jobs))
      PrintError(fault);
  }
  return summary.Winners() > 0 ? kSuccess : kFailure;
}

}  // namespace clgemm::tuner
