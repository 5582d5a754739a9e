#include "bench/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "library/testbed/describe.hpp"

namespace clgemm::bench {
namespace {

void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  while (workers.size() < std::min(count, cores)) {
    workers.push_back(std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) task(index);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

/// In floating point, which no shape can overflow.
bool FitsDevice(const Call& call, const autogemm::DeviceTraits& device) {
  return std::ranges::all_of(testbed::kRoles, [&](testbed::Role role) {
    const testbed::Storage storage = StorageOf(call, role);
    const int size = autogemm::SizeOf(role == testbed::Role::kC ? call.output : call.input);
    return static_cast<double>(storage.lines) * static_cast<double>(storage.line_length) *
               static_cast<double>(call.batch_count) * size <=
           static_cast<double>(device.max_allocation_bytes);
  });
}

}  // namespace

Site::Site(const opencl::Device& device)
    : context_(opencl::CreateContext(device.id)),
      queue_(opencl::CreateQueue(context_.get(), device.id)),
      site_{device, queue_.get(), std::make_shared<Arena>(OpenClMemory(queue_.get()))} {}

std::vector<std::string> DefaultPeers(const autogemm::DeviceTraits& device) {
  if (device.ptx_architecture > 0) return {"cublas", "clblast"};
  if (device.kind == autogemm::DeviceKind::kCpu) return {"openblas", "clblast"};
  return {"clblast"};
}

std::optional<std::string> AddPeer(const std::string& peer, const OpenClSite& site,
                                   Engines& engines) {
  try {
    if (peer == "clblast") AddClblast(site, engines);
    if (peer == "openblas") AddOpenBlas(site, engines);
    if (peer == "cublas") {
#ifdef CLGEMM_CUDA_LIBRARY_DIR
      AddCublas(site, engines);
#else
      throw std::runtime_error("this program was built without CUDA's headers");
#endif
    }
  } catch (const std::exception& error) {
    return fmt::format("{} is absent: {}", peer, error.what());
  }
  return std::nullopt;
}

Session::Session(autogemm::DeviceTraits device, Engines engines, std::vector<Workload> workloads,
                 std::uint64_t seed)
    : device_(std::move(device)),
      engines_(std::move(engines)),
      workloads_(std::move(workloads)),
      checks_(workloads_.size()) {
  for (const Workload& workload : workloads_) pools_[{workload.product.call.input, workload.data}];
  ParallelFor(pools_.size(), [&](std::size_t index) {
    auto& [key, pool] = *std::next(pools_.begin(), static_cast<std::ptrdiff_t>(index));
    pool.emplace(key.first, seed, key.second);
  });
  ParallelFor(workloads_.size(), [&](std::size_t index) {
    const testbed::Product& product = workloads_[index].product;
    if (!FitsDevice(product.call, device_)) return;
    checks_[index].emplace(product, PoolFor(workloads_[index]).For(product), seed);
  });
}

void Session::PrepareKernels() const {
  // Threads that want the same kernel wait for each other, so tasks are spread out at random.
  std::vector<std::pair<const Engine*, const Workload*>> tasks;
  for (std::size_t index = 0; index < workloads_.size(); ++index) {
    if (!checks_[index] || workloads_[index].set == kFirstCallSet) continue;
    for (const auto& engine : engines_) tasks.emplace_back(engine.get(), &workloads_[index]);
  }
  testbed::Random(1).Shuffle(tasks);
  ParallelFor(tasks.size(), [&](std::size_t index) {
    try {
      tasks[index].first->Prepare(tasks[index].second->product);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): Measure meets it again.
    }
  });
}

const testbed::OperandPool& Session::PoolFor(const Workload& workload) const {
  return *pools_.at({workload.product.call.input, workload.data});
}

Result Session::Verify(std::size_t index, Verified& verified) {
  const Workload& workload = workloads_[index];
  const testbed::Product& product = workload.product;
  if (!checks_[index]) {
    return {workload,
            1,
            {{.engine = std::string(kClgemm), .fault = "a matrix is larger than any buffer"}}};
  }
  Result result{workload, RotationCount(product, device_.cache_bytes)};
  const testbed::Operands operands = PoolFor(workload).For(product);
  std::set<const Arena*> loaded;
  for (const auto& engine : engines_) {
    if (!engine->Takes(workload)) continue;
    Measurement& measurement = result.measurements.emplace_back();
    measurement.engine = engine->info().name;
    try {
      Arena& arena = engine->arena();
      if (loaded.contains(&arena)) {
        arena.ResetC(operands);
      } else {
        arena.Load(PoolFor(workload), operands, result.operand_sets);
        loaded.insert(&arena);
      }
      const double start = Now();
      const Invoke invoke = engine->Bind(product);
      invoke({});
      const double seconds = Now() - start;
      measurement.variant = engine->Variant(product);
      if (measurement.engine != kEmptyKernel) {
        const testbed::Verdict verdict =
            checks_[index]->Check(arena.Reader(), engine->Slack(product));
        if (!verdict.Passed()) {
          throw std::runtime_error(fmt::format("{}, {}", kWrongResultFault, Describe(verdict)));
        }
        measurement.error = verdict.RelativeError();
      }
      measurement.timing = Summarise({seconds});
      verified.emplace_back(result.measurements.size() - 1,
                            [invoke, &arena] { invoke(arena.NextSet()); });
    } catch (const std::exception& error) {
      measurement.fault = error.what();
    }
  }
  return result;
}

Result Session::Measure(std::size_t workload, double seconds) {
  Verified verified;
  Result result = Verify(workload, verified);
  std::vector<std::function<void()>> contenders;
  for (const auto& [place, call] : verified) contenders.push_back(call);
  TimingRules rules{seconds};
  if (device_.kind == autogemm::DeviceKind::kCpu) rules.between_blocks = WaitUntilThreadsSleep;

  const std::vector<Timing> timings = TimeInTurn(contenders, rules);
  for (std::size_t i = 0; i < verified.size(); ++i) {
    result.measurements[verified[i].first].timing = timings[i];
    result.measurements[verified[i].first].fault = timings[i].fault;
  }
  return result;
}

Result Session::MeasureOneCall(std::size_t workload) {
  Verified verified;
  return Verify(workload, verified);
}

}  // namespace clgemm::bench
