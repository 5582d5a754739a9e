// clblas-bench's command line.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <random>
#include <sstream>

#include "bench/kernel_builds.hpp"
#include "bench/programs/fresh_process.hpp"
#include "bench/runner.hpp"
#include "bench/session.hpp"
#include "clgemm/clgemm.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::bench {
namespace {

enum ExitCode { kSuccess, kFailure, kBadUsage, kNoDevice };

struct Flags {
  std::vector<std::string> sources;
  std::string device;
  std::vector<std::string> types = {"float"};
  std::vector<std::string> modes;
  std::vector<std::string> only;
  std::vector<std::string> variant_files;
  std::vector<std::string> played_files;
  RunSettings run{.seed = std::random_device()()};
};

void DeclareFlags(CLI::App& app, Flags& flags) {
  const auto list = [&](const char* name, std::vector<std::string>& values, const char* help) {
    return app.add_option(name, values, help)->allow_extra_args(false);
  };
  app.add_option(
      "what", flags.sources,
      fmt::format(
          "Sets ({}), shape files, or shapes such as \"512x256x64 NT\"; gpu or cpu by default",
          kSetNames));
  list("--play", flags.played_files, "Play this record or shape file as a program (repeatable)");
  app.add_option("-d,--device", flags.device, "A device's index, or part of its name");
  list("-t,--type,--types", flags.types,
       "float (the default), double, complex-float, complex-double, half, half:float, bfloat16, "
       "bfloat16:float, int8, all of those, e4m3, e5m2, or a pair such as q4_k+float")
      ->delimiter(',');
  list("-m,--mode,--modes", flags.modes, "Math modes, for the types that have them")
      ->delimiter(',')
      ->check(CLI::IsMember({"fp32", "split", "tf32", "emulated", "all"}));
  list("-p,--peers", flags.run.peers, "By default, those that suit the device")
      ->delimiter(',')
      ->check(CLI::IsMember({"cublas", "openblas", "clblast", "none"}));
  app.add_option("-s,--seconds", flags.run.seconds,
                 "Time for each shape and engine; by default 0.05 on a GPU, 0.3 elsewhere, and 1 "
                 "for a program's steady state")
      ->check(CLI::Range(1e-6, 3600.0).description("SECONDS"));
  app.add_option("--keep-running", flags.run.keep_running_seconds,
                 "The most time that a program gets to reach its steady state from empty caches; "
                 "60 by default")
      ->check(CLI::Range(0.0, 3600.0).description("SECONDS"));
  app.add_option(
         "--timeout", flags.run.timeout_seconds,
         "End a fresh process that needs longer than this, beyond --keep-running; 300 by default")
      ->check(CLI::Range(1e-3, 86400.0).description("SECONDS"));
  list("--only", flags.only, "Keep the shapes whose name or section holds this text (repeatable)");
  list("--variant", flags.run.variants,
       "Also time this variant, or \"default\" for the untuned choice (repeatable)");
  list("--variant-file", flags.variant_files, "Also time the variant on each line of this file");
  app.add_option("--seed", flags.run.seed, "Of the data and of random shapes; fresh by default");
  app.add_option("--json", flags.run.json_path, "Write the results to this file");
  app.add_flag("-q,--quiet", flags.run.quiet, "Show no progress");
  const auto hidden = [&](const char* name, auto& value) {
    app.add_option(name, value)->group("");
  };
  hidden(kSeedFlag, flags.run.seed);
  hidden(kEngineFlag, flags.run.child.engine);
  hidden(kWorkloadFlag, flags.run.child.workload);
  hidden(kSteadyFlag, flags.run.child.steady_seconds);
  hidden(kShareFlag, flags.run.child.share);
  hidden(kSharesFlag, flags.run.child.shares);
  app.set_version_flag("--version", Version());
  app.footer(
      "Google Benchmark's flags, such as --benchmark_list_tests and --benchmark_out=FILE, work "
      "too.\nExit codes: 0, also for a missed target; 1 if clgemm failed; 2 for bad usage; 3 for "
      "no such device.");
}

std::vector<std::string> ReadVariants(const std::string& path) {
  constexpr std::int64_t kMostBytes = 1 << 20;
  const auto text = platform::ReadFile(path, kMostBytes);
  if (!text) throw std::invalid_argument("there is no file " + path);
  std::vector<std::string> variants;
  std::istringstream lines(*text);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    line = line.substr(0, line.find('#'));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!line.empty()) variants.push_back(line);
  }
  return variants;
}

