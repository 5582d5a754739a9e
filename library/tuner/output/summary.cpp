#include "library/tuner/output/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "library/tuner/workers/messages.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::size_t kRowsShown = 24;
constexpr std::size_t kFailuresShown = 8;
constexpr std::size_t kLongestDetailShown = 300;

Cell WinnerOf(const Finding& finding, bool whole) {
  if (!finding.winner) return {};
  return whole ? ToString(*finding.winner) : std::string(finding.winner->family->Name());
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

int Summary::Winners() const {
  return static_cast<int>(std::ranges::count_if(
      result.findings, [](const Finding& finding) { return finding.winner.has_value(); }));
}

double Summary::Speedup(double Finding::*baseline) const {
  double gain = 0;
  bool compared = false;
  for (const Finding& finding : result.findings) {
    if (!finding.winner || finding.*baseline == 0) continue;
    gain += finding.target.weight * std::log(finding.*baseline / finding.seconds);
    compared = true;
  }
  return compared ? std::exp(gain) : 0;
}

double Gflops(const database::EntryKey& key, double seconds) {
  return seconds > 0 ? autogemm::FlopCount(database::ProblemOf(key)) / seconds / 1e9 : 0;
}

std::vector<std::string> KeyColumns(const std::vector<std::string>& more) {
  std::vector<std::string> columns = {"type", "mode", "transposes", "m", "n", "k", "batch"};
  columns.insert(columns.end(), more.begin(), more.end());
  return columns;
}

std::vector<Cell> KeyCells(const database::EntryKey& key, const std::vector<Cell>& more) {
  std::vector<Cell> cells = {NameOf(key.type),
                             std::string(autogemm::NameOf(key.mode)),
                             database::TransposesOf(key),
                             key.shape.m,
                             key.shape.n,
                             key.shape.k,
                             key.shape.batch};
  cells.insert(cells.end(), more.begin(), more.end());
  return cells;
}

Table BeforeAndAfter(const Summary& summary, std::size_t limit, bool whole_variants) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : summary.result.findings) findings.push_back(&finding);
  std::ranges::stable_sort(findings, std::greater<>(), [](const Finding* finding) {
    return std::pair(finding->target.listed, finding->target.weight);
  });
  findings.resize(std::min(findings.size(), limit));
  Table table{{"problem", "GFLOP/s before", "after", "speedup", "winner"}};
  for (const Finding* finding : findings) {
    const database::EntryKey& key = finding->target.key;
    table.rows.push_back(
        {ToString(key), Measured(Gflops(key, finding->current_seconds)),
         Measured(Gflops(key, finding->seconds)),
         Measured(finding->winner ? finding->current_seconds / finding->seconds : 0),
         WinnerOf(*finding, whole_variants)});
  }
  return table;
}

Table FailureTable(const std::vector<Result>& failures) {
  Table table{KeyColumns({"variant", "task", "status", "detail"})};
  for (const auto& [request, outcome] : failures) {
    table.rows.push_back(
        KeyCells(request.key, {ToString(request.variant), std::string(NameOf(request.task)),
                               std::string(NameOf(outcome.status)), outcome.detail}));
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
  if (const double speedup = summary.Speedup(&Finding::current_seconds); speedup > 0) {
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
      FailuresText(summary.result.failures) + ToText(BeforeAndAfter(summary, shown, false));
  if (findings.size() > shown) text += fmt::format("and {} more\n", findings.size() - shown);
  text += "\n";
  for (const std::string& line : Conclusions(summary)) text += line + "\n";
  return text;
}

std::string SummaryJson(const Summary& summary) {
  Table shapes{KeyColumns({"weight", "variant", "seconds", "seconds before", "seconds untuned",
                           "gflops", "candidates"})};
  for (const Finding& finding : summary.result.findings) {
    shapes.rows.push_back(KeyCells(
        finding.target.key,
        {finding.target.weight, WinnerOf(finding, true), Measured(finding.seconds),
         Measured(finding.current_seconds), Measured(finding.untuned_seconds),
         Measured(Gflops(finding.target.key, finding.seconds)), std::int64_t{finding.candidates}}));
  }
  const Progress& end = summary.result.course.back();
  return ToJson({{"device", summary.device.name},
                 {"driver", summary.device.driver_version},
                 {"database", summary.database},
                 {"budget", summary.budget},
                 {"seconds", end.seconds},
                 {"interrupted", summary.result.interrupted},
                 {"resumed", summary.resumed},
                 {"builds", std::int64_t{end.counts.builds}},
                 {"timings", std::int64_t{end.counts.timings}},
                 {"entries", std::int64_t{summary.Winners()}},
                 {"speedup", Measured(summary.Speedup(&Finding::current_seconds))},
                 {"speedup_over_untuned", Measured(summary.Speedup(&Finding::untuned_seconds))},
                 {"notes", summary.notes},
                 {"shapes", std::move(shapes)},
                 {"failures", FailureTable(summary.result.failures)}});
}

}  // namespace clgemm::tuner
