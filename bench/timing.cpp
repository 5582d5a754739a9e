#include "bench/timing.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <optional>
#include <thread>
#include <utility>

namespace clgemm::bench {
namespace {

constexpr std::size_t kBlocks = 6;
constexpr std::size_t kFewestCalls = 3;

/// A block's first call pays for waking threads or for switching the GPU's context. It is left out
/// unless calls are so long that this does not show.
constexpr double kLongCallSeconds = 0.1;

class Contender {
 public:
  Contender(const std::function<void()>& call, const TimingRules& rules)
      : call_(call), rules_(rules) {}

  void TakeTurn() {
    if (fault_ || (samples_.size() >= kFewestCalls && total_ > 2 * rules_.seconds)) return;
    rules_.between_blocks();
    try {
      RunBlock();
    } catch (const std::exception& error) {
      fault_ = error.what();
    }
  }

  Timing Result() const { return fault_ ? Timing{.fault = *fault_} : Summarise(samples_); }

 private:
  void RunBlock() {
    if (const double first = TimeCall(); first > kLongCallSeconds) return Keep(first);
    const double end = total_ + rules_.seconds / kBlocks;
    do {
      Keep(TimeCall());
    } while (total_ < end);
  }

  double TimeCall() const {
    const double start = rules_.clock();
    call_();
    return rules_.clock() - start;
  }

  void Keep(double seconds) {
    samples_.push_back(seconds);
    total_ += seconds;
  }

  const std::function<void()>& call_;
  const TimingRules& rules_;
  std::vector<double> samples_;
  double total_ = 0;
  std::optional<std::string> fault_;
};

}  // namespace

Timing Summarise(std::vector<double> seconds) {
  if (seconds.empty()) return {};
  std::ranges::sort(seconds);
  const std::size_t count = seconds.size();
  const double median = (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
  return {median, (seconds[count - 1 - count / 4] - seconds[count / 4]) / median, count};
}

double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void WaitUntilThreadsSleep() {
  // Other threads' time is booked at the scheduler's ticks, so a pause has to span one.
  constexpr auto kPause = std::chrono::milliseconds(10);
  for (int pause = 0; pause < 50; ++pause) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(kPause);
    if (std::clock() - before < CLOCKS_PER_SEC / 1000) return;
  }
}

std::vector<Timing> TimeInTurn(const std::vector<std::function<void()>>& contenders,
                               const TimingRules& rules) {
  std::vector<Contender> field;
  for (const auto& call : contenders) field.emplace_back(call, rules);
  for (std::size_t block = 0; block < kBlocks; ++block) {
    // The order rotates, so that nobody always finds the device at its coolest.
    for (std::size_t i = 0; i < field.size(); ++i) field[(block + i) % field.size()].TakeTurn();
  }
  std::vector<Timing> timings;
  for (const Contender& contender : field) timings.push_back(contender.Result());
  return timings;
}

Settling RunUntilSettled(const std::function<void()>& pass, double steady_seconds, double start,
                         double most_seconds, const std::function<double()>& clock) {
  constexpr double kWindowSeconds = 0.25;  // One lucky pass among short ones must not count.
  Settling settling;
  do {
    std::vector<double> window;
    double now = clock();
    for (const double end = now + kWindowSeconds; now < end;) {
      pass();
      const double before = std::exchange(now, clock());
      window.push_back(now - before);
    }
    settling = {now - start, Summarise(window).seconds / steady_seconds};
  } while (settling.over_steady > kSettledRatio && settling.seconds < most_seconds);
  return settling;
}

}  // namespace clgemm::bench
