#include "bench/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "bench/targets.hpp"
#include "library/tuner/output/table.hpp"

namespace clgemm::bench {
namespace {

using Row = std::vector<std::string>;
using Results = std::span<const Result>;

std::string ThreeDigits(double value) {
  return value >= 99.95 ? fmt::format("{:.0f}", value) : fmt::format("{:#.3g}", value);
}

std::string RatioText(std::optional<double> ratio) {
  return ratio ? fmt::format("{:.2f}", *ratio) : "-";
}

std::string SettlingText(const Settling& settling) {
  return fmt::format("{} after {}, at {:.2f} times its steady time",
                     settling.over_steady <= kSettledRatio ? "settled" : "had NOT settled",
                     FormatSeconds(settling.seconds), settling.over_steady);
}

/// The index of `item`, which is added if it is new.
std::size_t Enlist(std::vector<std::string>& list, const std::string& item) {
  const auto index = static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
  if (index == list.size()) list.push_back(item);
  return index;
}

/// The results of one set and type.
class Table {
 public:
  explicit Table(Results results) : results_(results) {
    for (const Result& result : results) {
      Enlist(sections_, result.workload.section);
      for (const Measurement& measurement : result.measurements) {
        shows_queued_ = shows_queued_ || measurement.queued_seconds;
        if (measurement.engine == kClgemm || measurement.timing.calls == 0) continue;
        Enlist(IsForcedVariant(measurement.engine) ? forced_ : peers_, measurement.engine);
      }
    }
    std::ranges::sort(forced_, {}, [](const auto& name) { return std::pair(name.size(), name); });
  }

  std::string Format() {
    const Workload& first = results_.front().workload;
    std::vector<Row> rows = {Header(fmt::format("{}, {}", first.set, first.TypeText()))};
    for (const Result& result : results_) rows.push_back(ShapeRow(result));
    if (results_.size() > 1 && !first.calls && peers_.size() + forced_.size() > 0) {
      for (const std::string& section : sections_) {
        if (sections_.size() > 1 && (section == "large" || first.set == "random")) {
          rows.push_back(MeanRow(section));
        }
      }
      rows.push_back(MeanRow(std::nullopt));
    }
    return tuner::Align(rows) + Footnotes();
  }

 private:
  /// Forced variants are compared with the first peer, or else with clgemm's own choice.
  std::string_view Yardstick() const { return peers_.empty() ? kClgemm : peers_.front(); }
  bool ShowsErrors() const {
    const std::string& set = results_.front().workload.set;
    return set == kAccuracySet || set == kEmulatedSet;
  }
  bool ShowsPrograms() const { return results_.front().workload.calls != nullptr; }
  const char* Detail() const {
    return ShowsErrors() ? "error" : ShowsPrograms() ? "stalls" : "TFLOP/s";
  }

  Row Header(const std::string& title) const {
    Row row = {title, std::string(kClgemm), Detail(), ShowsPrograms() ? "longest call" : "variant"};
    for (const std::string& peer : peers_) {
      row.insert(row.end(), {peer, Detail(), "ratio"});
      if (shows_queued_) row.emplace_back("queued");
    }
    row.insert(row.end(), forced_.begin(), forced_.end());
    return row;
  }

  void AddTiming(const Result& result, std::string_view engine, Row& row) const {
    const Measurement* const measurement = result.Find(engine);
    row.push_back(measurement != nullptr ? FormatSeconds(measurement->timing.seconds) : "-");
    if (measurement == nullptr || engine == kEmptyKernel) {
      row.emplace_back("-");
    } else if (ShowsPrograms()) {
      row.push_back(std::to_string(measurement->stalls->count));
    } else if (ShowsErrors()) {
      row.push_back(fmt::format("{:.2e}", measurement->error));
    } else {
      row.push_back(ThreeDigits(*result.Tflops(*measurement)));
    }
  }

  Row ShapeRow(const Result& result) {
    Row row = {result.workload.ShapeText()};
    AddTiming(result, kClgemm, row);
    const Measurement* const ours = result.Find(kClgemm);
    row.push_back(ours == nullptr   ? "FAILED"
                  : ShowsPrograms() ? FormatSeconds(ours->stalls->longest_call_seconds)
                                    : fmt::format("v{}", Enlist(variants_, ours->variant) + 1));
    for (const std::string& peer : peers_) {
      AddTiming(result, peer, row);
      row.push_back(RatioText(result.Ratio(peer)));
      if (shows_queued_) row.push_back(RatioText(result.QueuedRatio(peer)));
    }
    for (const std::string& name : forced_) {
      row.push_back(RatioText(result.Ratio(Yardstick(), name)));
    }
    return row;
  }

