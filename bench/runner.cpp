#include "bench/runner.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "bench/json.hpp"
#include "bench/kernel_builds.hpp"
#include "bench/programs/fresh_process.hpp"
#include "bench/programs/player.hpp"
#include "bench/routines/contest.hpp"
#include "bench/session.hpp"
#include "bench/table.hpp"
#include "clgemm/clgemm.hpp"
#include "library/platform/files.hpp"

namespace clgemm::bench {
namespace {

/// Google Benchmark shows nothing, since the runner prints each result as it comes.
class SilentReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

/// A GPU lowers its clock under a lasting load. A program's steady state is timed for long enough
/// to meet that too, or a process that keeps running could never reach it.
double DefaultSeconds(const Workload& workload, const autogemm::DeviceTraits& device) {
  if (workload.calls) return 1;
  return device.kind == autogemm::DeviceKind::kGpu ? 0.05 : 0.3;
}

bool HasSet(const std::vector<Workload>& workloads, std::string_view set) {
  return std::ranges::count(workloads, set, &Workload::set) > 0;
}

Engines MakeEngines(const OpenClSite& site, const RunSettings& settings, bool with_empty_kernel,
                    Report& report) {
  // A step down the ladder must not be timed under the first variant's name, nor a general kernel
  // under the tuned one's. Fresh processes keep the default settings.
  SetStrict(true);
  Engines engines;
  engines.push_back(MakeClgemm(site, std::string(kClgemm), ""));
  if (with_empty_kernel) engines.push_back(MakeEmptyKernel(site));
  for (const std::string& peer : settings.peers) {
    if (const auto absence = AddPeer(peer, site, engines)) report.notes.push_back(*absence);
  }
  for (std::size_t i = 0; i < settings.variants.size(); ++i) {
    engines.push_back(MakeClgemm(site, fmt::format("#{}", i + 1), settings.variants[i]));
  }
  for (const auto& engine : engines) report.engines.push_back(engine->info());
  return engines;
}

/// Google Benchmark sees one iteration, which took the median time.
void Publish(const Result& result, const std::string& device, benchmark::State& state) {
  const Measurement* const ours = result.Find(kClgemm);
  if (ours == nullptr) return state.SkipWithError(result.measurements.front().fault.c_str());
  state.SetIterationTime(ours->timing.seconds);
  state.SetLabel(device + ": " + ours->variant);
  if (const auto tflops = result.Tflops(*ours)) state.counters["tflops"] = *tflops;
  for (const Measurement& other : result.measurements) {
    const auto ratio = result.Ratio(other.engine);
    if (ratio && &other != ours) state.counters["against " + other.engine] = *ratio;
  }
}

bool WentWell(const Result& result) {
  return result.Find(kClgemm) != nullptr &&
         std::ranges::none_of(result.measurements, [](const Measurement& measurement) {
           return IsForcedVariant(measurement.engine) &&
                  measurement.fault.starts_with(kWrongResultFault);
         });
}

class Runner {
 public:
  Runner(const opencl::Device& device, const std::vector<Workload>& workloads,
         const RunSettings& settings)
      : workloads_(workloads),
        settings_(settings),
        report_{.command = settings.command, .device = device.traits, .seed = settings.seed},
        site_(device),
        session_(device.traits,
                 MakeEngines(site_.Get(), settings, HasSet(workloads, kLaunchSet), report_),
                 workloads, settings.seed),
        fresh_processes_(settings) {}

  bool Run() {
    Save();  // A path that cannot be written is better found now.
    benchmark::AddCustomContext("device", report_.device.name);
    for (std::size_t index = 0; index < workloads_.size(); ++index) {
      const auto measure = [this, index](benchmark::State& state) { Measure(index, state); };
      benchmark::RegisterBenchmark(workloads_[index].Name().c_str(), measure)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
    SilentReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
    if (!results_.empty()) fmt::print("{}", FormatReport(report_));
    std::fflush(stdout);
    return std::ranges::all_of(report_.results, WentWell);
  }

 private:
  void Measure(std::size_t index, benchmark::State& state) {
    if (results_.empty()) {
      const double start = Now();
      BuildKernels(session_.engines(), workloads_, report_.device, settings_);
      if (!settings_.quiet)
        fmt::print(stderr, "kernels ready in {}\n", FormatSeconds(Now() - start));
    }
    while (state.KeepRunning()) {
      results_[index] = ResultOf(index);
      Publish(results_[index], report_.device.name, state);
    }
    if (!settings_.quiet) fmt::print(stderr, "{}\n", FormatProgress(results_[index]));
    Save();  // After every workload, so that a crash or a time limit loses only the rest.
  }

  Result ResultOf(std::size_t index) {
    const Workload& workload = workloads_[index];
    if (workload.NeedsFreshProcess()) {
      return fresh_processes_.Measure(workload, index, FreshEngines(workload),
                                      SteadySeconds(workload));
    }
    const double seconds =
        settings_.seconds > 0 ? settings_.seconds : DefaultSeconds(workload, report_.device);
    if (!RoutineOf(workload)) return session_.Measure(index, seconds);
    return HoldContest(workload, ContestantsFor(workload, site_.Get(), session_.engines()),
                       report_.device, seconds, settings_.seed);
  }

  std::vector<std::string> FreshEngines(const Workload& workload) const {
    if (workload.set == kNewShapesSet) return {std::string(kClgemm)};
    std::vector<std::string> names;
    for (const auto& engine : session_.engines()) {
      const std::string& name = engine->info().name;
      if (!IsForcedVariant(name) && CanPlay(*engine, session_.engines(), *workload.calls)) {
        names.push_back(name);
      }
    }
    return names;
  }

  /// clgemm's steady state in the same program, if that was measured.
  std::optional<double> SteadySeconds(const Workload& workload) const {
    for (const auto& [index, result] : results_) {
      if (result.workload.calls != workload.calls || result.workload.NeedsFreshProcess()) continue;
      if (const Measurement* const ours = result.Find(kClgemm)) return ours->timing.seconds;
    }
    return std::nullopt;
  }

  void Save() {
    report_.results.clear();
    for (const auto& [index, result] : results_) report_.results.push_back(result);
    report_.whole_sets = settings_.whole_sets && results_.size() == workloads_.size();
    if (settings_.json_path.empty()) return;
    platform::CreateFolders(platform::ParentFolder(settings_.json_path));
    platform::WriteFileAtomically(settings_.json_path, ToJson(report_));
  }

  const std::vector<Workload>& workloads_;
  const RunSettings& settings_;
  Report report_;
  std::map<std::size_t, Result> results_;
  Site site_;
  Session session_;
  FreshProcesses fresh_processes_;
};

}  // namespace

bool Run(const opencl::Device& device, const std::vector<Workload>& workloads,
         const RunSettings& settings) {
  return Runner(device, workloads, settings).Run();
}

}  // namespace clgemm::bench
