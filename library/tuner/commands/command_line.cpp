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
constexpr const char* kFooter = R"(Examples:
  clblas-tune                                  tune float on the best device
  clblas-tune --type half,double --budget 5m
  CLGEMM_RECORD=calls.txt ./my-program && clblas-tune --shapes calls.txt
  clblas-tune explain 512 64 256 NT half

Exit codes: 0 success, 1 failure, 2 bad usage or input, 3 no device, 130 interrupted)";

using Command = int (*)(const Arguments&);

// An option that may be repeated. What was given before a command's name still counts.
CLI::Option* AddList(CLI::App& app, const char* name, std::vector<std::string>& list,
                     const char* description) {
  const auto append = [&list](const std::vector<std::string>& values) {
    list.insert(list.end(), values.begin(), values.end());
  };
  return app.add_option_function<std::vector<std::string>>(name, append, description)
      ->allow_extra_args(false);
}

void AddDuration(CLI::App& app, const std::string& name, double& seconds, const char* description) {
  const auto parse = [&seconds, long_name = name.substr(name.find("--"))](const std::string& text) {
    seconds = ParseDuration(long_name, text);
  };
  app.add_option_function<std::string>(name, parse, description)->type_name("TIME");
}

// Gives a command --json and the options whose long names are among the words of `wanted`.
void AddOptions(CLI::App& app, Arguments& arguments, const std::string& wanted) {
  const auto wants = [words = " " + wanted + " "](const std::string& name) {
    return words.find(" " + name + " ") != std::string::npos;
  };
  if (wants("row")) {
    app.add_option("problem", arguments.problem,
                   "A row of a shape list, such as: 512 64 256 NT half")
        ->required();
  }
  if (wants("files")) app.add_option("files", arguments.files, "Default: the user's database");
  if (wants("device"))
    app.add_option("-d,--device", arguments.device,
                   "An index, or part of a name (default: the best)");
  if (wants("type")) {
    AddList(app, "-t,--type,--types", arguments.types,
            "float, double, complex-float, complex-double, half, bfloat16, int8, all of those, "
            "e4m3, e5m2, or a pair such as q4_k+float")
        ->delimiter(',');
  }
  if (wants("mode")) {
    AddList(app, "-m,--mode,--modes", arguments.modes, "fp32, split, tf32, emulated or all")
        ->delimiter(',');
  }
  if (wants("shapes")) {
    AddList(app, "-s,--shapes", arguments.shape_files,
            "A list of shapes, a record of CLGEMM_RECORD, or builtin; may be repeated")
        ->type_name("FILE");
  }
  if (wants("budget"))
    AddDuration(app, "-b,--budget", arguments.budget,
                "Such as 90s or 5m (default, for each type: 60s, on a CPU 120s)");
  if (wants("database"))
    app.add_option("--database", arguments.database, "A file in place of the user's database");
  if (wants("shipped"))
    app.add_flag("--shipped", arguments.shipped, "The databases built into the library");
  if (wants("variant"))
    app.add_option("--variant", arguments.variant,
                   "Such as \"tiled tile_m=128\" (default: Gemm's)");
  if (wants("report"))
    app.add_option("--report", arguments.report, "An HTML file to write, with charts");
  if (wants("journal"))
    app.add_option("--journal", arguments.journal, "A file that keeps every timing, as JSON lines");
  if (wants("seed"))
    app.add_option("--seed", arguments.seed, "Of the order in which shapes take turns");
  if (wants("jobs")) {
    app.add_option("-j,--jobs", arguments.jobs, "Builds at once (default: one for each core)")
        ->check(CLI::Range(1, kMostJobs));
  }
  if (wants("timeout"))
    AddDuration(app, "--timeout", arguments.timeout, "After which a candidate has hung");
  if (wants("verbose")) app.add_flag("-v,--verbose", arguments.verbose, "Show what drivers print");
  if (wants("quiet"))
    app.add_flag("-q,--quiet", arguments.quiet, "Show no progress and no closing table");
  app.add_flag("--json", arguments.json, "Print the result as JSON");
}