  /// A mean over only some of the shapes is marked, since it cannot be compared with the others.
  Row MeanRow(const std::optional<std::string>& section) const {
    const auto mean = [&](std::string_view peer, std::string_view engine, bool queued = false) {
      std::vector<double> ratios;
      bool complete = true;
      for (const Result& result : results_) {
        if (section && result.workload.section != *section) continue;
        const auto ratio = queued ? result.QueuedRatio(peer) : result.Ratio(peer, engine);
        if (ratio) ratios.push_back(*ratio);
        complete = complete && ratio;
      }
      return (complete || ratios.empty() ? "" : "~") + RatioText(GeometricMean(ratios));
    };
    Row row = {"mean, " + section.value_or("all"), "", "", ""};
    for (const std::string& peer : peers_) {
      row.insert(row.end(), {"", "", mean(peer, kClgemm)});
      if (shows_queued_) row.push_back(mean(peer, kClgemm, /*queued=*/true));
    }
    for (const std::string& name : forced_) row.push_back(mean(Yardstick(), name));
    return row;
  }

  /// The variants, how programs settled, and each engine's first fault.
  std::string Footnotes() const {
    std::string text;
    for (std::size_t i = 0; i < variants_.size(); ++i) {
      text += fmt::format("  v{} {}\n", i + 1, variants_[i]);
    }
    std::map<std::string, std::vector<std::string>> faults;
    for (const Result& result : results_) {
      for (const Measurement& measurement : result.measurements) {
        if (measurement.settling) {
          text += fmt::format("  {} {}\n", result.workload.program,
                              SettlingText(*measurement.settling));
        }
        if (measurement.fault.empty()) continue;
        faults[measurement.engine].push_back(
            fmt::format("{}: {:.300}", result.workload.ShapeText(), measurement.fault));
      }
    }
    for (const auto& [engine, list] : faults) {
      const std::string more = list.size() > 1 ? fmt::format(" {} shapes, first", list.size()) : "";
      text += fmt::format("  {} has no time for{} {}\n", engine, more, list.front());
    }
    return text;
  }

  Results results_;
  std::vector<std::string> sections_;
  std::vector<std::string> peers_;
  std::vector<std::string> forced_;
  std::vector<std::string> variants_;
  bool shows_queued_ = false;
};

std::string Heading(const Report& report) {
  std::string text = fmt::format("{} (driver {}), seed {}\n", report.device.name,
                                 report.device.driver_version, report.seed);
  for (const auto& [name, description] : report.engines) {
    text += fmt::format("  {}: {}\n", name, description);
  }
  for (const std::string& note : report.notes) text += fmt::format("  {}\n", note);
  return text +
         "Times are medians. A ratio is the peer's time over clgemm's; means are geometric.\n";
}

std::string TargetTable(const std::vector<Outcome>& outcomes) {
  std::vector<Row> rows = {{"target", "shapes", "goal", "got", ""}};
  for (const Outcome& outcome : outcomes) {
    rows.push_back({(outcome.stretch ? "stretch: " : "") + outcome.target,
                    std::to_string(outcome.shapes),
                    fmt::format("{}{:.3f}", outcome.at_most ? "<= " : "", outcome.goal),
                    fmt::format("{:.3f}", outcome.value), outcome.Met() ? "met" : "MISSED"});
  }
  return tuner::Align(rows);
}

}  // namespace

std::string FormatReport(const Report& report) {
  std::string text = Heading(report);
  for (auto first = report.results.begin(); first != report.results.end();) {
    const auto last = std::find_if(first, report.results.end(), [&](const Result& result) {
      return result.workload.set != first->workload.set ||
             result.workload.TypeText() != first->workload.TypeText();
    });
    text += "\n" + Table({first, last}).Format();
    first = last;
  }
  const std::vector<Outcome> outcomes = JudgeTargets(report);
  return outcomes.empty() ? text : text + "\n" + TargetTable(outcomes);
}

std::string FormatProgress(const Result& result) {
  std::string text = result.workload.Name();
  for (const Measurement& each : result.measurements) {
    if (each.timing.calls == 0) {
      text += fmt::format("  {} failed ({:.120})", each.engine, each.fault);
      continue;
    }
    text += fmt::format("  {} {}", each.engine, FormatSeconds(each.timing.seconds));
    if (each.stalls && each.stalls->count > 0)
      text += fmt::format(" (stalls: {})", each.stalls->count);
    if (each.settling) text += fmt::format(" ({})", SettlingText(*each.settling));
  }
  return text;
}

std::string FormatSeconds(double seconds) {
  if (seconds >= 1) return ThreeDigits(seconds) + "s";
  return seconds >= 1e-3 ? ThreeDigits(seconds * 1e3) + "ms" : ThreeDigits(seconds * 1e6) + "us";
}

}  // namespace clgemm::bench
