#include "bench/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bench/programs/player.hpp"
#include "library/platform/parallel.hpp"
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
  for (const Workload& workload : workloads_) {
    for (const Workload& one : {workload, workload.ForPeers()})
      pools_[{testbed::InputTypesOf(one.product.call), one.data}];
  }
  platform::ParallelFor(pools_.size(), [&](std::size_t index) {
    auto& [key, pool] = *std::next(pools_.begin(), static_cast<std::ptrdiff_t>(index));
    pool.emplace(key.first, seed, key.second);
  });
  platform::ParallelFor(workloads_.size(), [&](std::size_t index) {
    const testbed::Product& product = workloads_[index].product;
    if (workloads_[index].calls || !FitsBuffers(product.call, MostBufferBytes(device_))) return;
    checks_[index].emplace(product, PoolFor(workloads_[index]).For(product), seed);
  });
}

const testbed::OperandPool& Session::PoolFor(const Workload& workload) const {
  return *pools_.at({testbed::InputTypesOf(workload.product.call), workload.data});
}

Result Session::Verify(std::size_t index, std::vector<Entrant>& entrants) {
  const Workload& given = workloads_[index];
  if (!checks_[index]) {
    return {given, 1, {{.engine = std::string(kClgemm), .fault = std::string(kTooLargeFault)}}};
  }
  Result result{given, RotationCount(given.product, device_.cache_bytes)};
  std::set<const Arena*> loaded;
  for (const auto& engine : engines_) {
    const bool is_ours = engine->info().name == kClgemm || IsForcedVariant(engine->info().name);
    const bool stands_in = !is_ours && testbed::InputTypesOf(given.product.call).AreMixed();
    const Workload workload = stands_in ? given.ForPeers() : given;
    const testbed::Product& product = workload.product;
    // Other operands need an arena of their own.
    if (!engine->Takes(workload) || (stands_in && &engine->arena() == &engines_[0]->arena()))
      continue;
    const testbed::Operands operands = PoolFor(workload).For(product);
    const testbed::SampledCheck check =
        stands_in ? testbed::SampledCheck(product, operands, seed_) : *checks_[index];
    Measurement& measurement = result.measurements.emplace_back();
    measurement.engine = engine->info().name;
    try {
      if (!loaded.contains(&engine->arena())) {
        engine->arena().Load(PoolFor(workload), operands,
                             RotationCount(product, device_.cache_bytes));
        loaded.insert(&engine->arena());
      }
      Entrant entrant{result.measurements.size() - 1, engine.get()};
      Admit(product, operands, check, {engine->Variant(product), engine->Bind(product)}, entrant);
      // The engine's usual way stands if the others are refused or wrong.
      const auto ignoring_faults = [](const auto& action) {
        try {
          action();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        }
      };
      std::vector<Way> others;
      if (workload.set != kAccuracySet)
        ignoring_faults([&] { others = engine->OtherWays(product); });
      for (Way& way : others)
        ignoring_faults([&] { Admit(product, operands, check, std::move(way), entrant); });
      entrants.push_back(std::move(entrant));
    } catch (const std::exception& error) {
      measurement.fault = error.what();
    }
  }
  return result;
}

void Session::Admit(const testbed::Product& product, const testbed::Operands& operands,
                    const testbed::SampledCheck& check, Way way, Entrant& entrant) {
  const Engine& engine = *entrant.engine;
  engine.arena().ResetC(operands);
  way.invoke(OffsetsOf(product.call));
  engine.Finish();
  testbed::Verdict verdict;
  if (engine.info().name != kEmptyKernel) {
    verdict = check.Check(engine.arena().Reader(), engine.Slack(product));
  }
  if (!verdict.Passed()) {
    throw std::runtime_error(fmt::format("{}, {}", kWrongResultFault, Describe(verdict)));
  }
  entrant.ways.push_back(std::move(way));
  entrant.errors.push_back(verdict.RelativeError());
}

// An engine's ways meet in a short heat first, so that the final's time is not the luckiest of
// many.
std::vector<std::pair<Timing, std::size_t>> Session::Race(const std::vector<Entrant>& entrants,
                                                          const Call& call, int depth,
                                                          double seconds) const {
  constexpr double kShareOfAHeat = 0.1;
  std::vector<std::pair<Timing, std::size_t>> outcomes(entrants.size());
  std::vector<std::function<void()>> finalists;
  for (const Entrant& entrant : entrants) {
    std::vector<std::function<void()>> heat;
    for (const Way& way : entrant.ways) {
      heat.emplace_back([&way, &engine = *entrant.engine, first = OffsetsOf(call), depth] {
        for (int i = 0; i < depth; ++i) way.invoke(engine.arena().NextSet(first));
        engine.Finish();
      });
    }
    std::size_t& winner = outcomes[finalists.size()].second;
    if (heat.size() > 1) {
      const std::vector<Timing> timings = TimeInTurn(heat, RulesFor(kShareOfAHeat * seconds));
      const auto rank = [](const Timing& timing) {
        return std::pair(timing.calls == 0, timing.seconds);
      };
      winner =
          static_cast<std::size_t>(std::ranges::min_element(timings, {}, rank) - timings.begin());
    }
    finalists.push_back(heat[winner]);
  }
  const std::vector<Timing> timings = TimeInTurn(finalists, RulesFor(seconds));
  for (std::size_t i = 0; i < timings.size(); ++i) outcomes[i].first = timings[i];
  return outcomes;
}

Result Session::Measure(std::size_t index, double seconds) {
  // From this time on, a launch is under a hundredth of a call.
  constexpr double kLongestQueuedCall = 2e-3;
  constexpr int kDeepestQueue = 32;
  const Workload& workload = workloads_[index];
  if (workload.calls) return MeasureProgram(workload, seconds);
  std::vector<Entrant> entrants;
  Result result = Verify(index, entrants);
  const auto single = Race(entrants, workload.product.call, 1, seconds);
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    const auto& [timing, way] = single[i];
    Measurement& measurement = result.measurements[entrants[i].place];
    measurement.variant = entrants[i].ways[way].name;
    measurement.error = entrants[i].errors[way];
    measurement.timing = timing;
    measurement.fault = timing.fault;
  }

  // A CPU's peers return when they are done, so they have no queue.
  const double first = single.empty() ? 0 : single[0].first.seconds;
  if (device_.kind == autogemm::DeviceKind::kCpu || first == 0 || first > kLongestQueuedCall ||
      workload.set == kLaunchSet || workload.set == kAccuracySet) {
    return result;
  }
  const auto depth =
      static_cast<int>(std::min<double>(4 * kLongestQueuedCall / first, kDeepestQueue));
  const auto queued = Race(entrants, workload.product.call, depth, seconds);
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    if (queued[i].first.calls == 0) continue;
    result.measurements[entrants[i].place].queued_seconds = queued[i].first.seconds / depth;
  }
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

TimingRules Session::RulesFor(double seconds) const {
  TimingRules rules{seconds};
  if (device_.kind == autogemm::DeviceKind::kCpu) rules.between_blocks = WaitUntilThreadsSleep;
  return rules;
}

void Session::Time(const Verified& verified, double seconds, Result& result) const {
  std::vector<std::function<void()>> contenders;
  for (const auto& [place, call] : verified) contenders.push_back(call);
  const std::vector<Timing> timings = TimeInTurn(contenders, RulesFor(seconds));
  for (std::size_t i = 0; i < verified.size(); ++i) {
    result.measurements[verified[i].first].timing = timings[i];
    result.measurements[verified[i].first].fault = timings[i].fault;
  }
}

}  // namespace clgemm::bench
