// clblas-tune's command line, and the exit code of each kind of failure.
#include <CLI/CLI.hpp>

#include "clgemm/clgemm.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/table.hpp"
#include "library/tuner/workers/worker.hpp"

namespace clgemm::tuner {
namespace {

constexpr int kMostJobs = 256;
constexpr const char* kJsonHelp = "Print the result as JSON";
constexpr const char* kFooter = R"(Examples:
  clblas-tune                                  tune float on the best device
  clblas-tune --type half,double --budget 5m
  CLGEMM_RECORD=calls.txt ./my-program && clblas-tune --shapes calls.txt
  clblas-tune explain 512 64 256 NT half

Exit codes: 0 success, 1 failure, 2 bad usage or input, 3 no device, 130 interrupted)";

using Command = int (*)(const Arguments&);

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("clblas-tune ") + Version());
    app_.require_subcommand(0, 1);  // Commands inherit the limit.
    DefineTuning(app_);
    DefineTuning(Add(app_, "tune", "Tune; the same as giving no command", Tune));
    Add(app_, "devices", "List the OpenCL devices", ShowDevices);
    DefineInspection();
    DefineReport(Add(app_, "report", "Check, tune and benchmark a device, into one file to send us",
                     ReportDevice));
    DefineDatabase(Add(app_, "database", "Show, validate or merge databases", ShowDatabase));
    CLI::App& cache =
        Add(app_, "cache", "Show, fill or clear the cache of built kernels", ShowCache);
    Add(cache, "show", "List its files", ShowCache);
    AddWorkload(Add(cache, "fill", "Build and prove what Gemm runs for a workload", FillCache));
    Add(cache, "clear", "Remove its files", ClearCache);
    const auto serve = [](const Arguments& arguments) { return ServeRequests(arguments.device); };
    AddDevice(*Add(app_, "worker", "", serve).group(""));
    app_.add_flag("--json", arguments_.json, kJsonHelp);
    app_.footer(kFooter);
  }

  int Run(const std::vector<std::string>& words) {
    try {
      // CLI11 wants them in reverse, and without the program's name.
      app_.parse(std::vector(words.rbegin(), words.rend() - 1));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kSuccess : kBadUsage;
    }
    // Selection, in this process and in its workers, then reads the file that was named.
    if (!arguments_.database.empty()) platform::SetEnv("CLGEMM_DATABASE", arguments_.database);
    return command_(arguments_);
  }

 private:
  CLI::App& Add(CLI::App& parent, const char* name, const char* description, Command command) {
    CLI::App* app = parent.add_subcommand(name, description);
    app->preparse_callback([this, command](std::size_t /*words_left*/) { command_ = command; });
    app->add_flag("--json", arguments_.json, kJsonHelp);
    return *app;
  }

  // An option that may be repeated. What was given before a command's name still counts.
  static CLI::Option* AddList(CLI::App& app, const char* name, std::vector<std::string>& list,
                              const char* type, const char* description) {
    const auto append = [&list](const std::vector<std::string>& values) {
      list.insert(list.end(), values.begin(), values.end());
    };
    return app.add_option_function<std::vector<std::string>>(name, append, description)
        ->allow_extra_args(false)
        ->type_name(type);
  }

  static void AddText(CLI::App& app, const char* name, std::string& text, const char* type,
                      const char* description) {
    app.add_option(name, text, description)->type_name(type);
  }

  void AddDevice(CLI::App& app,
                 const char* description = "An index, or part of a name (default: the best)") {
    AddText(app, "-d,--device", arguments_.device, "DEVICE", description);
  }

  void AddDatabase(CLI::App& app) {
    AddText(app, "--database", arguments_.database, "FILE", "In place of the user's database");
  }

  void AddTypes(CLI::App& app) {
    AddList(app, "-t,--type,--types", arguments_.types, "TYPES",
            "float, double, complex-float, complex-double, half, bfloat16, int8, all of those, "
            "e4m3, e5m2, or a pair such as q4_k+float")
        ->delimiter(',');
  }

  void AddProblemKind(CLI::App& app) {
    AddDevice(app);
    AddTypes(app);
    AddList(app, "-m,--mode,--modes", arguments_.modes, "MODES",
            "fp32, split, tf32, emulated or all")
        ->delimiter(',');
    AddDatabase(app);
  }

  void AddJobs(CLI::App& app) {
    app.add_option("-j,--jobs", arguments_.jobs, "Builds at once (default: one for each core)")
        ->check(CLI::Range(1, kMostJobs));
  }

  void AddWorkload(CLI::App& app) {
    AddProblemKind(app);
    AddList(app, "-s,--shapes", arguments_.shape_files, "FILE",
            "A list of shapes, a record of CLGEMM_RECORD, or builtin; may be repeated");
    AddJobs(app);
  }

  void AddWorkerOptions(CLI::App& app) {
    AddText(app, "--timeout", arguments_.timeout, "TIME", "After which a candidate has hung");
    app.add_flag("-v,--verbose", arguments_.verbose, "Show what drivers print");
  }

  void DefineTuning(CLI::App& app) {
    AddWorkload(app);
    AddText(app, "-b,--budget", arguments_.budget, "TIME",
            "Such as 90s or 5m (default, for each type: 60s, on a CPU 120s)");
    AddText(app, "--report", arguments_.report, "FILE", "Write an HTML page with charts");
    AddText(app, "--journal", arguments_.journal, "FILE", "Keep every timing here, as JSON lines");
    app.add_option("--seed", arguments_.seed, "Of the order in which shapes take turns");
    AddWorkerOptions(app);
    app.add_flag("-q,--quiet", arguments_.quiet, "Show no progress and no closing table");

    app.option_defaults()->group("Flags of clBLAS's tuner");
    app.add_flag("--gemm")->description("Accepted; GEMM is all there is");
    for (const auto& [flag, type] : {std::pair{"--float", "float"},
                                     {"--double", "double"},
                                     {"--complex", "complex-float"},
                                     {"--double-complex", "complex-double"}}) {
      const auto choose = [this, name = type] { arguments_.types.emplace_back(name); };
      app.add_flag_callback(flag, choose, std::string("The same as --type ") + type);
    }
    app.add_flag("--fast", arguments_.fast, "A quarter of the default budget");
    app.add_flag("--rebuild", arguments_.rebuild, "Do not resume a run that was cut short");
    app.add_flag("--store-kernels", arguments_.store_kernels,
                 "Then fill the cache for the winners");
    app.option_defaults()->group("Options");
  }

  void DefineInspection() {
    constexpr const char* kProblem = "A row of a shape list, such as: 512 64 256 NT half";
    CLI::App& explain = Add(
        app_, "explain", "Show the entry, its file and the ladder for a problem", ExplainProblem);
    CLI::App& emit = Add(app_, "emit", "Print the source that a problem runs", EmitSources);
    emit.add_option("--variant", arguments_.variant,
                    "Such as \"tiled tile_m=128\" (default: Gemm's)");
    for (CLI::App* app : {&explain, &emit}) {
      app->add_option("problem", arguments_.problem, kProblem)->required();
      AddProblemKind(*app);
    }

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
    AddList(report, "-s,--shapes", arguments_.shape_files, "FILE",
            "In place of the built-in shapes");
    AddText(report, "-b,--budget", arguments_.budget, "TIME", "Of the tuning");
  }

  void DefineDatabase(CLI::App& database) {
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

  CLI::App app_{"Tunes clgemm's GEMM for an OpenCL device.", "clblas-tune"};
  Arguments arguments_;
  Command command_ = Tune;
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
