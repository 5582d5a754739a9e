// clblas-tune report: checks, tunes and benchmarks a device, and writes one file to send us. Each
// step is a process of its own, so that a driver's crash is one more thing to report.
#include <fmt/core.h>

#include <stdexcept>

#include "library/database/writer.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/table.hpp"

namespace clgemm::tuner {
namespace {

using CommandWords = std::vector<std::string>;

// Empty if the text is no JSON object.
Json ParseSection(const std::string& text) {
  Json section = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return section.is_object() ? section : Json::object();
}

Json ReadSection(const std::string& path) {
  return ParseSection(platform::ReadFile(path, std::int64_t{1} << 28).value_or(""));
}

// The JSON that the command prints, and how it ended.
Json RunStep(const CommandWords& command, const std::string& database) {
  constexpr std::chrono::minutes kSlice{1};
  platform::ChildProcess child(command, {.environment = {{"CLGEMM_DATABASE", database}}});
  std::string output;
  using enum platform::ChildProcess::ReadStatus;
  for (std::string line; child.ReadLine(line, kSlice) != kClosed; line.clear()) output += line;
  Json section = ParseSection(output);
  section["exit_code"] = child.Wait(kSlice).value_or(kFailure);
  return section;
}

}  // namespace

int ReportDevice(const Arguments& arguments) {
  const std::string& path = arguments.report;
  WorkloadRequestOf(arguments);  // Mistakes show before any time is spent.
  if (platform::Exists(path)) {
    throw std::invalid_argument(fmt::format("{} exists; move it, or name another file", path));
  }
  const opencl::Device device = opencl::ChooseDevice(arguments.device);
  // It stays if the run is cut short, so that the same command resumes the tuning.
  const std::string work_folder = path + ".unfinished";
  const std::string database = platform::JoinPath(work_folder, "tuning.json");
  const std::string timings = platform::JoinPath(work_folder, "benchmark.json");
  database::RequireWritable(database);

  const std::string self = platform::ExecutablePath();
  CommandWords doctor = {self, "doctor", "--json"};
  CommandWords tune = {self, "tune", "--json"};
  CommandWords bench = {
      platform::JoinPath(platform::ParentFolder(self), "clblas-bench") + platform::ProgramSuffix(),
      "--variant=default", "--json=" + timings};
  for (CommandWords* command : {&doctor, &tune, &bench}) {
    command->push_back(fmt::format("--device={}", device.index));
    for (const std::string& type : arguments.types) command->push_back("--type=" + type);
  }
  if (arguments.types.empty()) {
    for (CommandWords* command : {&tune, &bench}) command->emplace_back("--type=float,half,int8");
  }
  if (arguments.budget > 0) tune.push_back(fmt::format("--budget={}", arguments.budget));
  for (const std::string& file : arguments.shape_files) {
    tune.push_back("--shapes=" + file);
    if (file != "builtin") bench.push_back(file);
  }

  Json steps;
  PrintError("Checking " + ToText(device.traits.name));
  steps["doctor"] = RunStep(doctor, database);
  steps["tuning"] = RunStep(tune, database);
  if (platform::Exists(bench[0])) {
    PrintError("Benchmarking");
    platform::Remove(timings);
    steps["benchmark"] = RunStep(bench, database);
    steps["benchmark"].update(ReadSection(timings));
  } else {
    PrintError("clblas-bench was not built, so the report has only the tuner's timings");
  }
  bool succeeded = true;
  for (const auto& [name, step] : steps.items()) {
    for (const char* with_paths : {"cache", "database", "command"}) step.erase(with_paths);
    if (step["exit_code"] == kSuccess) continue;
    PrintError(fmt::format("The step \"{}\" ended with code {}", name, step["exit_code"].dump()));
    succeeded = false;
  }

  // A database may have further members, so the report is one.
  Json report = {{"version", 1}, {"devices", Json::array()}};
  report.update(ReadSection(database));
  report["report"] = std::move(steps);
  platform::WriteFileAtomically(path, report.dump(1) + "\n");
  platform::Remove(work_folder);
  Print(arguments.json ? Dump({{"file", path}, {"succeeded", succeeded}})
                       : fmt::format("Wrote {0}. Please send it, also if a step failed.\n"
                                     "To use its tuning yourself: clblas-tune database merge {0}",
                                     path));
  return succeeded ? kSuccess : kFailure;
}

}  // namespace clgemm::tuner