void AddClblasFlags(CLI::App& app, Arguments& arguments) {
  app.option_defaults()->group("Flags of clBLAS's tuner");
  app.add_flag("--gemm")->description("Accepted; GEMM is all there is");
  for (const auto& [flag, type] : {std::pair{"--float", "float"},
                                   {"--double", "double"},
                                   {"--complex", "complex-float"},
                                   {"--double-complex", "complex-double"}}) {
    const auto choose = [&arguments, name = type] { arguments.types.emplace_back(name); };
    app.add_flag_callback(flag, choose, std::string("The same as --type ") + type);
  }
  app.add_flag("--fast", arguments.fast, "A quarter of the default budget");
  app.add_flag("--rebuild", arguments.rebuild, "Do not resume a run that was cut short");
  app.add_flag("--store-kernels", arguments.store_kernels, "Then fill the cache for the winners");
  app.option_defaults()->group("Options");
}

// Parsing then fills in `arguments`, and sets `chosen` if a command is named.
void AddCommands(CLI::App& app, Arguments& arguments, Command& chosen) {
  const auto add = [&](CLI::App* parent, const char* name, const char* description, Command command,
                       const std::string& options = "") {
    CLI::App* added = parent->add_subcommand(name, description);
    added->preparse_callback([&chosen, command](std::size_t /*words_left*/) { chosen = command; });
    AddOptions(*added, arguments, options);
    return added;
  };
  const std::string problem = "device type mode database";
  const std::string workload = problem + " shapes jobs";
  const std::string tuning = workload + " budget report journal seed timeout verbose quiet";
  AddOptions(app, arguments, tuning);
  AddClblasFlags(app, arguments);
  AddClblasFlags(*add(&app, "tune", "Tune; the same as giving no command", Tune, tuning),
                 arguments);
  add(&app, "devices", "List the OpenCL devices", ShowDevices);

  add(&app, "explain", "Show the entry, its file and the ladder for a problem", ExplainProblem,
      problem + " row");
  add(&app, "emit", "Print the source that a problem runs", EmitSources, problem + " row variant");
  CLI::App* doctor = add(&app, "doctor", "Build and check each family and type on each device",
                         Doctor, "device type jobs timeout verbose");
  doctor->get_option("--device")->description("An index, or part of a name (default: all)");
  add(&app, "report", "Check, tune and benchmark a device, into one file to send us", ReportDevice,
      "device type shapes budget")
      ->add_option("file", arguments.report, "Such as my-gpu.json")
      ->required();

  CLI::App* database = add(&app, "database", "Show, validate or merge databases", ShowDatabase);
  CLI::App* show =
      add(database, "show", "List the entries", ShowDatabase, "files device type database shipped");
  show->get_option("--device")->description("Part of a name (default: all)");
  add(database, "validate", "Say what Gemm would skip, and why", ValidateDatabases,
      "files database shipped");
  add(database, "merge", "Add files' entries; the faster of two stays", MergeDatabases, "database")
      ->add_option("files", arguments.files, "Databases to take entries from")
      ->required();

  CLI::App* cache = add(&app, "cache", "Show, fill or clear the cache of built kernels", ShowCache);
  add(cache, "show", "List its files", ShowCache);
  add(cache, "fill", "Build and prove what Gemm runs for a workload", FillCache, workload);
  add(cache, "clear", "Remove its files", ClearCache);
  const auto serve = [](const Arguments& given) { return ServeRequests(given.device); };
  add(&app, "worker", "", serve, "device")->group("");
}

int Fail(std::string_view message, int code) {
  PrintError("clblas-tune: " + std::string(message));
  return code;
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv) {
  CLI::App app("Tunes clgemm's GEMM for an OpenCL device.", "clblas-tune");
  Arguments arguments;
  Command command = Tune;
  try {
    app.require_subcommand(0, 1);  // Commands inherit the limit.
    AddCommands(app, arguments, command);
    app.set_version_flag("--version", std::string("clblas-tune ") + Version());
    app.footer(kFooter);
    const std::vector<std::string> words = platform::Arguments(argc, argv);
    // CLI11 wants them in reverse, and without the program's name.
    app.parse(std::vector(words.rbegin(), words.rend() - 1));
    // Selection, in this process and in its workers, then reads the file that was named.
    if (!arguments.database.empty()) platform::SetEnv("CLGEMM_DATABASE", arguments.database);
    return command(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadUsage;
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
