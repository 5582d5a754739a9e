// clblas-tune's command line, and the exit code of each kind of failure.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "clgemm/clgemm.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/table.hpp"
#include "library/tuner/workers/worker.hpp"

namespace clgemm::tuner {
namespace {

constexpr int kMostJobs = 256;

constexpr const char* kFooter = R"(Examples:
  clblas-tune                                  tune float on the best device
  clblas-tune --type half,double --budget 5m
  CLGEMM_RECORD=calls.txt ./my-program && clblas-tune --shapes calls.txt
  clblas-tune explain 512 64 256 NT half

Exit codes: 0 success, 1 failure, 2 bad usage or input, 3 no device, 130 interrupted)";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("clblas-tune ") + Version());
    app_.require_subcommand(0, 1);
    DefineTuning(app_);
    DefineTuning(Add(app_, "tune", "Tune; the same as giving no command", Tune));
    Add(app_, "devices", "List the OpenCL devices", ShowDevices);
    DefineInspection();
    DefineReport(Add(app_, "report", "Check, tune and benchmark a device, into one file to send us",
                     ReportDevice));
    DefineDatabase(*app_.add_subcommand("database", "Show, validate or merge databases"));
    DefineCache(*app_.add_subcommand("cache", "Show, fill or clear the cache of built kernels"));
    CLI::App& worker = Add(app_, "worker", "", [](const Arguments& arguments) {
      return ServeRequests(arguments.device);
    });
    AddDevice(*worker.group(""));
    AddJson(app_);
    app_.footer(kFooter);
  }

  int Run(std::vector<std::string> words) {
    words.erase(words.begin());
    std::ranges::reverse(words);  // As CLI11 wants them.
    try {
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kSuccess : kBadUsage;
    }
    // Selection, in this process and in its workers, then reads the file that was named.
    if (!arguments_.database.empty()) platform::SetEnv("CLGEMM_DATABASE", arguments_.database);
    const CLI::App* chosen = &app_;
    while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
    return commands_.at(chosen)(arguments_);
  }

 private:
  using Command = int (*)(const Arguments&);

  CLI::App& Add(CLI::App& parent, const char* name, const char* description, Command command) {
    CLI::App* app = parent.add_subcommand(name, description);
    commands_[app] = command;
    AddJson(*app);
    return *app;
  }

  // An option that may be repeated. What was given before a command's name still counts.
  static CLI::Option* AddList(CLI::App& app, const char* name, std::vector<std::string>& list,
                              const char* description) {
    const auto append = [&list](const std::vector<std::string>& values) {
      list.insert(list.end(), values.begin(), values.end());
    };
    return app.add_option_function<std::vector<std::string>>(name, append, description)
        ->allow_extra_args(false);
  }

  void AddJson(CLI::App& app) {
    app.add_flag("--json", arguments_.json, "Print the result as JSON");
  }

  void AddDevice(CLI::App& app,
                 const char* description = "An index, or part of a name (default: the best)") {
    app.add_option("-d,--device", arguments_.device, description)->type_name("DEVICE");
  }

  void AddDatabase(CLI::App& app) {
    app.add_option("--database", arguments_.database, "In place of the user's database")
        ->type_name("FILE");
  }

  void AddTypes(CLI::App& app) {
    AddList(app, "-t,--type,--types", arguments_.types,
            "float, double, complex-float, complex-double, half, bfloat16, int8, all of those, "
            "e4m3, e5m2, or a pair such as q4_k+float")
        ->delimiter(',')
        ->type_name("TYPES");
  }

  void AddProblemKind(CLI::App& app) {
    AddDevice(app);
    AddTypes(app);
    AddList(app, "-m,--mode,--modes", arguments_.modes, "fp32, split, tf32, emulated or all")
        ->delimiter(',')
        ->type_name("MODES");
    AddDatabase(app);
  }

  void AddJobs(CLI::App& app) {
    app.add_option("-j,--jobs", arguments_.jobs, "Builds at once (default: one for each core)")
        ->check(CLI::Range(1, kMostJobs));
  }

  void AddWorkload(CLI::App& app) {
    AddProblemKind(app);
    AddList(app, "-s,--shapes", arguments_.shape_files,
            "A list of shapes, a record of CLGEMM_RECORD, or builtin; may be repeated")
        ->type_name("FILE");
    AddJobs(app);
  }

  void AddWorkerOptions(CLI::App& app) {
    app.add_option("--timeout", arguments_.timeout, "After which a candidate has hung")
        ->type_name("TIME");
    app.add_flag("-v,--verbose", arguments_.verbose, "Show what drivers print");
  }

  void DefineTuning(CLI::App& app) {
    AddWorkload(app);
    app.add_option("-b,--budget", arguments_.budget,
                   "Such as 90s or 5m (default, for each type: 60s, on a CPU 120s)")
        ->type_name("TIME");
    app.add_option("--report", arguments_.report, "Write an HTML page with charts")
        ->type_name("FILE");
    app.add_option("--journal", arguments_.journal, "Keep every timing here, as JSON lines")
        ->type_name("FILE");
    app.add_option("--seed", arguments_.seed, "Of the order in which shapes take turns");
    AddWorkerOptions(app);
    app.add_flag("-q,--quiet", arguments_.quiet, "Show no progress and no closing table");
    DefineClblasFlags(app);
  }

  void DefineClblasFlags(CLI::App& app) {
    constexpr const char* kGroup = "Flags of clBLAS's tuner";
    app.add_flag("--gemm")->description("Accepted; GEMM is all there is")->group(kGroup);
    for (const auto& [flag, type] : {std::pair{"--float", "float"},
                                     {"--double", "double"},
                                     {"--complex", "complex-float"},
                                     {"--double-complex", "complex-double"}}) {
      const auto choose = [this, name = type] { arguments_.types.emplace_back(name); };
      app.add_flag_callback(flag, choose, std::string("The same as --type ") + type)->group(kGroup);
    }
    app.add_flag("--fast", arguments_.fast, "A quarter of the default budget")->group(kGroup);
    app.add_flag("--rebuild", arguments_.rebuild, "Do not resume a run that was cut short")
        ->group(kGroup);
    app.add_flag("--store-kernels", arguments_.store_kernels, "Then fill the cache for the winners")
        ->group(kGroup);
  }

  void DefineInspection() {
    constexpr const char* kProblem = "A row of a shape list, such as: 512 64 256 NT half";
    CLI::App& explain = Add(
        app_, "explain", "Show the entry, its file and the ladder for a problem", ExplainProblem);
    explain.add_option("problem", arguments_.problem, kProblem)->required();
    AddProblemKind(explain);

    CLI::App& emit = Add(app_, "emit", "Print the source that a problem runs", EmitSources);
    emit.add_option("problem", arguments_.problem, kProblem)->required();
    emit.add_option("--variant", arguments_.variant,
                    "Such as \"tiled tile_m=128\" (default: Gemm's)");
    AddProblemKind(emit);

    CLI::App& doctor =
        Add(app_, "doctor", "Build and check each family and type on each device", Doctor);
    AddDevice(doctor, "An index, or part of a name (default: all)");
    AddTypes(doctor);
    AddJobs(doctor);
    AddWorkerOptions(doctor);
  }

  void DefineReport(CLI::App& report) {
    report.add_option("file", arguments_.report, "Such as my-gpu.json")->required();
    report.remove_option(report.get_option("--json"));
    AddDevice(report);
    AddTypes(report);
    AddList(report, "-s,--shapes", arguments_.shape_files, "In place of the built-in shapes")
        ->type_name("FILE");
    report.add_option("-b,--budget", arguments_.budget, "Of the tuning")->type_name("TIME");
  }

  void DefineDatabase(CLI::App& database) {
    commands_[&database] = ShowDatabase;
    database.require_subcommand(0, 1);
    CLI::App& show = Add(database, "show", "List the entries", ShowDatabase);
    AddDevice(show, "Part of a name (default: all)");
    AddTypes(show);
    CLI::App& validate =
        Add(database, "validate", "Say what Gemm would skip, and why", ValidateDatabases);
    for (CLI::App* app : {&show, &validate}) {
      app->add_option("files", arguments_.files, "Default: the user's database");
      app->add_flag("--shipped", arguments_.shipped, "The databases built into the library");
      AddDatabase(*app);
    }
    CLI::App& merge =
        Add(database, "merge", "Add files' entries; the faster of two stays", MergeDatabases);
    merge.add_option("files", arguments_.files, "Databases to take entries from")->required();
    AddDatabase(merge);
  }

  void DefineCache(CLI::App& cache) {
    commands_[&cache] = ShowCache;
    cache.require_subcommand(0, 1);
    Add(cache, "show", "List its files", ShowCache);
    AddWorkload(Add(cache, "fill", "Build and prove what Gemm runs for a workload", FillCache));
    Add(cache, "clear", "Remove its files", ClearCache);
  }

  CLI::App app_{"Tunes clgemm's GEMM for an OpenCL device.", "clblas-tune"};
  Arguments arguments_;
  std::map<const CLI::App*, Command> commands_ = {{&app_, Tune}};
};

int Fail(std::string_view message, int code) {
  PrintError("clblas-tune: " + std::string(message));
  return code;
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv) {
  try {
    return CommandLine().Run(platform::Arguments(argc, argv));
  } catch (const std::invalid_argument& error) {
    return Fail(error.what(), kBadUsage);
  } catch (const Error& error) {
    if (error.code() == CL_DEVICE_NOT_FOUND) {
      return Fail(error.what() + std::string("\n\"clblas-tune doctor\" says more"), kNoDevice);
    }
    return Fail(error.what(), error.code() == kInvalidArgument ? kBadUsage : kFailure);
  } catch (const std::exception& error) {
    return Fail(error.what(), kFailure);
  }
}

}  // namespace clgemm::tuner
