// The shipped strategy beside simpler ones, on timings that were recorded on real devices and on a
// simulated one. Each test prints the figures that docs/tuning.md quotes.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>

#include "library/tuner/search/search.hpp"
#include "test/autogemm/samples.hpp"
#include "test/tuner/recording.hpp"
#include "test/tuner/simulation.hpp"

namespace clgemm::tuner {
namespace {

/// Tries all of a pool of variants: in the order of their estimates, or at random.
class Baseline : public Strategy {
 public:
  Baseline(const std::vector<autogemm::Variant>& pool, std::optional<std::uint64_t> random_seed)
      : pool_(pool), random_seed_(random_seed) {}

  void Propose(Scoreboard& scoreboard, Row& row) override {
    if (std::exchange(row.seeded, true)) return;
    for (const autogemm::Variant& variant : pool_) scoreboard.Add(row, variant);
  }

  double Rank(const Candidate& candidate) const override {
    if (!random_seed_) return candidate.estimate;
    std::uint64_t hash = *random_seed_;
    for (const int value : candidate.variant.config)
      hash = hash * 1021 + static_cast<unsigned>(value);
    return testbed::Random(hash).Uniform();
  }

 private:
  const std::vector<autogemm::Variant>& pool_;
  std::optional<std::uint64_t> random_seed_;
};

/// Tries the seeds and each step from the leader, in the order of their estimates.
class PlainGreedy : public Strategy {
 public:
  void Propose(Scoreboard& scoreboard, Row& row) override {
    for (const autogemm::Variant& seed : row.target.seeds) scoreboard.Add(row, seed);
    if (row.leader == nullptr || std::exchange(row.leader->expanded, true)) return;
    const autogemm::Variant leader = row.leader->variant;
    for (std::size_t index = 0; index < leader.config.size(); ++index) {
      autogemm::Variant moved = leader;
      for (const int value : leader.family->Space()[index].values) {
        moved.config[index] = value;
        scoreboard.Add(row, moved);
      }
    }
  }

  double Rank(const Candidate& candidate) const override { return candidate.estimate; }
};

/// Geometric means over shapes and runs, by true times.
struct Speedups {
  double random = 1;
  double models_order = 1;
  double plain_greedy = 1;
  double shipped = 1;
};

struct Contest {
  Space space;
  test::Machine machine{};
  std::vector<Target> targets{};
  std::vector<autogemm::Variant> pool{};  ///< What random draws and the model's order choose from.
  std::function<double(const database::EntryKey&, const autogemm::Variant&)> true_seconds{};
  std::function<Outcome(const Request&, testbed::Random&)> measure{};

