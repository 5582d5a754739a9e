#include "bench/programs/fresh_process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <chrono>

#include "bench/json.hpp"
#include "bench/programs/player.hpp"
#include "bench/session.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::bench {
namespace {

Engines MakeEngine(const OpenClSite& site, std::string name) {
  Engines engines;
  if (name == kClgemm) {
    engines.push_back(MakeClgemm(site, name, ""));
    return engines;
  }
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  if (const auto absence = AddPeer(name, site, engines)) throw std::runtime_error(*absence);
  if (engines.empty()) throw std::runtime_error("there is no engine " + name);
  return engines;
}

Measurement MeasureFirstPass(const Player& player, const RunSettings& settings) {
  const Pass first = player.PlayAndCheck();
  Measurement measurement{
      .timing = Summarise({first.seconds}), .error = first.error, .stalls = first.FindStalls()};
  if (settings.child.steady_seconds > 0 && settings.keep_running_seconds > 0) {
    measurement.settling = RunUntilSettled([&] { player.Play(); }, settings.child.steady_seconds,
                                           first.start, settings.keep_running_seconds);
    player.PlayAndCheck();  // Other kernels have taken the place of the first ones.
  }
  return measurement;
}

/// A full queue would hold up the host, so each call finds the device idle.
Measurement MeasureHostTime(const Player& player) {
  const Pass pass = player.PlayAndCheck(Player::Wait::kAfterEachCall);
  return {.timing = Summarise({pass.host_seconds.end() - kTimedNewShapes, pass.host_seconds.end()}),
          .error = pass.error,
          .stalls = pass.FindStalls()};
}

}  // namespace

FreshProcesses::FreshProcesses(const RunSettings& settings)
    : settings_(settings),
      folder_(platform::JoinPath(platform::TemporaryFolder(),
                                 fmt::format("clblas-bench-{}", platform::ProcessId()))) {}

FreshProcesses::~FreshProcesses() { platform::Remove(folder_); }

Result FreshProcesses::Measure(const Workload& workload, std::size_t index,
                               const std::vector<std::string>& engines,
                               std::optional<double> steady_seconds) {
  const auto run_all = [&](std::optional<double> steady) {
    Result result{workload};
    for (const std::string& engine : engines) {
      result.measurements.push_back(
          RunChild(engine, index, engine == kClgemm ? steady : std::nullopt));
    }
    return result;
  };
  if (workload.section != kFilledCaches || filled_by_ != workload.calls.get()) {
    platform::Remove(folder_);
    filled_by_ = workload.calls.get();
    Result cold = run_all(steady_seconds);
    if (workload.section != kFilledCaches) return cold;
  }
  return run_all(std::nullopt);
}

Measurement FreshProcesses::RunChild(const std::string& engine, std::size_t index,
                                     std::optional<double> steady_seconds) const {
  const std::string caches = platform::JoinPath(folder_, engine);
  platform::CreateFolders(caches, platform::Access::kOwnerOnly);
  platform::ChildOptions options;
  // clgemm's cache, and those of PoCL, NVIDIA, Mesa and Intel.
  for (const char* name : {"CLGEMM_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH",
                           "MESA_SHADER_CACHE_DIR", "NEO_CACHE_DIR"}) {
    options.environment.emplace_back(name, platform::JoinPath(caches, name));
  }
  platform::ChildProcess child(
      settings_.ChildCommand({kEngineFlag, engine, kWorkloadFlag, std::to_string(index),
                              kSteadyFlag, fmt::format("{}", steady_seconds.value_or(0))}),
      options);

  const double patience =
      settings_.timeout_seconds + (steady_seconds ? settings_.keep_running_seconds : 0);
  std::string line;
  const auto status = child.ReadLine(line, Milliseconds(patience));
  Measurement measurement{.fault = status == platform::ChildProcess::ReadStatus::kTimedOut
                                       ? "its process ran past --timeout"
                                       : "its process ended without a result"};
  if (status == platform::ChildProcess::ReadStatus::kLine) {
    measurement = ParseMeasurement(line);
    child.Wait(std::chrono::seconds(30));  // Some drivers fill their caches on the way out.
  }
  measurement.engine = engine;
  return measurement;
}

void PlayForParent(const opencl::Device& device, const Workload& workload,
                   const RunSettings& settings) {
  std::FILE* const parent = platform::TakeOverStandardOutput();
  Measurement measurement;
  try {
    const Site site(device);
    const Engines engines = MakeEngine(site.Get(), settings.child.engine);
    const testbed::OperandPool pool(testbed::InputTypesOf(workload.product.call), settings.seed);
    const StagedProgram program(workload.Calls(), pool, MostBufferBytes(device.traits),
                                settings.seed);
    if (!CanPlay(*engines.front(), engines, program.calls)) {
      throw std::runtime_error("not supported");
    }
    const Player player(program, *engines.front(), engines);
    measurement = workload.set == kNewShapesSet ? MeasureHostTime(player)
                                                : MeasureFirstPass(player, settings);
  } catch (const std::exception& error) {
    measurement.fault = error.what();
  }
  fmt::print(parent, "{}\n", ToJsonLine(measurement));
  std::fflush(parent);
}

}  // namespace clgemm::bench
