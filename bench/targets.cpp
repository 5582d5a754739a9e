#include "bench/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <map>
#include <tuple>

#include "bench/routines/sets.hpp"

namespace clgemm::bench {
namespace {

enum class Statistic {
  kMean,  ///< Geometric, of the ratios of time.
  kWorstShape,
  kWorstTransposes,  ///< The lowest mean of any pair of transposes.
  kWorstError,       ///< The lowest ratio of the peer's error to clgemm's.
  kRate,             ///< clgemm's own, in TFLOP/s.
};

/// As a peer: clgemm's own time for the same shape in float.
constexpr std::string_view kOwnFloat = "clgemm's float";
/// And in the same type, but in the default mode.
constexpr std::string_view kOwnNative = "clgemm's default mode";

struct Target {
  std::string_view set;
  /// A section, that and a pair of transposes, or the start of a shape's text; empty for the whole
  /// set.
  std::string_view part;
  std::vector<std::string_view> types;
  std::string_view peer;
  Statistic statistic;
  double goal;
  bool stretch = false;
  bool queued = false;  ///< Judged by the times of queued calls.
};

/// Those against cuBLAS are set for an H100, and those against OpenBLAS for PoCL.
std::vector<Target> Targets(const autogemm::DeviceTraits& device) {
  using enum Statistic;
  if (HidesItsMaker(device)) {
    // The first is for the defaults, and the second for a minute's tuning.
    return {{"gpu", "", {"float"}, kClblast, kMean, 2.0},
            {"gpu", "", {"float"}, kCublas, kMean, 1.0}};
  }
  std::vector<Target> targets = {
      {"gpu", "large", {"float"}, kCublas, kWorstShape, 0.90},
      {"gpu", "4096x4096x4096", {"complex-float"}, kCublas, kMean, 0.90},
      {"gpu", "large", {"half", "bfloat16"}, kCublas, kMean, 0.95},
      {"gpu", "large", {"half", "bfloat16"}, kCublas, kWorstTransposes, 0.90},
      {"gpu", "4095x4097x4099", {"half"}, kCublas, kMean, 2.0},
      {"gpu", "large", {"double", "complex-double"}, kCublas, kMean, 0.90},
      {"gpu", "large", {"float tf32"}, kCublas, kMean, 0.85},
      {"gpu", "large TN", {"int8"}, kCublas, kMean, 0.85},  // cuBLAS is slow for the others.
      {"gpu", "large", {"float split"}, kCublas, kMean, 1.7},
      {kAccuracySet, "", {"float split"}, kCublas, kWorstError, 1.0},
      {"gpu", "", {"float", "half"}, kCublas, kMean, 1.0},
      {"gpu", "", {"double"}, kCublas, kMean, 0.95},
      {"gpu", "", {"float", "half", "double"}, kCublas, kWorstShape, 0.70},
      {"gpu", "", {"float"}, kClblast, kMean, 2.5},
      {"gpu", "", {"float"}, kClblast, kWorstShape, 1.0},
      {"batched", "", {"float", "half", "double"}, kCublas, kMean, 0.90},
      {"fused", "", {"float", "half", "double", "e4m3"}, kCublasLt, kMean, 1.0},
      {"experts", "counted on the device", {"half", "bfloat16"}, kCublas, kMean, 1.1},
      {"experts", "listed by the host", {"half", "bfloat16"}, kCublas, kMean, 1.1},
      {kRoutinesSet, "", {"float", "double"}, kCublas, kMean, 1.15},
      {kRoutinesSet, "", {"float", "double"}, kCublas, kWorstShape, 0.90},
      {kRoutinesSet, "", {"float", "double"}, kOpenBlas, kMean, 0.90},
      {kHostSet, "", {"double"}, kCublasXt, kMean, 1.0},
      {kHostSet, "GEMM 8192", {"double"}, kClgemm, kRate, 12},
      {kLaunchSet, "", {"float"}, kEmptyKernel, kMean, 1 / 1.3},
      {kFirstCallSet, "empty caches", {"float"}, kClblast, kMean, 4.0},
      {"cpu", "large", {"float", "double"}, kOpenBlas, kMean, 0.90},
      {"cpu", "large", {"complex-float", "complex-double"}, kOpenBlas, kMean, 0.80},
      {"cpu", "", {"float", "double"}, kOpenBlas, kMean, 0.90},
      {"gpu", "", {"float", "half", "double"}, kCublas, kMean, 1.10, true},
      {"gpu", "", {"float", "half", "double"}, kCublas, kWorstShape, 0.90, true},
      {"cpu", "", {"float", "double"}, kOpenBlas, kMean, 1.0, true},
      {"cpu", "", {"float", "double"}, kOpenBlas, kWorstShape, 0.90, true},
  };
  if (device.has_cpu_dot_product) {
    targets.push_back({"cpu", "large", {"int8"}, kOwnFloat, kWorstShape, 2.0});
  }
  for (const std::string_view set :
       std::initializer_list<std::string_view>{"untuned", "accumulate", kRandomLargeSet}) {
    for (const bool queued : {false, true}) {
      targets.push_back({set, "", {"float", "half", "double"}, kCublas, kMean, 1.0, false, queued});
      targets.push_back(
          {set, "", {"float", "half", "double"}, kCublas, kWorstShape, 0.90, false, queued});
    }
  }
  targets.push_back(
      {"gpu", "", {"float", "half", "double"}, kCublas, kWorstShape, 0.90, true, true});
  for (const auto& [type, gain] : {std::pair{"float emulated", 3.6},
                                   {"complex-float emulated", 3.0},
                                   {"double emulated", 1.35},
                                   {"complex-double emulated", 1.8}}) {
    targets.insert(targets.end(),
                   {{kEmulatedSet, "large", {type}, kCublas, kMean, gain},
                    {kEmulatedSet, "medium", {type}, kCublas, kMean, 1.0},
                    {kEmulatedSet, "large", {type}, kCublas, kWorstError, 1.0},
                    {kAccuracySet, "", {type}, kCublas, kWorstError, 1.0},
                    {kAccuracySet, "4096x4096x4096 NN wide", {type}, kOwnNative, kMean, 1 / 1.2},
                    {"gpu", "", {type}, kOwnNative, kWorstShape, 1 / 1.03}});
  }
  const std::vector<std::string_view> four_bits = {"q4_0+bfloat16", "q4_k+bfloat16"};
  const std::vector<std::string_view> more_bits = {"q6_k+bfloat16", "q8_0+bfloat16"};
  for (const auto& [part, types, goal] : {std::tuple{"1 to 4 columns", four_bits, 2.0},
                                          {"5 to 32 columns", four_bits, 1.0},
                                          {"1 to 4 columns", more_bits, 1.4},
                                          {"many columns", four_bits, 0.75},
                                          {"many columns", more_bits, 0.75}}) {
    targets.push_back({kQuantisedSet, part, types, kCublas, kWorstShape, goal, false, true});
  }
  targets.push_back(
      {kQuantisedSet, "14336x1x", {"q4_0+float", "q4_k+float"}, kOpenBlas, kMean, 3.0});
  targets.push_back({"fp8", "large", {"e4m3"}, kCublasLt, kMean, 0.95});
  // Shapes that nobody tuned for come within 10% of the goals for the tuned sets.
  for (const std::string_view part : {"odd", "multiples of 8"}) {
    targets.push_back({"random", part, {"float", "half"}, kCublas, kMean, 0.9 * 1.0});
    targets.push_back({"random", part, {"double"}, kCublas, kMean, 0.9 * 0.95});
    targets.push_back({"random", part, {"float", "double"}, kOpenBlas, kMean, 0.9 * 0.90});
  }
  return targets;
}

bool Covers(const Target& target, std::string_view type, const Workload& workload) {
  return workload.set == target.set && workload.TypeText() == type &&
         (workload.section == target.part ||
          workload.section + ' ' + workload.TransposeText() == target.part ||
          workload.ShapeText().starts_with(target.part));
}

/// The target's statistic is the lowest mean of any group.
std::string GroupOf(Statistic statistic, const Workload& workload) {
  if (statistic == Statistic::kMean) return "";
  return statistic == Statistic::kWorstTransposes ? workload.TransposeText() : workload.Name();
}

/// Null unless it was timed.
const Measurement* PeerOf(const Target& target, const Result& result, const Report& report) {
  if (target.peer != kOwnFloat && target.peer != kOwnNative) return result.Find(target.peer);
  const std::string type = target.peer == kOwnFloat
                               ? "float"
                               : NameOf(testbed::InputTypesOf(result.workload.product.call));
  for (const Result& other : report.results) {
    if (Covers(target, type, other.workload) &&
        other.workload.ShapeText() == result.workload.ShapeText()) {
      return other.Find(kClgemm);
    }
  }
  return nullptr;
}

double Score(const Target& target, const Result& result, const Measurement& peer) {
  const Measurement* const ours = result.Find(kClgemm);
  if (ours == nullptr) return 0;
  if (target.statistic == Statistic::kRate) return *result.Tflops(*ours);
  if (target.queued) return peer.QueuedSeconds() / ours->QueuedSeconds();
  if (target.statistic != Statistic::kWorstError) return peer.timing.seconds / ours->timing.seconds;
  return peer.error / ours->error;
}

std::string Describe(const Target& target, std::string_view type) {
  if (target.statistic == Statistic::kRate) {
    return fmt::format("{}, {}, {}: TFLOP/s", target.set, target.part, type);
  }
  constexpr const char* kStatistics[] = {"mean", "worst shape", "worst transposes", "error"};
  return fmt::format("{}{}{}, {}: {}{} against {}", target.set, target.part.empty() ? "" : ", ",
                     target.part, type, kStatistics[static_cast<int>(target.statistic)],
                     target.queued ? ", queued," : "", target.peer);
}

std::optional<Outcome> Judge(const Target& target, std::string_view type, const Report& report) {
  std::map<std::string, std::vector<double>> groups;
  std::size_t shapes = 0;
  for (const Result& result : report.results) {
    if (!Covers(target, type, result.workload)) continue;
    const Measurement* const peer = PeerOf(target, result, report);
    if (peer == nullptr) continue;
    groups[GroupOf(target.statistic, result.workload)].push_back(Score(target, result, *peer));
    ++shapes;
  }
  if (groups.empty()) return std::nullopt;
  std::vector<double> means;
  for (const auto& [name, scores] : groups) means.push_back(*GeometricMean(scores));
  return Outcome{std::string(target.set), std::string(type), Describe(target, type),
                 std::ranges::min(means), target.goal,       shapes,
                 target.stretch};
}

/// Each of a program's targets rests on one result, so a part of the set can be judged too.
void JudgeProgram(const Result& result, bool on_gpu, std::vector<Outcome>& outcomes) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const Workload& workload = result.workload;
  const Measurement* const ours = result.Find(kClgemm);
  const auto add = [&](std::string_view what, double value, double goal, bool at_most) {
    outcomes.push_back({workload.set, workload.TypeText(),
                        fmt::format("{}, {}: {}", workload.ShapeText(), workload.TypeText(), what),
                        value, goal, workload.calls->size(), false, at_most});
  };
  const auto against = [&](std::string_view peer, double goal) {
    if (result.Find(peer) == nullptr) return;
    add(fmt::format("against {}", peer), result.Ratio(peer).value_or(0), goal, false);
  };
  if (workload.set == kNewShapesSet) {
    add("microseconds", ours != nullptr ? ours->timing.seconds * 1e6 : kNever, 50, true);
  }
  if (workload.set != kProgramsSet) return;
  if (workload.section != kEmptyCaches) return against(kCublas, 1);
  against(kClblast, on_gpu ? 1 : 3);
  if (workload.product.call.input == DataType::kHalf) against(kCublas, 1.0 / 3);
  if (!on_gpu) return;
  add("stalls", ours != nullptr ? static_cast<double>(ours->stalls->count) : kNever, 2, true);
  if (ours != nullptr && ours->settling) {
    add("at last over steady state", ours->settling->over_steady, kSettledRatio, true);
  }
}

}  // namespace

std::vector<Outcome> JudgeTargets(const Report& report) {
  std::vector<Outcome> outcomes;
  for (const Result& result : report.results) {
    JudgeProgram(result, report.device.kind == autogemm::DeviceKind::kGpu, outcomes);
  }
  if (!report.whole_sets) return outcomes;
  for (const Target& target : Targets(report.device)) {
    for (const std::string_view type : target.types) {
      if (auto outcome = Judge(target, type, report)) outcomes.push_back(std::move(*outcome));
    }
  }
  std::ranges::stable_sort(outcomes, {}, &Outcome::stretch);
  return outcomes;
}

}  // namespace clgemm::bench
