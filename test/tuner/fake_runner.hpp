// A runner on a clock of its own, whose answers come from a table or a formula.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "library/tuner/search/runner.hpp"

namespace clgemm::test {

struct Machine {
  int workers = 15;
  bool builds_disturb_timing = false;
  double build_seconds = 1;
  double timeout = 3;
};

class FakeRunner : public tuner::Runner {
 public:
  /// Gives a request's status and, if it times, its seconds. `spent` may give a build's cost.
  using Oracle = std::function<tuner::Outcome(const tuner::Request&)>;

  FakeRunner(const Machine& machine, Oracle oracle)
      : machine_(machine),
        oracle_(std::move(oracle)),
        free_at_(static_cast<std::size_t>(machine.workers)) {}

  double Now() override { return now_; }
  int Workers() const override { return machine_.workers; }

  void Submit(const tuner::Request& request) override {
    constexpr double kVerifySeconds = 0.05;
    tuner::Outcome outcome =
        Ask(request, request.task == tuner::Task::kBuild ? machine_.build_seconds : kVerifySeconds);
    double& worker = *std::ranges::min_element(free_at_);
    const double start = std::max(worker, now_);
    worker = start + outcome.spent;
    jobs_.push_back({{request, std::move(outcome)}, start, worker});
  }

  std::vector<tuner::Result> Collect(double deadline) override {
    for (const Job& job : jobs_) deadline = std::min(deadline, job.end);
    now_ = std::max(now_, deadline);
    std::vector<tuner::Result> ended;
    std::erase_if(jobs_, [&](const Job& job) {
      if (job.end <= now_) ended.push_back(job.result);
      return job.end <= now_;
    });
    log.insert(log.end(), ended.begin(), ended.end());
    return ended;
  }

  void AbandonJobs() override {
    for (Job& job : jobs_) {
      if (job.end > now_ && (job.start > now_ || Disturbs(job))) {
        job = {{job.result.request, {.status = tuner::Status::kAbandoned}}, now_, now_};
      }
    }
    std::ranges::fill(free_at_, now_);
  }

  tuner::Outcome Time(const tuner::Request& request, double deadline) override {
    constexpr double kOverhead = 7e-4;
    if (std::ranges::any_of(jobs_,
                            [&](const Job& job) { return job.end > now_ && Disturbs(job); })) {
      ++disturbed_timings;
    }
    tuner::Outcome outcome = Ask(request, kOverhead);
    if (now_ + outcome.spent > deadline) outcome = {.status = tuner::Status::kAbandoned};
    now_ = outcome.status == tuner::Status::kAbandoned ? std::max(now_, deadline) + kOverhead
                                                       : now_ + outcome.spent;
    log.push_back({request, outcome});
    return outcome;
  }

  std::vector<tuner::Result> log;
  int disturbed_timings = 0;

 private:
  struct Job {
    tuner::Result result;
    double start;
    double end;
  };

  bool Disturbs(const Job& job) const {
    return machine_.builds_disturb_timing || job.result.request.task == tuner::Task::kVerify;
  }

  tuner::Outcome Ask(const tuner::Request& request, double overhead) const {
    tuner::Outcome outcome = oracle_(request);
    if (request.task == tuner::Task::kBuild && outcome.spent > 0) overhead = outcome.spent;
    if (request.task == tuner::Task::kBuild || request.task == tuner::Task::kVerify) {
      outcome.seconds = 0;
    }
    const bool hung = outcome.status == tuner::Status::kTimedOut;
    outcome.spent = hung ? machine_.timeout : overhead + 2 * outcome.seconds;
    return outcome;
  }

  Machine machine_;
  Oracle oracle_;
  double now_ = 0;
  std::vector<double> free_at_;
  std::vector<Job> jobs_;
};

}  // namespace clgemm::test
