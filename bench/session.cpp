#include "bench/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bench/parallel.hpp"
#include "bench/programs/player.hpp"
#include "library/testbed/describe.hpp"

namespace clgemm::bench {

Site::Site(const opencl::Device& device)
    : context_(opencl::CreateContext(device.id)),
      queue_(opencl::CreateQueue(context_.get(), device.id)),
      site_{device, queue_.get(), std::make_shared<Arena>(OpenClMemory(queue_.get()))} {}

std::vector<std::string> DefaultPeers(const autogemm::DeviceTraits& device) {
  if (device.ptx_architecture > 0 || HidesItsMaker(device)) return {"cublas", "clblast"};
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
      seed_(seed),
      checks_(workloads_.size()) {
  for (const Workload& workload : workloads_) pools_[{workload.product.call.input, workload.data}];
  ParallelFor(pools_.size(), [&](std::size_t index) {
    auto& [key, pool] = *std::next(pools_.begin(), static_cast<std::ptrdiff_t>(index));
    pool.emplace(key.first, seed, key.second);
  });
  ParallelFor(workloads_.size(), [&](std::size_t index) {
    const testbed::Product& product = workloads_[index].product;
    if (workloads_[index].calls || !FitsBuffers(product.call, MostBufferBytes(device_))) return;
    checks_[index].emplace(product, PoolFor(workloads_[index]).For(product), seed);
  });
}

const testbed::OperandPool& Session::PoolFor(const Workload& workload) const {
  return *pools_.at({workload.product.call.input, workload.data});
}

Result Session::Verify(std::size_t index, Verified& verified) {
  const Workload& workload = workloads_[index];
  const testbed::Product& product = workload.product;
  if (!checks_[index]) {
    return {workload, 1, {{.engine = std::string(kClgemm), .fault = std::string(kTooLargeFault)}}};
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
      const Invoke invoke = engine->Bind(product);
      const Offsets first = OffsetsOf(product.call);
      invoke(first);
      engine->Finish();
      measurement.variant = engine->Variant(product);
      if (measurement.engine != kEmptyKernel) {
        const testbed::Verdict verdict =
            checks_[index]->Check(arena.Reader(), engine->Slack(product));
        if (!verdict.Passed()) {
          throw std::runtime_error(fmt::format("{}, {}", kWrongResultFault, Describe(verdict)));
        }
        measurement.error = verdict.RelativeError();
      }
      verified.emplace_back(result.measurements.size() - 1, [invoke, first, &arena, &engine] {
        invoke(arena.NextSet(first));
        engine->Finish();
      });
    } catch (const std::exception& error) {
      measurement.fault = error.what();
    }
  }
  return result;
}

Result Session::Measure(std::size_t workload, double seconds) {
  if (workloads_[workload].calls) return MeasureProgram(workloads_[workload], seconds);
  Verified verified;
  Result result = Verify(workload, verified);
  Time(verified, seconds, result);
  return result;
}

Result Session::MeasureProgram(const Workload& workload, double seconds) const {
  Result result{workload};
  std::optional<StagedProgram> program;
  Verified verified;
  for (const auto& engine : engines_) {
    if (!CanPlay(*engine, engines_, *workload.calls)) continue;
    const std::size_t place = result.measurements.size();
    result.measurements.push_back({.engine = engine->info().name});
    try {
      if (!program)
        program.emplace(*workload.calls, PoolFor(workload), MostBufferBytes(device_), seed_);
      const Player player(*program, *engine, engines_);
      result.measurements[place].error = player.PlayAndCheck().error;
      verified.emplace_back(place, [player, place, &result] {
        result.measurements[place].stalls = player.Play().FindStalls();
      });
    } catch (const std::exception& error) {
      result.measurements[place].fault = error.what();
    }
  }
  Time(verified, seconds, result);
  return result;
}

void Session::Time(const Verified& verified, double seconds, Result& result) const {
  std::vector<std::function<void()>> contenders;
  for (const auto& [place, call] : verified) contenders.push_back(call);
  TimingRules rules{seconds};
  if (device_.kind == autogemm::DeviceKind::kCpu) rules.between_blocks = WaitUntilThreadsSleep;

  const std::vector<Timing> timings = TimeInTurn(contenders, rules);
  for (std::size_t i = 0; i < verified.size(); ++i) {
    result.measurements[verified[i].first].timing = timings[i];
    result.measurements[verified[i].first].fault = timings[i].fault;
  }
}

}  // namespace clgemm::bench
