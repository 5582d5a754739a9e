// The shipped strategy beside simpler ones, on timings that were recorded on a real device and on a
// simulated one. Each test prints the figures that docs/tuning.md quotes.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <iterator>
#include <map>
#include <span>
#include <sstream>

#include "autogemm/emit/embedded_file.hpp"
#include "library/tuner/search/search.hpp"
#include "test/autogemm/samples.hpp"
#include "test/tuner/simulation.hpp"

namespace clgemm {
std::span<const EmbeddedFile> RecordedTimings();
}  // namespace clgemm

namespace clgemm::tuner {
namespace {

using autogemm::Config;
using autogemm::DeviceTraits;
using autogemm::Problem;

constexpr std::size_t kFreeParameters = 3;  // The last ones: split_k, band and repack.

/// Its legal configurations are those that were recorded, so it does not change when the real
/// families do.
class RecordedFamily : public autogemm::Family {
 public:
  struct Timing {
    double seconds = 0;
    double estimate = 0;
  };
  using Timings = std::map<Config, Timing>;

  /// Each parameter's value is thought to be better or worse than it is, by about `model_error`.
  RecordedFamily(double model_error, std::uint64_t seed) : model_error_(model_error), seed_(seed) {
    std::istringstream text{std::string(RecordedTimings()[0].contents)};
    std::string line;
    while (std::getline(text, line) && line.starts_with('#')) continue;
    std::istringstream header(line);
    names_.assign(std::istream_iterator<std::string>(header), {});
    for (std::size_t column = 3; column + 2 < names_.size(); ++column) {
      space_.push_back({names_[column], {}, 0, ""});
    }
    while (std::getline(text, line)) Read(line);
    for (autogemm::Parameter& parameter : space_) std::ranges::sort(parameter.values);
  }

  std::string_view Name() const override { return "recorded"; }
  autogemm::Tier GetTier() const override { return autogemm::Tier::kPortable; }
  const autogemm::ParameterSpace& Space() const override { return space_; }

  autogemm::Refusal Refuses(const DeviceTraits& /*device*/, const Problem& problem,
                            const Config& config) const override {
    const auto found = shapes.find(database::KeyOf(problem));
    if (found != shapes.end() && found->second.contains(config)) return std::nullopt;
    return "it was not recorded";
  }

  // The eight that the model liked best.
  std::vector<Config> Seeds(const DeviceTraits& /*device*/, const Problem& problem) const override {
    const Timings& timings = shapes.at(database::KeyOf(problem));
    std::vector<Config> seeds;
    for (const auto& [config, timing] : timings) seeds.push_back(config);
    std::ranges::stable_sort(seeds, {},
                             [&](const Config& seed) { return timings.at(seed).estimate; });
    seeds.resize(8);
    return seeds;
  }

  double EstimateSeconds(const DeviceTraits& /*device*/, const Problem& problem,
                         const Config& config) const override {
    return shapes.at(database::KeyOf(problem)).at(config).estimate;
  }

  autogemm::Shape Footprint(const Problem& problem, const Config& /*config*/) const override {
    return problem.shape;
  }

  autogemm::Plan MakePlan(const DeviceTraits& /*device*/, const Problem& /*problem*/,
                          const Config& config) const override {
    autogemm::Launch launch{};
    for (std::size_t index = 0; index < config.size(); ++index) {
      if (index + kFreeParameters < config.size()) {
        launch.kernel.constants.push_back({space_[index].name, config[index]});
      } else {
        launch.arguments.push_back(autogemm::Argument::Long(config[index]));
      }
    }
    return {.launches = {launch}};
  }

  std::map<database::EntryKey, Timings> shapes;

 private:
  void Read(const std::string& line) {
    std::istringstream row(line);
    database::EntryKey key;
    row >> key.shape.m >> key.shape.n >> key.shape.k;
    Config config;
    double error = 0;
    for (autogemm::Parameter& parameter : space_) {
      row >> config.emplace_back();
      const auto value = static_cast<std::uint64_t>(config.back());
      error += model_error_ * testbed::Random((seed_ * 16 + config.size()) * 1024 + value).Normal();
      if (std::ranges::count(parameter.values, config.back()) == 0) {
        parameter.values.push_back(config.back());
      }
    }
    Timing microseconds;
    row >> microseconds.seconds >> microseconds.estimate;
    shapes[key][config] = {microseconds.seconds / 1e6,
                           microseconds.estimate / 1e6 * std::exp(error)};
  }

  double model_error_;
  std::uint64_t seed_;
  std::vector<std::string> names_;
  autogemm::ParameterSpace space_;
};

/// Tries all of a pool of variants: in the order of their estimates, or at random.
class Baseline : public Strategy {
 public:
  Baseline(const std::vector<autogemm::Variant>& pool, std::optional<std::uint64_t> random_seed)
      : pool_(pool), random_seed_(random_seed) {}

