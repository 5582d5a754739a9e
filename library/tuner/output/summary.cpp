#include "library/tuner/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "library/platform/system.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::size_t kLineWidth = 79;
constexpr std::size_t kRowsShown = 24;
constexpr std::size_t kFailuresShown = 8;
constexpr std::size_t kLongestDetailShown = 300;

void Overwrite(std::string_view line) {
  std::fputs(fmt::format("\r{:<{}}\r", line, kLineWidth).c_str(), stderr);
  std::fflush(stderr);
}

Json WinnerOf(const Finding& finding, bool whole) {
  if (!finding.winner) return {};
  return whole ? ToString(*finding.winner) : std::string(finding.winner->family->Name());
}

// The geometric mean of the gains over a baseline, by weight. A shape without a winner gains
// nothing. 0 if no winner can be compared.
double Speedup(const SearchResult& result, double Finding::*baseline) {
  std::optional<double> gain;
  for (const Finding& finding : result.findings) {
    if (!finding.winner || finding.*baseline == 0) continue;
    gain = gain.value_or(0) + finding.target.weight * std::log(finding.*baseline / finding.seconds);
  }
  return gain ? std::exp(*gain) : 0;
}

std::string FailuresText(const std::vector<Result>& failures) {
  if (failures.empty()) return {};
  std::string text = fmt::format("Skipped {}:\n", Counted(std::ssize(failures), "candidate"));
  for (std::size_t index = 0; index < std::min(failures.size(), kFailuresShown); ++index) {
    const auto& [request, outcome] = failures[index];
    text +=
        fmt::format("  {}, on {}\n    {}: {}\n", ToString(request.variant), ToString(request.key),
                    NameOf(outcome.status), ToText(outcome.detail.substr(0, kLongestDetailShown)));
  }
  if (failures.size() > kFailuresShown) text += "  and more; --json and --report list them all\n";
  return text + "\n";
}

}  // namespace

std::string ProgressBar(const Progress& progress, double budget) {
  constexpr std::size_t kBarWidth = 20;
  const double done = std::clamp(progress.seconds / budget, 0.0, 1.0);
  const long left = std::lround(std::ceil(budget * (1 - done)));
  const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
  return fmt::format("[{:.<{}}] {}:{:02} left  {}  {} built  {} timed  {:.2f}x", filled, kBarWidth,
                     left / 60, left % 60, progress.phase, progress.counts.builds,
                     progress.counts.timings, progress.speedup)
      .substr(0, kLineWidth);
}

std::function<void(const Progress&)> ProgressDisplay(double budget) {
  constexpr double kPlainLines = 12;
  return [budget, next_line_at = 0.0](const Progress& progress) mutable {
    if (platform::IsTerminal(stderr)) {
      Overwrite(ProgressBar(progress, budget));
    } else if (progress.seconds >= next_line_at) {
      next_line_at = progress.seconds + std::max(budget / kPlainLines, 1.0);
      PrintError(ProgressBar(progress, budget));
    }
  };
}

void EraseProgress() {
  if (platform::IsTerminal(stderr)) Overwrite("");
}

std::int64_t Summary::Winners() const {
  return std::ranges::count_if(result.findings,
                               [](const Finding& finding) { return finding.winner.has_value(); });
}

double Gflops(const database::EntryKey& key, double seconds) {
  return seconds > 0 ? autogemm::FlopCount(database::ProblemOf(key)) / seconds / 1e9 : 0;
}

Json KeyJson(const database::EntryKey& key, const Json& more) {
  Json json = {{"type", NameOf(key.type)},
               {"mode", autogemm::NameOf(key.mode)},
               {"transposes", TransposesOf(key)},
               {"m", key.shape.m},
               {"n", key.shape.n},
               {"k", key.shape.k},
               {"batch", key.shape.batch}};
  json.update(more);
  return json;
}

void to_json(Json& json, const Result& result) {
  const auto& [request, outcome] = result;
  json = KeyJson(request.key, {{"variant", ToString(request.variant)},
                               {"task", NameOf(request.task)},
                               {"status", NameOf(outcome.status)},
                               {"detail", outcome.detail}});
}

