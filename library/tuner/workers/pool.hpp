// The real runner: a pool of worker processes that build and verify, and one that times. Kernels
// pass from the pool to the timer through the disk cache.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "library/opencl/devices.hpp"
#include "library/tuner/workers/worker_process.hpp"

namespace clgemm::tuner {

struct PoolOptions {
  int workers = 0;  ///< 0 takes one for each core that is free, as far as memory allows.
  double timeout = 15;
  bool will_time = true;
  bool verbose = false;  ///< Lets drivers' messages through to standard error.
};

class Pool : public Runner {
 public:
  /// The workers are this executable, called with "worker".
  Pool(const opencl::Device& device, const PoolOptions& options, Stopwatch clock = {});
  ~Pool() override;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  double Now() override { return clock_.Seconds(); }
  int Workers() const override { return workers_; }
  void Submit(const Request& request) override;
  /// Throws if no worker can be started.
  std::vector<Result> Collect(double deadline) override;
  void AbandonJobs() override;
  Outcome Time(const Request& request, double deadline) override;

 private:
  void Serve();

  Stopwatch clock_;
  bool on_cpu_;
  WorkerSetup setup_;
  std::string temporary_cache_;
  std::optional<WorkerProcess> timer_;
  std::optional<WorkerProcess>
      spare_;  ///< Takes over at once, since a GPU's context takes seconds.

  std::atomic<int> workers_;
  std::atomic<int> abandonments_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;  ///< Guards the next three.
  std::deque<Request> queue_;
  std::vector<Result> results_;
  std::exception_ptr start_error_;
  std::condition_variable job_added_;
  std::condition_variable job_ended_;
  std::vector<std::thread> threads_;
};

}  // namespace clgemm::tuner
