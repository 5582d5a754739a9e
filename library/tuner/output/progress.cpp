#include "library/tuner/output/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "library/platform/system.hpp"
#include "library/tuner/output/table.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::size_t kLineWidth = 79;
constexpr std::size_t kBarWidth = 20;
constexpr double kPlainLines = 12;

constexpr std::array kPhases = {"searching", "re-timing", "verifying"};

void Overwrite(std::string_view line) {
  std::fputs(fmt::format("\r{:<{}}\r", line, kLineWidth).c_str(), stderr);
  std::fflush(stderr);
}

}  // namespace

std::string ProgressBar(const Progress& progress, double budget) {
  const double done = std::clamp(progress.seconds / budget, 0.0, 1.0);
  const long left = std::lround(std::ceil(budget * (1 - done)));
  const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
  return fmt::format("[{:.<{}}] {}:{:02} left  {}  {} built  {} timed  {:.2f}x", filled, kBarWidth,
                     left / 60, left % 60, kPhases.at(static_cast<std::size_t>(progress.phase)),
                     progress.counts.builds, progress.counts.timings, progress.speedup)
      .substr(0, kLineWidth);
}

std::function<void(const Progress&)> ProgressDisplay(double budget) {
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

}  // namespace clgemm::tuner