Json BeforeAndAfter(const Summary& summary, std::size_t limit, bool whole_variants) {
  std::vector<Finding> findings = summary.result.findings;
  std::ranges::stable_sort(findings, std::greater<>(), [](const Finding& finding) {
    return std::pair(finding.target.listed, finding.target.weight);
  });
  findings.resize(std::min(findings.size(), limit));
  Json table = Json::array();
  for (const Finding& finding : findings) {
    const database::EntryKey& key = finding.target.key;
    const double before = finding.current_seconds;
    table.push_back({{"problem", ToString(key)},
                     {"GFLOP/s before", Measured(Gflops(key, before))},
                     {"after", Measured(Gflops(key, finding.seconds))},
                     {"speedup", Measured(finding.winner ? before / finding.seconds : 0)},
                     {"winner", WinnerOf(finding, whole_variants)}});
  }
  return table;
}

std::vector<std::string> Conclusions(const Summary& summary) {
  const SearchResult& result = summary.result;
  const Progress& end = result.course.back();
  std::vector<std::string> lines;
  for (const std::string& family : result.broken_families) {
    lines.push_back(
        fmt::format("The driver could not run the family {}, so it was left out.", family));
  }
  if (const auto missing = std::ssize(result.findings) - summary.Winners();
      missing > 0 && !result.interrupted) {
    lines.push_back(fmt::format("{} got no verified winner; {}.", Counted(missing, "shape"),
                                end.seconds > 0.8 * summary.budget
                                    ? "a larger --budget may find one"
                                    : "nothing else was left to try"));
  }
  for (const Finding& finding : result.findings) {
    if (finding.winner || !finding.current_failed) continue;
    lines.push_back(
        fmt::format("What ran {} before crashed or was wrong, so {} keeps no entry for it.",
                    ToString(finding.target.key), summary.database));
  }
  if (result.interrupted) lines.emplace_back("Interrupted. The same command carries on from here.");
  lines.push_back(fmt::format("{}, {} and {} in {:.1f} s.", Counted(end.counts.builds, "build"),
                              Counted(end.counts.timings, "timing"),
                              Counted(end.counts.verifications, "verification"), end.seconds));
  if (summary.Winners() == 0) return lines;
  lines.push_back(fmt::format("Saved {}, with {}, in {}",
                              Counted(summary.Winners(), "entry", "entries"),
                              Counted(result.kernels, "kernel"), summary.database));
  if (const double speedup = Speedup(summary.result, &Finding::current_seconds); speedup > 0) {
    lines.push_back(fmt::format("Tuning made {} {:.1f}% faster on average.",
                                Counted(std::ssize(result.findings), "shape"),
                                100 * (speedup - 1)));
  }
  return lines;
}

std::string SummaryText(const Summary& summary) {
  const std::vector<Finding>& findings = summary.result.findings;
  const auto listed = static_cast<std::size_t>(std::ranges::count_if(
      findings, [](const Finding& finding) { return finding.target.listed; }));
  const std::size_t shown = std::clamp(listed, kRowsShown, 4 * kRowsShown);
  std::string text =
      FailuresText(summary.result.failures) + TableText(BeforeAndAfter(summary, shown, false));
  if (findings.size() > shown) text += fmt::format("and {} more\n", findings.size() - shown);
  text += "\n";
  for (const std::string& line : Conclusions(summary)) text += line + "\n";
  return text;
}

std::string SummaryJson(const Summary& summary) {
  Json shapes = Json::array();
  for (const Finding& finding : summary.result.findings) {
    const database::EntryKey& key = finding.target.key;
    shapes.push_back(KeyJson(key, {{"weight", finding.target.weight},
                                   {"variant", WinnerOf(finding, true)},
                                   {"seconds", Measured(finding.seconds)},
                                   {"seconds_before", Measured(finding.current_seconds)},
                                   {"seconds_untuned", Measured(finding.untuned_seconds)},
                                   {"gflops", Measured(Gflops(key, finding.seconds))},
                                   {"candidates", finding.candidates}}));
  }
  const Progress& end = summary.result.course.back();
  return Dump(
      {{"device", summary.device.name},
       {"driver", summary.device.driver_version},
       {"database", summary.database},
       {"budget", summary.budget},
       {"seconds", end.seconds},
       {"interrupted", summary.result.interrupted},
       {"resumed", summary.resumed},
       {"builds", end.counts.builds},
       {"timings", end.counts.timings},
       {"entries", summary.Winners()},
       {"speedup", Measured(Speedup(summary.result, &Finding::current_seconds))},
       {"speedup_over_untuned", Measured(Speedup(summary.result, &Finding::untuned_seconds))},
       {"notes", summary.notes},
       {"shapes", shapes},
       {"failures", summary.result.failures}});
}

}  // namespace clgemm::tuner
