// The commands of clblas-tune. command_line.cpp fills in their arguments. Each returns an exit
// code, and throws std::invalid_argument for what the user got wrong.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "library/opencl/devices.hpp"
#include "library/tuner/workload/workload.hpp"

namespace clgemm::tuner {

enum ExitCode : int {
  kSuccess = 0,
  kFailure = 1,  ///< Nothing was tuned, a check failed, or a file could not be written.
  kBadUsage = 2,
  kNoDevice = 3,
  kInterrupted = 130,
};

/// What is empty or 0 was not given.
struct Arguments {
  std::string device;
  std::vector<std::string> types;
  std::vector<std::string> modes;
  std::vector<std::string> shape_files;
  std::string database;
  double budget = 0;  ///< Seconds, as is the next.
  double timeout = 0;
  std::string journal;
  std::string report;
  std::string variant;
  std::vector<std::string> problem;  ///< The words of one row of a shape list.
  std::vector<std::string> files;
  int jobs = 0;
  std::uint64_t seed = 1;
  bool fast = false;
  bool rebuild = false;
  bool store_kernels = false;
  bool shipped = false;
  bool json = false;
  bool quiet = false;
  bool verbose = false;
};

// What the arguments that several commands share mean. Messages say what is wrong and allowed.

/// Seconds, from "90", "90s", "1.5m", "2 min" or "1h".
double ParseDuration(const std::string& option, const std::string& text);
/// Without repeats; "all" stands for every ordinary one.
std::vector<autogemm::InputTypes> TypesOf(const Arguments& arguments);
/// Reads the shape files. Without any, the built-in shapes are asked for.
WorkloadRequest WorkloadRequestOf(const Arguments& arguments);
/// The one call of `explain` and `emit`.
testbed::Product ProductOf(const Arguments& arguments);
/// The file that --database names, else the one that Gemm reads.
std::string DatabasePath(const Arguments& arguments);

/// Runs the command that main's arguments name, and reports any failure. Never throws.
int RunCommandLine(int argc, const char* const* argv);

int Tune(const Arguments& arguments);

int ShowDevices(const Arguments& arguments);
int ExplainProblem(const Arguments& arguments);
int EmitSources(const Arguments& arguments);
int Doctor(const Arguments& arguments);
int ReportDevice(const Arguments& arguments);

int ShowDatabase(const Arguments& arguments);
int ValidateDatabases(const Arguments& arguments);
int MergeDatabases(const Arguments& arguments);

int ShowCache(const Arguments& arguments);
int FillCache(const Arguments& arguments);
int ClearCache(const Arguments& arguments);

/// Builds and proves what Gemm runs for each call, on `threads` threads or, if that is 0, one for
/// each core. Returns a line for each call that no variant could serve.
std::vector<std::string> PrepareAll(const opencl::Device& device, const CallCounts& counts,
                                    int threads);

/// A paragraph for each thing that looks wrong with the OpenCL drivers; none if all is well. `root`
/// is put before the system's paths, for tests.
std::vector<std::string> DriverAdvice(const std::vector<opencl::Device>& devices,
                                      const std::string& root = "");

}  // namespace clgemm::tuner