  void Propose(Scoreboard& scoreboard, Row& row) override {
    if (row.by_variant.size() > 2) return;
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

/// Geometric means over shapes and runs, by true times.
struct Speedups {
  double random = 1;
  double models_order = 1;
  double greedy = 1;
};

using TrueSeconds = std::function<double(const database::EntryKey&, const autogemm::Variant&)>;

// One of `runs` runs of each strategy. Four workers take a second for a build, and timings have
// noise of 2%.
void Compete(const Space& space, const std::vector<Target>& targets, const TrueSeconds& seconds,
             const std::vector<autogemm::Variant>& pool, const SearchOptions& options, int runs,
             Speedups& speedups) {
  const auto run = [&](const std::unique_ptr<Strategy>& strategy) {
    testbed::Random noise(options.seed);
    test::FakeRunner runner({.workers = 4}, [&](const Request& request) {
      return Outcome{.seconds =
                         seconds(request.key, request.variant) * (1 + 0.02 * noise.Normal())};
    });
    double gain = 0;
    for (const Finding& finding : Search(space, targets, runner, options, *strategy).findings) {
      const Target& target = finding.target;
      gain +=
          target.weight * std::log(seconds(target.key, target.untuned) /
                                   seconds(target.key, finding.winner.value_or(target.untuned)));
    }
    return std::exp(gain / runs);
  };
  speedups.random *= run(std::make_unique<Baseline>(pool, options.seed));
  speedups.models_order *= run(std::make_unique<Baseline>(pool, std::nullopt));
  speedups.greedy *= run(MakeGreedyStrategy());
}

Speedups Printed(const Speedups& speedups) {
  std::printf("random %.3f, the model's order %.3f, greedy %.3f\n", speedups.random,
              speedups.models_order, speedups.greedy);
  return speedups;
}

// The budget buys about 30 builds.
Speedups OnTheRecording(double model_error) {
  constexpr int kRuns = 8;
  Speedups speedups;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    const RecordedFamily family(model_error, seed);
    const Space space({}, 0);
    std::vector<Target> targets;
    std::vector<autogemm::Variant> pool;
    for (const auto& [key, timings] : family.shapes) {
      Target& target =
          targets.emplace_back(Target{key, 1 / static_cast<double>(family.shapes.size()), true});
      for (const Config& config : family.Seeds({}, space.ProblemOf(key)))
        target.seeds.push_back({&family, config});
      target.untuned = target.current = target.seeds[0];
      for (const auto& [config, timing] : timings) pool.push_back({&family, config});
    }
    const auto seconds = [&](const database::EntryKey& key, const autogemm::Variant& variant) {
      return family.shapes.at(key).at(variant.config).seconds;
    };
    Compete(space, targets, seconds, pool, {.budget = 10, .seed = seed}, kRuns, speedups);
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
  const auto seconds = [&](const auto& key, const auto& variant) {
    return simulation.Seconds(key, variant);
  };
  Speedups speedups;
  for (std::uint64_t seed = 1; seed <= kRuns; ++seed) {
    testbed::Random random(seed);
    std::vector<autogemm::Variant> pool;
    for (autogemm::Variant variant = autogemm::ParseVariant("tiled"); pool.size() < 500;) {
      for (std::size_t index = 0; index < variant.config.size(); ++index) {
        const std::vector<int>& values = variant.family->Space()[index].values;
        variant.config[index] = values[random.Between(0, values.size() - 1)];
      }
      if (simulation.space.WorkOf(problem, variant)) pool.push_back(variant);
    }
    for (const Target& target : simulation.targets)
      pool.insert(pool.end(), target.seeds.begin(), target.seeds.end());
    Compete(simulation.space, simulation.targets, seconds, pool, {.budget = 30, .seed = seed},
            kRuns, speedups);
  }
  return Printed(speedups);
}

// The recording is the trail of a search, so it holds few bad variants and random draws do well.
TEST(Replay, RecordedTimings) { EXPECT_GT(OnTheRecording(0).greedy, 1.15); }

TEST(Replay, RecordedTimingsFromBadSeeds) {
  const Speedups speedups = OnTheRecording(0.2);
  EXPECT_GT(speedups.greedy, 1.005 * speedups.random);
}

TEST(Replay, ASimulatedGpu) {
  const Speedups speedups = OnASimulatedGpu(1);
  EXPECT_GT(speedups.greedy, 1.2 * speedups.random);
}

TEST(Replay, ASimulatedGpuWhoseModelIsWrong) {
  const Speedups speedups = OnASimulatedGpu(4);
  EXPECT_GT(speedups.greedy, 2 * speedups.random);
}

}  // namespace
}  // namespace clgemm::tuner
