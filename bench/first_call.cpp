#include "bench/first_call.hpp"

#include <fmt/core.h>

#include <sstream>

#include "bench/session.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::bench {

FirstCallTimer::FirstCallTimer(int device_index, bool with_clblast)
    : device_index_(device_index),
      with_clblast_(with_clblast),
      folder_(platform::JoinPath(platform::TemporaryFolder(),
                                 fmt::format("clblas-bench-{}", platform::ProcessId()))) {}

FirstCallTimer::~FirstCallTimer() { platform::Remove(folder_); }

Result FirstCallTimer::Measure(const Workload& workload) const {
  if (workload.section != "filled caches") platform::Remove(folder_);
  platform::CreateFolders(folder_, platform::Access::kOwnerOnly);
  Result result{workload, 1, {RunChild(kClgemm, workload)}};
  if (with_clblast_ && IsPlainBlas(workload)) {
    result.measurements.push_back(RunChild(kClblast, workload));
  }
  return result;
}

Measurement FirstCallTimer::RunChild(std::string_view engine, const Workload& workload) const {
  platform::ChildOptions options;
  // clgemm's cache, and those of PoCL, NVIDIA, Mesa and Intel.
  for (const char* name : {"CLGEMM_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH",
                           "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR"}) {
    options.environment.emplace_back(name, platform::JoinPath(folder_, name));
  }
  const Call& call = workload.product.call;
  platform::ChildProcess child(
      {platform::ExecutablePath(), std::string(kFirstCallSet), kFirstCallFlag, std::string(engine),
       "--device", std::to_string(device_index_), "--types",
       fmt::format("{}:{}", autogemm::NameOf(call.input), autogemm::NameOf(call.output)), "--modes",
       std::string(autogemm::NameOf(workload.product.mode))},
      options);

  Measurement measurement{.engine = std::string(engine)};
  std::string line = "the process ended, or took too long";
  child.ReadLine(line, std::chrono::minutes(5));
  std::istringstream words(line);
  if (double seconds = 0; words >> seconds >> measurement.error) {
    measurement.timing = Summarise({seconds});
    std::getline(words >> std::ws, measurement.variant);
    child.Wait(std::chrono::seconds(30));  // Some drivers fill their caches on the way out.
  } else {
    measurement.fault = line;
  }
  return measurement;
}

void ReportFirstCall(const opencl::Device& device, const std::string& engine,
                     const Workload& workload) {
  std::FILE* const parent = platform::TakeOverStandardOutput();
  const Site site(device);
  Engines engines;
  if (engine == kClblast) {
    AddClblast(site.Get(), engines);
  } else {
    engines.push_back(MakeClgemm(site.Get(), engine, ""));
  }
  Session session(device.traits, std::move(engines), {workload}, 1);
  const Measurement first = session.MeasureOneCall(0).measurements.at(0);
  if (first.fault.empty()) {
    fmt::print(parent, "{} {} {}\n", first.timing.seconds, first.error, first.variant);
  } else {
    fmt::print(parent, "failed: {}\n", first.fault);
  }
  std::fflush(parent);
}

}  // namespace clgemm::bench
