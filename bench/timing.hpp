// Times several engines fairly: one host clock round whole calls, in alternating blocks, so that
// drifting clock rates and temperature touch all alike.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace clgemm::bench {

struct Timing {
  double seconds = 0;  ///< The median call.
  double spread = 0;   ///< The distance between the quartiles, relative to the median.
  std::size_t calls = 0;
  std::string fault{};  ///< What a call threw, in which case there are no times.
};

Timing Summarise(std::vector<double> seconds);

/// Seconds on a steady clock.
double Now();

inline std::chrono::milliseconds Milliseconds(double seconds) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

/// Returns once the threads of this process use no more processor time, or after half a second.
/// OpenBLAS's workers spin for a while after each call, and would slow the next engine.
void WaitUntilThreadsSleep();

struct TimingRules {
  double seconds = 0;  ///< For each contender; a slow one takes longer, to make three calls.
  std::function<void()> between_blocks = [] {};
  std::function<double()> clock = Now;
};

/// Each contender makes one call and returns when it is complete. One that throws drops out.
std::vector<Timing> TimeInTurn(const std::vector<std::function<void()>>& contenders,
                               const TimingRules& rules);

/// A pass that takes at most this many times as long as in the steady state has settled.
inline constexpr double kSettledRatio = 1.05;

struct Settling {
  double seconds = 0;      ///< From the program's first call until it settled or was stopped.
  double over_steady = 0;  ///< The time of its last passes, relative to the steady state.
};

/// Repeats `pass` until it has settled, or until `most_seconds` after `start`.
Settling RunUntilSettled(const std::function<void()>& pass, double steady_seconds, double start,
                         double most_seconds, const std::function<double()>& clock = Now);

}  // namespace clgemm::bench
