// A finished run as an HTML page.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "library/tuner/output/summary.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --before: #9aa3ad; --after: #1f77d0; --rule: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; font-size: 13px; }
th, td { border-bottom: 1px solid var(--rule); padding: 2px 8px; text-align: left; }
td:first-child { white-space: nowrap; }
td.number { text-align: right; font-variant-numeric: tabular-nums; }
svg { width: 100%; font-size: 12px; fill: currentColor; }
line { stroke: var(--rule); }
polyline { fill: none; stroke: var(--after); stroke-width: 2; }
.before { fill: var(--before); color: var(--before); }
.after { fill: var(--after); color: var(--after); }
)";

constexpr std::size_t kBarsShown = 40;
constexpr double kWidth = 900;

std::string Escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    const bool special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    html += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return html;
}

std::string HtmlOf(const Table& table) {
  std::string html = "<table>\n<tr>";
  for (const std::string& column : table.columns) html += "<th>" + Escaped(column) + "</th>";
  for (const std::vector<Json>& row : table.rows) {
    html += "</tr>\n<tr>";
    for (const Json& cell : row)
      html += (cell.is_string() ? "<td>" : "<td class='number'>") + Escaped(ToText(cell)) + "</td>";
  }
  return html + "</tr>\n</table>\n";
}

std::string Svg(double height, std::string_view label, std::string_view content) {
  return fmt::format("<svg viewBox='0 0 {} {}' role='img' aria-label='{}'>\n{}</svg>\n", kWidth,
                     height, label, content);
}

std::string Label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     Escaped(text));
}

// `table` is BeforeAndAfter's.
std::string SpeedChart(const Table& table) {
  constexpr double kLeft = 270;
  constexpr double kRowHeight = 24;
  constexpr std::string_view kBar = "<rect class='{}' x='{}' y='{}' width='{:.1f}' height='9'/>\n";
  const auto figure = [](const Json& cell) { return cell.is_null() ? 0 : cell.get<double>(); };
  double most = 1e-9;
  for (const auto& row : table.rows) most = std::max({most, figure(row[1]), figure(row[2])});
  const double scale = (kWidth - kLeft - 130) / most;
  std::string content;
  double y = 0;
  for (const std::vector<Json>& row : table.rows) {
    const double before = figure(row[1]) * scale;
    const double after = figure(row[2]) * scale;
    content += Label(kLeft - 8, y + 14, "end", ToText(row[0])) +
               fmt::format(kBar, "before", kLeft, y, before) +
               fmt::format(kBar, "after", kLeft, y + 10, after) +
               Label(kLeft + std::max(before, after) + 6, y + 14, "start",
                     ToText(row[1]) + " \xE2\x86\x92 " + ToText(row[2]));
    y += kRowHeight;
  }
  return Svg(y, "Speed by shape", content);
}

// A round distance between ticks, so that four or five of them reach `span`.
double TickStep(double span) {
  const double decade = std::pow(10, std::floor(std::log10(span / 4)));
  for (const double multiple : {1, 2, 5}) {
    if (span <= 5 * multiple * decade) return multiple * decade;
  }
  return 10 * decade;
}

std::string CourseChart(const std::vector<Progress>& course) {
  constexpr double kLeft = 60;
  constexpr double kTop = 10;
  constexpr double kBottom = 190;
  double span = 0.02;
  for (const Progress& progress : course) span = std::max(span, progress.speedup - 1);
  const double step = TickStep(span);
  const int ticks = static_cast<int>(std::ceil(span / step));
  const double duration = std::max(course.back().seconds, 1.0);
  const auto x_of = [&](double seconds) {
    return kLeft + (kWidth - kLeft - 20) * seconds / duration;
  };
  const auto y_of = [&](double rise) { return kBottom - (kBottom - kTop) * rise / (ticks * step); };

  std::string content;
  for (int tick = 0; tick <= ticks; ++tick) {
    const double y = y_of(tick * step);
    content += fmt::format("<line x1='{}' x2='{}' y1='{:.1f}' y2='{:.1f}'/>", kLeft, kWidth, y, y) +
               Label(kLeft - 6, y + 4, "end", fmt::format("{:g}", 1 + tick * step));
  }
  for (int tick = 0; tick * TickStep(duration) <= duration; ++tick) {
    const double seconds = tick * TickStep(duration);
    content += Label(x_of(seconds), kBottom + 18, "middle", fmt::format("{:g} s", seconds));
  }
  content += "<polyline points='";
  for (const Progress& progress : course) {
    content += fmt::format("{:.1f},{:.1f} ", x_of(progress.seconds),
                           y_of(std::max(progress.speedup - 1, 0.0)));
  }
  return Svg(kBottom + 26, "Speedup over time", content + "'/>\n");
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
    html += "<h2>Skipped candidates</h2>\n" + HtmlOf(FailureTable(result.failures));
  }
  return html + "</html>\n";
}

}  // namespace clgemm::tuner
