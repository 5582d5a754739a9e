// A finished run as an HTML page.
#include <fmt/core.h>

#include <algorithm>

#include "library/tuner/output/summary.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --before: #9aa3ad; --after: #1f77d0; --rule: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; font-size: 13px; }
th, td { border-bottom: 1px solid var(--rule); padding: 2px 8px; text-align: left; }
td:first-child { white-space: nowrap; }
td.bars { width: 50%; }
td.bars div { height: 9px; margin: 1px 0; background: currentColor; }
td.number { text-align: right; font-variant-numeric: tabular-nums; }
svg { width: 100%; font-size: 12px; fill: currentColor; }
line { stroke: var(--rule); }
polyline { fill: none; stroke: var(--after); stroke-width: 2; }
.before { color: var(--before); }
.after { color: var(--after); }
)";

constexpr std::size_t kBarsShown = 40;
constexpr double kPlotWidth = 810;
constexpr double kPlotHeight = 180;

std::string Escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    const bool special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return html;
}

std::string HtmlOf(const Json& table) {
  std::string html = "<table>\n<tr>";
  for (const auto& column : table.at(0).items()) html += "<th>" + Escaped(column.key()) + "</th>";
  for (const Json& row : table) {
    html += "</tr>\n<tr>";
    for (const Json& cell : row)
      html += (cell.is_string() ? "<td>" : "<td class='number'>") + Escaped(ToText(cell)) + "</td>";
  }
  return html + "</tr>\n</table>\n";
}

// `table` is BeforeAndAfter's.
std::string SpeedChart(const Json& table) {
  const auto figure = [](const Json& cell) { return cell.is_null() ? 0 : cell.get<double>(); };
  double most = 1e-9;
  for (const Json& row : table)
    most = std::max({most, figure(row["GFLOP/s before"]), figure(row["after"])});
  std::string html = "<table aria-label='Speed by shape' style='width: 100%'>\n";
  for (const Json& row : table) {
    const Json& before = row["GFLOP/s before"];
    html += fmt::format(
        "<tr><td>{}</td><td class='bars'><div class='before' style='width: {:.1f}%'></div>"
        "<div class='after' style='width: {:.1f}%'></div></td><td>{} &rarr; {}</td></tr>\n",
        ToText(row["problem"]), 100 * figure(before) / most, 100 * figure(row["after"]) / most,
        ToText(before), ToText(row["after"]));
  }
  return html + "</table>\n";
}

// The plot's origin is its lower left corner, so that heights are negative.
std::string CourseChart(const std::vector<Progress>& course) {
  const double duration = std::max(course.back().seconds, 1.0);
  double span = 0.04;  // Its quarters are whole percents.
  while (1 + span < std::ranges::max(course, {}, &Progress::speedup).speedup) span *= 2;
  std::string html = "<svg viewBox='-60 -195 900 220' role='img' aria-label='Speedup over time'>\n";
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    html += fmt::format(
        "<line x2='{0}' y1='{1}' y2='{1}'/><text x='-6' y='{1}' text-anchor='end'>{2:g}</text>"
        "<text x='{3}' y='18' text-anchor='middle'>{4} s</text>\n",
        kPlotWidth, -kPlotHeight * share, 1 + span * share, kPlotWidth * share,
        ToText(duration * share));
  }
  html += "<polyline points='";
  for (const Progress& progress : course) {
    html += fmt::format("{:.1f},{:.1f} ", kPlotWidth * progress.seconds / duration,
                        -kPlotHeight * std::max(progress.speedup - 1, 0.0) / span);
  }
  return html + "'/>\n</svg>\n";
}

}  // namespace

std::string HtmlReport(const Summary& summary) {
  const SearchResult& result = summary.result;
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width'>\n<title>clblas-tune: {0}</title>\n"
      "<style>{1}</style>\n<h1>{0}</h1>\n<p>Tuned by clblas-tune on {2}, driver {3}.</p>\n<ul>\n",
      Escaped(summary.device.name), kStyle, Escaped(summary.device.platform),
      Escaped(summary.device.driver_version));
  for (const auto& lines : {Conclusions(summary), summary.notes}) {
    for (const std::string& line : lines) html += "<li>" + Escaped(line) + "</li>\n";
  }
  html +=
      "</ul>\n<h2>Speed by shape</h2>\n<p>GFLOP/s of the shapes that count most, "
      "<b class='before'>before</b> and <b class='after'>after</b>.</p>\n" +
      SpeedChart(BeforeAndAfter(summary, kBarsShown, false));
  html += "<h2>The search</h2>\n<p>Speedup of the leaders, before they were timed again.</p>\n" +
          CourseChart(result.course);
  html += "<h2>Winners</h2>\n" + HtmlOf(BeforeAndAfter(summary, result.findings.size(), true));
  if (!result.failures.empty()) {
    html += "<h2>Skipped candidates</h2>\n" + HtmlOf(result.failures);
  }
  return html + "</html>\n";
}

}  // namespace clgemm::tuner
