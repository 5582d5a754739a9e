#include "bench/runner.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "bench/first_call.hpp"
#include "bench/json.hpp"
#include "bench/session.hpp"
#include "bench/table.hpp"
#include "library/platform/files.hpp"

namespace clgemm::bench {
namespace {

/// A short line for each case, since the closing table has the rest.
class ProgressReporter final : public benchmark::BenchmarkReporter {
 public:
  explicit ProgressReporter(bool quiet) : quiet_(quiet) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (quiet_) return;
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double seconds = run.real_accumulated_time;
      fmt::print(stderr, "{}  {}\n", run.run_name.function_name,
                 seconds > 0 ? FormatSeconds(seconds) : "failed");
    }
  }

 private:
  bool quiet_;
};

bool HasSet(const std::vector<Workload>& workloads, std::string_view set) {
  return std::ranges::count(workloads, set, &Workload::set) > 0;
}

Engines MakeEngines(const OpenClSite& site, const RunSettings& settings, bool with_empty_kernel,
                    Report& report) {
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
  state.counters["tflops"] = result.workload.Flops() / ours->timing.seconds / 1e12;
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
        first_calls_(device.index,
                     std::ranges::count(report_.engines, kClblast, &EngineInfo::name) > 0) {}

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
    ProgressReporter progress(settings_.quiet);
    benchmark::RunSpecifiedBenchmarks(&progress);
    benchmark::ClearRegisteredBenchmarks();
    if (!results_.empty()) fmt::print("{}", FormatReport(report_));
    std::fflush(stdout);
    return std::ranges::all_of(report_.results, WentWell);
  }

 private:
  void Measure(std::size_t index, benchmark::State& state) {
    if (results_.empty()) {
      const double start = Now();
      session_.PrepareKernels();
      if (!settings_.quiet)
        fmt::print(stderr, "kernels ready in {}\n", FormatSeconds(Now() - start));
    }
    const Workload& workload = workloads_[index];
    while (state.KeepRunning()) {
      results_[index] = workload.set == kFirstCallSet ? first_calls_.Measure(workload)
                                                      : session_.Measure(index, settings_.seconds);
      Publish(results_[index], report_.device.name, state);
    }
    Save();  // After every workload, so that a crash or a time limit loses only the rest.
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
  FirstCallTimer first_calls_;
};

}  // namespace

bool Run(const opencl::Device& device, const std::vector<Workload>& workloads,
         const RunSettings& settings) {
  return Runner(device, workloads, settings).Run();
}

}  // namespace clgemm::bench
