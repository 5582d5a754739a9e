#include "library/tuner/workers/pool.hpp"

#include <algorithm>
#include <utility>

#include "library/cache/disk_cache.hpp"
#include "library/platform/files.hpp"
#include "library/platform/parallel.hpp"
#include "library/platform/system.hpp"

namespace clgemm::tuner {
namespace {

constexpr int kMostWorkers = 16;
constexpr std::int64_t kGpuBytesPerWorker = std::int64_t{3} << 29;
constexpr double kCpuLaunchSlack = 10;  // A first launch may compile.

int DefaultWorkers(const autogemm::DeviceTraits& device) {
  const int cores = std::min(static_cast<int>(platform::Cores()), kMostWorkers);
  if (device.kind == autogemm::DeviceKind::kCpu) return cores;
  const auto fitting = static_cast<int>(device.global_memory_bytes / kGpuBytesPerWorker);
  return std::max(std::min(cores - 1, fitting), 1);  // One core times.
}

}  // namespace

Pool::Pool(const opencl::Device& device, const PoolOptions& options, Stopwatch clock)
    : clock_(clock),
      on_cpu_(device.traits.kind == autogemm::DeviceKind::kCpu),
      workers_(options.workers > 0 ? options.workers : DefaultWorkers(device.traits)) {
  setup_.command = {platform::ExecutablePath(), "worker", "--device", std::to_string(device.index)};
  setup_.timeout = options.timeout;
  if (on_cpu_) setup_.launch_slack = kCpuLaunchSlack;
  if (!options.verbose) setup_.options.errors = platform::ChildOptions::Errors::kDiscard;
  // The tuner's own calls are not part of anybody's workload.
  setup_.options.environment.emplace_back("CLGEMM_RECORD", "");
  if (!cache::DiskCache::FromEnvironment().Enabled()) {
    temporary_cache_ = platform::JoinPath(platform::TemporaryFolder(),
                                          "clblas-tune-" + std::to_string(platform::ProcessId()));
    setup_.options.environment.emplace_back("CLGEMM_CACHE_DIR", temporary_cache_);
    setup_.options.environment.emplace_back("CLGEMM_CACHE_LIMIT", "");
  }

  if (options.will_time) timer_.emplace(setup_);
  for (int count = workers_; count > 0; --count) threads_.emplace_back([this] { Serve(); });
}

Pool::~Pool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  job_added_.notify_all();
  timer_.reset();
  spare_.reset();
  for (std::thread& thread : threads_) thread.join();
  if (!temporary_cache_.empty()) platform::Remove(temporary_cache_);
}

// A device may take fewer contexts than there are cores; the workers that did start carry on.
void Pool::Serve() {
  std::optional<Request> job;
  try {
    WorkerProcess worker(setup_);
    while (worker.AwaitReady([&] { return stopping_.load(); })) {
      std::unique_lock lock(mutex_);
      job_added_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
      if (stopping_) return;
      const Request& request = job.emplace(std::move(queue_.front()));
      queue_.pop_front();
      const int abandonments = abandonments_;
      lock.unlock();

      const bool disturbs = on_cpu_ || request.task == Task::kVerify;
      Outcome outcome = worker.Run(
          request, [&] { return stopping_ || (disturbs && abandonments_ != abandonments); });

      lock.lock();
      results_.push_back({request, std::move(outcome)});
      job.reset();
      job_ended_.notify_one();
    }
  } catch (const std::exception&) {
    const std::scoped_lock lock(mutex_);
    if (job) results_.push_back({*job, {.status = Status::kAbandoned}});
    if (workers_ > 1) {
      --workers_;
    } else {
      start_error_ = std::current_exception();
    }
    job_ended_.notify_one();
  }
}

void Pool::Submit(const Request& request) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(request);
  job_added_.notify_one();
}

std::vector<Result> Pool::Collect(double deadline) {
  std::unique_lock lock(mutex_);
  if (const double wait = deadline - Now(); wait > 0) {
    job_ended_.wait_for(lock, std::chrono::duration<double>(wait),
                        [&] { return !results_.empty() || start_error_; });
  }
  if (start_error_) std::rethrow_exception(start_error_);
  return std::exchange(results_, {});
}

void Pool::AbandonJobs() {
  const std::scoped_lock lock(mutex_);
  ++abandonments_;
  for (Request& request : std::exchange(queue_, {})) {
    results_.push_back({std::move(request), {.status = Status::kAbandoned}});
  }
}

Outcome Pool::Time(const Request& request, double deadline) {
  if (!timer_) timer_.emplace(setup_);
  const bool was_ready = timer_->Ready();
  Outcome outcome = timer_->Run(request, [&] { return Now() > deadline; });
  if (was_ready && !timer_->Ready() && !on_cpu_) {
    if (spare_) {
      std::swap(timer_, spare_);
    } else {
      spare_.emplace(setup_);  // Faults come in groups.
    }
  }
  return outcome;
}

}  // namespace clgemm::tuner