std::vector<Workload> SelectWorkloads(const Flags& flags, const autogemm::DeviceTraits& device) {
  Selection selection{.sources = flags.sources,
                      .types = {},
                      .seed = flags.run.seed,
                      .on_gpu = device.kind == autogemm::DeviceKind::kGpu,
                      .has_fp64 = device.has_fp64,
                      .played_files = flags.played_files};
  for (const std::string& type : flags.types) {
    if (type != "all") selection.types.push_back(ParseTypePair(type));
    for (const DataType input : autogemm::kInputTypes) {
      if (type != "all" || (autogemm::NeedsFp64(input) && !device.has_fp64)) continue;
      selection.types.push_back({input, autogemm::DefaultOutputOf(input)});
    }
  }
  for (const std::string& mode : flags.modes) {
    for (const MathMode known : autogemm::kMathModes) {
      if (mode == "all" || mode == autogemm::NameOf(known)) selection.modes.push_back(known);
    }
  }
  std::vector<Workload> workloads = MakeWorkloads(selection);
  std::erase_if(workloads, [&](const Workload& workload) {
    const std::string name = workload.Name() + "/" + workload.section;
    const auto is_part = [&](const auto& text) { return name.find(text) != std::string::npos; };
    return !flags.only.empty() && std::ranges::none_of(flags.only, is_part);
  });
  if (workloads.empty()) throw std::invalid_argument("no shape is left to measure");
  return workloads;
}

void RequireOwnJsonFile(const Flags& flags) {
  if (flags.run.json_path.empty()) return;
  for (const auto* inputs : {&flags.sources, &flags.variant_files, &flags.played_files}) {
    for (const std::string& input : *inputs) {
      if (!platform::Exists(input) || !platform::IsSameFile(flags.run.json_path, input)) continue;
      throw std::invalid_argument("--json needs a file of its own, not " + input);
    }
  }
}

int Execute(const Flags& flags) {
  RequireOwnJsonFile(flags);
  const opencl::Device device = opencl::ChooseDevice(flags.device);
  const std::vector<Workload> workloads = SelectWorkloads(flags, device.traits);
  const ChildTask& task = flags.run.child;
  if (!task.engine.empty()) {
    PlayForParent(device, workloads.at(task.workload), flags.run);
    return kSuccess;
  }
  if (task.shares > 0) {
    BuildShare(Site(device).Get(), workloads, task);
    return kSuccess;
  }
  RunSettings settings = flags.run;
  settings.whole_sets = flags.only.empty();
  if (settings.peers.empty()) settings.peers = DefaultPeers(device.traits);
  for (const std::string& path : flags.variant_files) {
    for (const std::string& variant : ReadVariants(path)) settings.variants.push_back(variant);
  }
  return Run(device, workloads, settings) ? kSuccess : kFailure;
}

std::string CommandLine(const std::vector<std::string>& arguments) {
  std::string command = "clblas-bench";
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const bool plain = arguments[i].find(' ') == std::string::npos;
    command += plain ? " " + arguments[i] : " \"" + arguments[i] + "\"";
  }
  return command;
}

ExitCode ExitCodeFor(const std::exception& error) {
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) return kBadUsage;
  const auto* const ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr && ours->code() == CL_DEVICE_NOT_FOUND ? kNoDevice : kFailure;
}

int Main(std::vector<std::string> arguments) {
  Flags flags;
  flags.run.command = CommandLine(arguments);
  std::vector<char*> ours = {arguments[0].data()};
  std::vector<char*> googles = ours;
  for (std::string& argument : std::span(arguments).subspan(1)) {
    (argument.starts_with("--benchmark_") ? googles : ours).push_back(argument.data());
  }
  flags.run.arguments.assign(ours.begin() + 1, ours.end());
  int count = static_cast<int>(googles.size());
  benchmark::Initialize(&count, googles.data());
  if (benchmark::ReportUnrecognizedArguments(count, googles.data())) return kBadUsage;

  CLI::App app("Times clgemm beside cuBLAS, OpenBLAS and CLBlast, and checks every result.",
               "clblas-bench");
  DeclareFlags(app, flags);
  try {
    app.parse(static_cast<int>(ours.size()), ours.data());
    return Execute(flags);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadUsage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "clblas-bench: {}\n", error.what());
    return ExitCodeFor(error);
  }
}

}  // namespace
}  // namespace clgemm::bench

int main(int argc, char** argv) {
  return clgemm::bench::Main(clgemm::platform::Arguments(argc, argv));
}