  // One of `runs` runs of each strategy.
  void Run(const SearchOptions& options, int runs, Speedups& speedups) const {
    const auto run = [&](const std::unique_ptr<Strategy>& strategy) {
      testbed::Random noise(options.seed);
      test::FakeRunner runner(machine,
                              [&](const Request& request) { return measure(request, noise); });
      double gain = 0;
      for (const Finding& finding : Search(space, targets, runner, options, *strategy).findings) {
        const Target& target = finding.target;
        const autogemm::Variant winner = finding.winner.value_or(target.untuned);
        gain += target.weight * std::log(true_seconds(target.key, target.untuned) /
                                         true_seconds(target.key, winner));
      }
      return std::exp(gain / runs);
    };
    speedups.random *= run(std::make_unique<Baseline>(pool, options.seed));
    speedups.models_order *= run(std::make_unique<Baseline>(pool, std::nullopt));
    speedups.plain_greedy *= run(std::make_unique<PlainGreedy>());
    speedups.shipped *= run(MakeGreedyStrategy());
  }
};

Speedups Printed(const Speedups& speedups) {
  std::printf("random %.3f, the model's order %.3f, plain greedy %.3f, shipped %.3f\n",
              speedups.random, speedups.models_order, speedups.plain_greedy, speedups.shipped);
  return speedups;
}

enum class Start { kOwnProfile, kMisled };

// Each timing is one of those recorded.
Speedups OnRecording(std::string_view file, Start start) {
  constexpr int kRuns = 8;
  Speedups speedups;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    const test::Recording recording(file, start == Start::kMisled ? seed : 0);
    const bool on_cpu = recording.machine.builds_disturb_timing;
    autogemm::DeviceTraits device;
    if (on_cpu) device.kind = autogemm::DeviceKind::kCpu;
    Contest contest{Space(device, 0), recording.machine};
    for (const auto& [key, points] : recording.shapes) {
      Target target{key, 1 / static_cast<double>(recording.shapes.size()), true};
      for (const autogemm::Config& config : recording.Seeds({}, contest.space.ProblemOf(key)))
        target.seeds.push_back({&recording, config});
      target.untuned = target.current = target.seeds.at(0);
      contest.targets.push_back(target);
      for (const auto& [config, point] : points) contest.pool.push_back({&recording, config});
    }
    contest.true_seconds = [&](const database::EntryKey& key, const autogemm::Variant& variant) {
      return SumUp(recording.At(key, variant.config).timings, on_cpu);
    };
    contest.measure = [&](const Request& request, testbed::Random& noise) {
      const test::Recording::Point& point = recording.At(request.key, request.variant.config);
      const std::vector<double>& timings = point.timings;
      return Outcome{.seconds = timings[noise.Between(0, timings.size() - 1)],
                     .spent = point.build_seconds};
    };
    contest.Run({.budget = 10, .seed = seed}, kRuns, speedups);
  }
  return Printed(speedups);
}

// The simpler strategies choose among the seeds and 500 variants drawn from all of `tiled`'s.
Speedups OnASimulatedGpu(double model_error) {
  constexpr int kRuns = 2;
  test::Simulation simulation(
      test::NvidiaGpu(90),
      {.listed = ParseShapeList("2048 2048 2048\n1024 512 1024\n2560 64 2560\n256 256 256")}, 30);
  simulation.model_error = model_error;
  const autogemm::Problem problem = simulation.space.ProblemOf(simulation.targets[0].key);
  Contest contest{simulation.space, {.workers = 4}, simulation.targets};
  contest.true_seconds = [&](const database::EntryKey& key, const autogemm::Variant& variant) {
    return simulation.Seconds(key, variant);
  };
  contest.measure = [&](const Request& request, testbed::Random& noise) {
    const double seconds = simulation.Seconds(request.key, request.variant);
    return Outcome{.seconds = seconds * (1 + 0.02 * noise.Normal())};
  };
  Speedups speedups;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    testbed::Random random(seed);
    std::vector<autogemm::Variant>& pool = contest.pool = {};
    for (autogemm::Variant variant = autogemm::ParseVariant("tiled"); pool.size() < 500;) {
      for (std::size_t index = 0; index < variant.config.size(); ++index) {
        const std::vector<int>& values = variant.family->Space()[index].values;
        variant.config[index] = values[random.Between(0, values.size() - 1)];
      }
      if (simulation.space.WorkOf(problem, variant)) pool.push_back(variant);
    }
    for (const Target& target : simulation.targets)
      pool.insert(pool.end(), target.seeds.begin(), target.seeds.end());
    contest.Run({.budget = 30, .seed = seed}, kRuns, speedups);
  }
  return Printed(speedups);
}

TEST(Replay, AnH100) {
  const Speedups speedups = OnRecording("h100.txt", Start::kOwnProfile);
  EXPECT_GT(speedups.shipped, 1.09);
  EXPECT_GT(speedups.shipped, 1.01 * speedups.random);
}

TEST(Replay, AnH100FromARadeonsSeeds) {
  const Speedups speedups = OnRecording("h100.txt", Start::kMisled);
  EXPECT_GT(speedups.shipped, 1.01 * speedups.random);
}

TEST(Replay, AnEpyc) {
  const Speedups speedups = OnRecording("epyc.txt", Start::kOwnProfile);
  EXPECT_GT(speedups.shipped, 1.06);
  EXPECT_GT(speedups.shipped, 1.02 * speedups.random);
}

TEST(Replay, AnEpycFromNeonsSeeds) {
  const Speedups speedups = OnRecording("epyc.txt", Start::kMisled);
  EXPECT_GT(speedups.shipped, 1.02 * speedups.random);
}

TEST(Replay, ASimulatedGpu) {
  const Speedups speedups = OnASimulatedGpu(1);
  EXPECT_GT(speedups.shipped, 1.2 * speedups.random);
}

TEST(Replay, ASimulatedGpuWhoseModelIsWrong) {
  const Speedups speedups = OnASimulatedGpu(4);
  EXPECT_GT(speedups.shipped, 2 * speedups.random);
}

// With few builds for each shape, what one shape has found has to serve the others.
TEST(Replay, TheBuiltInShapesOnASimulatedGpu) {
  constexpr int kRuns = 8;
  const auto speedup = [](const std::unique_ptr<Strategy>& strategy) {
    double log_mean = 0;
    for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
      test::Simulation simulation(test::NvidiaGpu(90), {.builtin = true}, 10);
      simulation.model_error = 2;
      simulation.options.seed = seed;
      test::FakeRunner runner({}, [&](const Request& asked) { return simulation.Measure(asked); });
      const SearchResult result =
          Search(simulation.space, simulation.targets, runner, simulation.options, *strategy);
      log_mean += std::log(simulation.Speedup(result)) / kRuns;
    }
    return std::exp(log_mean);
  };
  const double plain_greedy = speedup(std::make_unique<PlainGreedy>());
  const double shipped = speedup(MakeGreedyStrategy());
  std::printf("plain greedy %.3f, shipped %.3f\n", plain_greedy, shipped);
  EXPECT_GT(shipped, 1.05 * plain_greedy);
}

}  // namespace
}  // namespace clgemm::tuner
