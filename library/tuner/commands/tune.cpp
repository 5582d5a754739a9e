// clblas-tune without a command: searches, and saves the winners.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "library/cache/disk_cache.hpp"
#include "library/database/writer.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/commands/arguments.hpp"
#include "library/tuner/commands/prepare.hpp"
#include "library/tuner/output/progress.hpp"
#include "library/tuner/output/report.hpp"
#include "library/tuner/workers/journal.hpp"
#include "library/tuner/workers/pool.hpp"
#include "library/tuner/workers/worker.hpp"

namespace clgemm::tuner {
namespace {

// For each pair of type and mode. A CPU cannot compile and time at once.
constexpr double kGpuBudget = 60;
constexpr double kCpuBudget = 120;
constexpr double kFastShare = 0.25;

double BudgetOf(const Arguments& arguments, const WorkloadRequest& request,
                const autogemm::DeviceTraits& device) {
  if (!arguments.budget.empty()) return ParseDuration("--budget", arguments.budget);
  const double each = device.kind == autogemm::DeviceKind::kCpu ? kCpuBudget : kGpuBudget;
  return each * static_cast<double>(Precisions(request).size()) * (arguments.fast ? kFastShare : 1);
}

PoolOptions PoolOptionsOf(const Arguments& arguments, double budget) {
  return {.workers = arguments.jobs,
          .timeout = arguments.timeout.empty() ? std::clamp(budget / 4, 30.0, 120.0)
                                               : ParseDuration("--timeout", arguments.timeout),
          .verbose = arguments.verbose};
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

std::vector<database::EntryKey> Save(const Summary& summary) {
  std::vector<database::Entry> entries;
  std::vector<database::EntryKey> saved;
  std::vector<database::EntryKey> broken;
  for (const Finding& finding : summary.result.findings) {
    if (finding.winner) {
      entries.push_back({finding.target.key, *finding.winner, finding.seconds});
      saved.push_back(finding.target.key);
    } else if (finding.current_failed) {
      broken.push_back(finding.target.key);
    }
  }
  const database::Device device = database::DeviceOf(summary.device);
  if (!entries.empty()) database::StoreEntries(summary.database, device, entries);
  if (!broken.empty()) database::RemoveEntries(summary.database, device, broken);
  return saved;
}

class TuneCommand {
 public:
  explicit TuneCommand(const Arguments& arguments)
      : arguments_(arguments),
        request_(WorkloadRequestOf(arguments)),
        device_(opencl::ChooseDevice(arguments.device)),
        space_(SpaceOf(device_.traits)),
        summary_{device_.traits, DatabasePath(arguments),
                 BudgetOf(arguments, request_, device_.traits)} {}

  int Run() {
    const PoolOptions pool_options = PoolOptionsOf(arguments_, summary_.budget);
    RequireOutputs(arguments_, summary_.database);
    std::vector<Target> targets = ChooseTargets();
    Journal journal(arguments_.journal.empty() ? DefaultJournalPath(arguments_, request_, summary_)
                                               : arguments_.journal,
                    space_);
    if (arguments_.rebuild) journal.StartAfresh();
    summary_.resumed = std::ssize(journal.Unfinished());
    Say(fmt::format("Tuning {} on {} for {:g} s", Counted(std::ssize(targets), "shape"),
                    ToText(device_.traits.name), summary_.budget));
    if (summary_.resumed > 0) {
      Say(fmt::format("Resuming with {} from {}", Counted(summary_.resumed, "result"),
                      journal.Path()));
    }
    RunSearch(std::move(targets), journal, pool_options);

    const std::vector<database::EntryKey> saved = Save(summary_);
    // A run that was too short to find anything is taken up again, like an interrupted one.
    const SearchResult& result = summary_.result;
    if (!result.interrupted && (!saved.empty() || !result.failures.empty())) {
      journal.Close();
      if (arguments_.journal.empty()) platform::Remove(journal.Path());
    }
    Present();
    if (result.interrupted) return kInterrupted;
    if (arguments_.store_kernels) {
      for (const std::string& fault : PrepareAll(device_, saved, arguments_.jobs))
        PrintError(fault);
    }
    return saved.empty() ? kFailure : kSuccess;
  }

 private:
  void Say(std::string_view text) const {
    if (!arguments_.quiet) PrintError(text);
  }

  std::vector<Target> ChooseTargets() {
    const database::Tunings tunings = database::LoadTunings(device_.traits);
    Workload workload = MakeWorkload(space_, tunings, request_, summary_.budget);
    summary_.notes = tunings.problems;
    std::ranges::move(workload.notes, std::back_inserter(summary_.notes));
    for (const std::string& note : summary_.notes) PrintError(note);
    if (workload.targets.empty()) {
      throw std::invalid_argument(
          "nothing to tune: no shape has the chosen types and modes and fits the device");
    }
    return std::move(workload.targets);
  }

  void RunSearch(std::vector<Target> targets, Journal& journal, const PoolOptions& pool_options) {
    platform::CatchInterrupts();
    Pool pool(device_, pool_options, clock_);
    JournalingRunner runner(pool, journal);
    ProgressDisplay display(summary_.budget);
    const auto show = [&](const Progress& progress) {
      if (!arguments_.quiet) display.Show(progress);
    };
    summary_.result = Search(space_, std::move(targets), runner,
                             {.budget = summary_.budget,
                              .seed = arguments_.seed,
                              .history = journal.Unfinished(),
                              .on_progress = show,
                              .interrupted = platform::Interrupted});
  }

  void Present() const {
    if (arguments_.json) {
      Print(SummaryJson(summary_));
    } else if (!arguments_.quiet || summary_.Winners() == 0) {
      Print(SummaryText(summary_));
    }
    if (!arguments_.report.empty()) {
      platform::WriteFileAtomically(arguments_.report, HtmlReport(summary_));
    }
  }

  const Arguments& arguments_;
  Stopwatch clock_;  // The budget includes finding the device.
  WorkloadRequest request_;
  opencl::Device device_;
  Space space_;
  Summary summary_;
};

}  // namespace

int Tune(const Arguments& arguments) { return TuneCommand(arguments).Run(); }

}  // namespace clgemm::tuner
