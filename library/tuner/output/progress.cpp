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

std::string_view NameOf(Phase phase) {
  constexpr std::array<std::string_view, 3> kNames = {"searching", "re-timing", "verifying"};
  return kNames.at(static_cast<std::size_t>(phase));
}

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
                     left / 60, left % 60, NameOf(progress.phase), progress.counts.builds,
                     progress.counts.timings, progress.speedup)
      .substr(0, kLineWidth);
}

ProgressDisplay::ProgressDisplay(double budget)
    : budget_(budget), on_terminal_(platform::IsTerminal(stderr)) {}

ProgressDisplay::~ProgressDisplay() {
  if (on_terminal_) Overwrite("");
}

void ProgressDisplay::Show(const Progress& progress) {
  if (on_terminal_) {
    Overwrite(ProgressBar(progress, budget_));
  } else if (progress.seconds >= next_line_at_) {
    next_line_at_ = progress.seconds + std::max(budget_ / kPlainLines, 1.0);
    PrintError(fmt::format("{:5.0f} s  {}: {} built, {} timed, {} failed, {:.3f}x so far",
                           progress.seconds, NameOf(progress.phase), progress.counts.builds,
                           progress.counts.timings, progress.failures, progress.speedup));
  }
}

}  // namespace clgemm::tuner
