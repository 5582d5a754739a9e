// clblas-bench's command line.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <random>
#include <sstream>

#include "bench/first_call.hpp"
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
  std::string first_call_of;
  RunSettings run{.seed = std::random_device()()};
};

void DeclareFlags(CLI::App& app, Flags& flags) {
  const auto list = [&](const char* name, std::vector<std::string>& values, const char* help) {
    return app.add_option(name, values, help)->allow_extra_args(false);
  };
  app.add_option("what", flags.sources,
                 "Sets (gpu, cpu, random, untuned, batched, fused, accumulate, launch, first-call, "
                 "accuracy), shape "
                 "files, or shapes such as \"512x256x64 NT\"; gpu or cpu by default");
  app.add_option("-d,--device", flags.device, "A device's index, or part of its name");
  list("-t,--type,--types", flags.types,
       "float (the default), double, complex-float, complex-double, half, half:float, bfloat16, "
       "bfloat16:float, int8, or all")
      ->delimiter(',');
  list("-m,--mode,--modes", flags.modes, "Math modes for float")
      ->delimiter(',')
      ->check(CLI::IsMember({"fp32", "split", "tf32", "all"}));
  list("-p,--peers", flags.run.peers, "By default, those that suit the device")
      ->delimiter(',')
      ->check(CLI::IsMember({"cublas", "openblas", "clblast", "none"}));
  app.add_option("-s,--seconds", flags.run.seconds,
                 "Time for each shape and engine; 0.05 on a GPU and 0.3 elsewhere by default")
      ->check(CLI::Range(1e-6, 3600.0).description("SECONDS"));
  list("--only", flags.only, "Keep the shapes whose name or section holds this text (repeatable)");
  list("--variant", flags.run.variants,
       "Also time this variant, or \"default\" for the untuned choice (repeatable)");
  list("--variant-file", flags.variant_files, "Also time the variant on each line of this file");
  app.add_option("--seed", flags.run.seed, "Of the data and the random set; fresh by default");
  app.add_option("--json", flags.run.json_path, "Write the results to this file");
  app.add_flag("-q,--quiet", flags.run.quiet, "Show no progress");
  app.add_option(kFirstCallFlag, flags.first_call_of)->group("");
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
                      .on_gpu = device.kind == autogemm::DeviceKind::kGpu};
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
  for (const auto* inputs : {&flags.sources, &flags.variant_files}) {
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
  if (!flags.first_call_of.empty()) {
    ReportFirstCall(device, flags.first_call_of, workloads.front());
    return kSuccess;
  }
  RunSettings settings = flags.run;
  settings.whole_sets = flags.only.empty();
  if (settings.peers.empty()) settings.peers = DefaultPeers(device.traits);
  if (settings.seconds == 0) {
    settings.seconds = device.traits.kind == autogemm::DeviceKind::kGpu ? 0.05 : 0.3;
  }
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
