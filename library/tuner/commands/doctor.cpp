// The commands that examine the machine: devices and doctor.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "autogemm/families/registry.hpp"
#include "clgemm/clgemm.hpp"
#include "library/cache/disk_cache.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/summary.hpp"
#include "library/tuner/workers/pool.hpp"

namespace clgemm::tuner {
namespace {

constexpr double kDefaultTimeout = 60;
// Aligned, as most programs' sizes are, yet multiples of no large tile. The second is for families
// that take only thin problems.
constexpr std::array<std::pair<Transpose, autogemm::Shape>, 2> kCheckedProblems = {
    {{Transpose::kNo, {208, 144, 272}}, {Transpose::kYes, {208, 2, 272}}}};

Json DeviceTable(const std::vector<opencl::Device>& devices) {
  constexpr std::array<const char*, 3> kKinds = {"GPU", "CPU", "other"};
  Json table = Json::array();
  for (const opencl::Device& device : devices) {
    const autogemm::DeviceTraits& traits = device.traits;
    const int version = traits.opencl_c_version;
    table += {{"index", device.index},
              {"name", traits.name},
              {"kind", kKinds.at(static_cast<std::size_t>(traits.kind))},
              {"architecture", traits.architecture.empty() ? Json() : Json(traits.architecture)},
              {"units", traits.compute_units},
              {"memory_gib", static_cast<double>(traits.global_memory_bytes) / 0x1p30},
              {"fp64", traits.has_fp64},
              {"opencl_c", fmt::format("{}.{}", version / 100, version / 10 % 10)},
              {"platform", traits.platform},
              {"driver", traits.driver_version},
              {"best", &device == &opencl::BestDevice(devices)}};
  }
  return table;
}

// What the ladder would take from this family; empty if it has nothing for the device and type.
std::optional<Request> TypicalCheck(const Space& space, const autogemm::Family& family,
                                    autogemm::InputTypes type, MathMode mode) {
  for (const auto& [transpose_a, shape] : kCheckedProblems) {
    const database::EntryKey key =
        WithWholeBlocks({type, mode, transpose_a, Transpose::kNo, shape});
    const autogemm::Problem problem = space.ProblemOf(key);
    std::vector<autogemm::Config> configs =
        family.Seeds(space.Device(), AsSeenBy(family, space.Device(), problem));
    if (auto cautious = family.Conservative(space.Device(), problem)) configs.push_back(*cautious);
    if (family.GetTier() == autogemm::Tier::kReference) configs.emplace_back();
    for (autogemm::Config& config : configs) {
      const autogemm::Variant variant{&family, std::move(config)};
      if (space.WorkOf(problem, variant)) return Request{Task::kVerify, key, variant};
    }
  }
  return std::nullopt;
}

// Each counts as abandoned until it has run.
std::vector<Result> ListChecks(const Space& space, const std::vector<autogemm::InputTypes>& types) {
  std::vector<Result> checks;
  for (const autogemm::Family* family : autogemm::Families()) {
    for (const auto& [type, mode] :
         Precisions({.types = types,
         .modes = {autogemm::kMathModes.begin(), autogemm::kMathModes.end()}})) {
      const std::optional<Request> check = TypicalCheck(space, *family, type, mode);
      // Most families do the same in every mode.
      const auto repeats = [&](const Request& earlier) {
        return earlier.variant == check->variant &&
               space.SharesKernels(space.ProblemOf(earlier.key), space.ProblemOf(check->key),
                                   check->variant);
      };
      if (check && std::ranges::none_of(checks, repeats, &Result::request))
        checks.push_back({*check, {.status = Status::kAbandoned}});
    }
  }
  return checks;
}

std::vector<Result> RunChecks(const opencl::Device& device, const Arguments& arguments,
                              const std::vector<autogemm::InputTypes>& types) {
  const double timeout = arguments.timeout > 0 ? arguments.timeout : kDefaultTimeout;
  std::vector<Result> results = ListChecks(Space(device.traits), types);
  try {
    Pool pool(device, {arguments.jobs, timeout, false, arguments.verbose});
    for (const Result& result : results) pool.Submit(result.request);
    for (std::size_t ended = 0; ended < results.size();) {
      for (const Result& done : pool.Collect(pool.Now() + 1)) {
        ++ended;
        *std::ranges::find(results, done.request, &Result::request) = done;
      }
    }
  } catch (const std::runtime_error& error) {
    for (Result& result : results) {
      if (result.outcome.status == Status::kAbandoned) result.outcome.detail = error.what();
    }
  }
  return results;
}

// Families down and types across, then each failure in full.
std::string ResultsText(const std::vector<Result>& results) {
  Json table;
  std::string failures;
  for (const auto& [request, outcome] : results) {
    const database::EntryKey& key = request.key;
    const bool names_type = key.mode == MathMode::kFp32 || key.mode == MathMode::kEmulated;
    const std::string_view family = request.variant.family->Name();
    if (table.empty() || table.back()["family"] != family) table += Json{{"family", family}};
    table.back()[names_type ? NameOf(key.type) : std::string(autogemm::NameOf(key.mode))] =
        NameOf(outcome.status);
    if (outcome.status == Status::kOk) continue;
    failures += fmt::format("\n{}, on {}\n{}: {}\n", ToString(request.variant),
                            ToString(request.key), NameOf(outcome.status), outcome.detail);
  }
  return TableText(table) + failures;
}

}  // namespace

int ShowDevices(const Arguments& arguments) {
  const std::vector<opencl::Device> devices = opencl::ListDevices();
  if (arguments.json) Print(Dump({{"devices", DeviceTable(devices)}}));
  if (!arguments.json && !devices.empty()) Print(TableText(DeviceTable(devices)));
  if (!devices.empty()) return kSuccess;
  for (const std::string& line : DriverAdvice(devices)) PrintError(line);
  return kNoDevice;
}

int Doctor(const Arguments& arguments) {
  std::vector<autogemm::InputTypes> types = TypesOf(arguments);
  if (types.empty()) types.assign(autogemm::kInputTypes.begin(), autogemm::kInputTypes.end());
  const std::vector<opencl::Device> devices = opencl::ListDevices();
  const std::vector<opencl::Device> chosen =
      arguments.device.empty() || devices.empty()
          ? devices
          : std::vector{opencl::ChooseDevice(arguments.device)};
  const cache::DiskCache cache = cache::DiskCache::FromEnvironment();
  const std::string database = database::UserDatabasePath().value_or("none");
  std::vector<std::string> advice = DriverAdvice(devices);
  if (!cache.Notice().empty()) advice.push_back(cache.Notice());
  const auto say = [&](const std::string& text) {
    if (!arguments.json) Print(text);
  };
  say(fmt::format("clgemm {}\nCache:    {}\nDatabase: {}", Version(), cache.Folder(), database));
  if (!devices.empty()) say("\n" + TableText(DeviceTable(devices)));

  Json checks = Json::array();
  bool healthy = true;
  for (const opencl::Device& device : chosen) {
    for (const std::string& problem : database::LoadTunings(device.traits).problems) {
      if (std::ranges::count(advice, problem) == 0) advice.push_back(problem);
    }
    say(fmt::format("\nDevice {}: {}", device.index, ToText(device.traits.name)));
    const std::vector<Result> results = RunChecks(device, arguments, types);
    say(results.empty() ? "It has none of these types." : ResultsText(results));
    for (const Result& result : results) {
      healthy = healthy && result.outcome.status == Status::kOk;
      checks += {{"device", device.index}, {"family", result.request.variant.family->Name()}};
      checks.back().update(Json(result));
    }
  }
  if (!healthy) {
    advice.emplace_back(
        "Gemm steps down from a kernel that is refused or wrong, at a cost in speed. "
        "Try a newer driver, and put this output in a bug report.");
  }
  for (const std::string& line : advice) say("\n" + line);
  if (arguments.json) {
    Print(Dump({{"version", Version()},
                {"cache", cache.Folder()},
                {"database", database},
                {"devices", DeviceTable(devices)},
                {"checks", checks},
                {"advice", advice}}));
  }
  if (devices.empty()) return kNoDevice;
  return healthy ? kSuccess : kFailure;
}

}  // namespace clgemm::tuner
