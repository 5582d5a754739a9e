#include "library/tuner/workers/worker_process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "library/tuner/workers/journal.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::chrono::milliseconds kSlice{20};
constexpr double kStartTimeout = 120;
constexpr double kSlowestFlopsPerSecond = 1e9;
constexpr double kCutoffsPerTimeout = 30;

}  // namespace

void WorkerProcess::Restart() {
  ready_ = false;
  child_.reset();
  child_ = std::make_unique<platform::ChildProcess>(setup_->command, setup_->options);
}

Status WorkerProcess::ReadLine(std::string& line, double timeout, const GiveUp& give_up) {
  using ReadStatus = platform::ChildProcess::ReadStatus;
  // Slices are counted, not seconds, so that a tuner that was suspended finds no hang.
  const double slice = std::chrono::duration<double>(kSlice).count();
  for (int slices = 0; slices * slice < timeout; ++slices) {
    const ReadStatus status = child_->ReadLine(line, kSlice);
    if (status == ReadStatus::kLine) return Status::kOk;
    if (status == ReadStatus::kClosed) return Status::kCrashed;
    if (give_up()) return Status::kAbandoned;
  }
  return Status::kTimedOut;
}

std::string WorkerProcess::DescribeExit() {
  const std::optional<int> code = child_->Wait(std::chrono::seconds(1));
  return code ? fmt::format("the worker ended with code {}", *code)
              : "the worker stopped answering";
}

bool WorkerProcess::AwaitReady(const GiveUp& give_up) {
  if (ready_) return true;
  std::string line;
  const Status status = ReadLine(line, kStartTimeout, give_up);
  if (status == Status::kAbandoned) return false;
  if (status != Status::kOk || line != kReadyLine) {
    throw std::runtime_error("cannot use the device: " +
                             (status == Status::kOk ? line : DescribeExit()));
  }
  return ready_ = true;
}

double WorkerProcess::LaunchTimeout(const Request& request) const {
  double expected = autogemm::FlopCount(database::ProblemOf(request.key)) / kSlowestFlopsPerSecond;
  if (request.cutoff > 0) expected = std::min(expected, kCutoffsPerTimeout * request.cutoff);
  // A verification shares the device with others, and computes its reference meanwhile.
  if (request.task == Task::kVerify) expected += setup_->launch_slack;
  return std::min(setup_->timeout, setup_->launch_slack + expected);
}

Outcome WorkerProcess::Run(const Request& request, const GiveUp& give_up) {
  if (!AwaitReady(give_up)) return {.status = Status::kAbandoned};
  const Stopwatch stopwatch;
  child_->Write(Encode({request}) + "\n");
  bool running = false;
  bool spent = false;
  std::string last_words;
  for (std::string line;;) {
    const double timeout = running ? LaunchTimeout(request) : setup_->timeout;
    if (const Status status = ReadLine(line, timeout, give_up); status != Status::kOk) {
      Outcome outcome{.status = status, .spent = stopwatch.Seconds()};
      const std::string_view step = running ? "running" : "building";
      if (status == Status::kTimedOut) {
        outcome.detail = fmt::format("still {} after {:.3g} s", step, timeout);
      } else if (status == Status::kCrashed) {
        outcome.detail = fmt::format("{} while {}{}", DescribeExit(), step, last_words);
      }
      Restart();
      return outcome;
    }
    if (line == kRunningLine) {
      running = true;
    } else if (line == kSpentLine) {
      spent = true;
    } else if (std::optional<Result> result = Decode(line)) {
      if (spent) Restart();
      return std::move(result->outcome);
    } else {
      last_words = ": " + line;
    }
  }
}

}  // namespace clgemm::tuner
