// All that the search knows of a device: something that builds, times and verifies variants, and
// keeps the clock. Tests put recorded timings behind it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "library/tuner/search/space.hpp"

namespace clgemm::tuner {

enum class Task {
  kBuild,
  kScreen,  ///< Time a smaller problem first, to see whether the real one is safe to run.
  kTime,
  kRetime,  ///< Time a finalist, with more care.
  kVerify,
};
inline constexpr std::array kTaskNames = {"build", "screen", "time", "retime", "verify"};
inline const char* NameOf(Task task) { return kTaskNames.at(static_cast<std::size_t>(task)); }

struct Request {
  Task task = Task::kTime;
  database::EntryKey key{};
  autogemm::Variant variant{};
  /// Calls that take longer than this many seconds need not be measured well. 0 if none.
  double cutoff = 0;
  CallDetails details{};
  double estimate = 0;  ///< Seconds by the family's model, for the journal.

  bool operator==(const Request&) const = default;
};

enum class Status {
  kOk,
  kRefused,  ///< The driver gave an error.
  kCrashed,
  kTimedOut,
  kWrong,
  kAbandoned,  ///< Time or memory ran out, which says nothing of the variant.
};
inline constexpr std::array kStatusNames = {"ok",        "refused", "crashed",
                                            "timed out", "wrong",   "abandoned"};
inline const char* NameOf(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

struct Outcome {
  Status status = Status::kOk;
  double seconds = 0;       ///< Of one call, for the tasks that time.
  double load_seconds = 0;  ///< The part of `spent` that went into kernels and operands.
  double spent = 0;         ///< On the whole request.
  std::string detail{};     ///< Why it failed.

  bool Failed() const { return status != Status::kOk && status != Status::kAbandoned; }
};

struct Result {
  Request request{};
  Outcome outcome{};
};

class Runner {
 public:
  virtual ~Runner() = default;

  /// Seconds since the run began. Deadlines are on this clock.
  virtual double Now() = 0;

  /// How many submitted jobs run at once.
  virtual int Workers() const = 0;

  /// Queues a kBuild or kVerify job. Each comes back from Collect exactly once.
  virtual void Submit(const Request& request) = 0;
  /// The jobs that have ended, waiting until the deadline for at least one.
  virtual std::vector<Result> Collect(double deadline) = 0;
  /// Abandons the jobs that have not started, and those that would disturb timing.
  virtual void AbandonJobs() = 0;

  /// Runs a kScreen, kTime or kRetime request.
  virtual Outcome Time(const Request& request, double deadline) = 0;
};

}  // namespace clgemm::tuner
