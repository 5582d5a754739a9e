// The tuner's end of one worker: sends it a request, and outlives whatever that does to it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "library/platform/child_process.hpp"
#include "library/tuner/workers/worker.hpp"

namespace clgemm::tuner {

struct WorkerSetup {
  std::vector<std::string> command{};
  platform::ChildOptions options{};
  double timeout = 15;  ///< Seconds for a request's builds, and at most for its launches.
  /// Launches have hung when they take this much longer than they should.
  double launch_slack = 3;
};

class WorkerProcess {
 public:
  /// Asked every few milliseconds during a wait.
  using GiveUp = std::function<bool()>;

  /// Starts the process, without waiting for it. `setup` outlives this.
  explicit WorkerProcess(const WorkerSetup& setup) : setup_(&setup) { Restart(); }

  /// False if it was given up on. Throws std::runtime_error if the worker cannot start.
  bool AwaitReady(const GiveUp& give_up);
  bool Ready() const { return ready_; }

  /// After a crash, a hang or giving up, a new process is started.
  Outcome Run(const Request& request, const GiveUp& give_up);

 private:
  void Restart();
  /// kOk if there is a line.
  Status ReadLine(std::string& line, double timeout, const GiveUp& give_up);
  double LaunchTimeout(const Request& request) const;
  std::string DescribeExit();

  const WorkerSetup* setup_;
  std::unique_ptr<platform::ChildProcess> child_;
  bool ready_ = false;
};

}  // namespace clgemm::tuner
