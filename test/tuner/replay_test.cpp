// The strategy on timings that were recorded on a real device. The family is rebuilt from the
// record, so the test does not change when the real families do.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include "autogemm/emit/embedded_file.hpp"
#include "library/tuner/search/search.hpp"
#include "library/tuner/shapes/cells.hpp"
#include "test/tuner/fake_runner.hpp"

namespace clgemm {
std::span<const EmbeddedFile> RecordedTimings();
}  // namespace clgemm

namespace clgemm::tuner {
namespace {

using autogemm::Config;
using autogemm::DeviceTraits;
using autogemm::Problem;

constexpr std::size_t kFreeParameters = 3;  // The last ones: split_k, band and repack.

/// Its legal configurations are those that were recorded.
class RecordedFamily : public autogemm::Family {
 public:
  struct Timing {
    double seconds = 0;
    double estimate = 0;
  };
  using Timings = std::map<Config, Timing>;

  RecordedFamily() {
    const auto& [name, text] = RecordedTimings()[0];
    const std::vector<std::string> lines = DecodeLines(text);
    names_ = SplitWords(lines.at(1));
    for (std::size_t column = 3; column + 2 < names_.size(); ++column) {
      space_.push_back({names_[column], {}, 0, ""});
    }
    for (const std::string& line : std::span(lines).subspan(2)) {
      if (!line.empty()) Read(line);
    }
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
  std::set<Config> kernels;

 private:
  void Read(const std::string& line) {
    std::istringstream row(line);
    database::EntryKey key;
    row >> key.shape.m >> key.shape.n >> key.shape.k;
    Config config;
    for (autogemm::Parameter& parameter : space_) {
      row >> config.emplace_back();
      if (std::ranges::count(parameter.values, config.back()) == 0) {
        parameter.values.push_back(config.back());
      }
    }
    Timing microseconds;
    row >> microseconds.seconds >> microseconds.estimate;
    shapes[key][config] = {microseconds.seconds / 1e6, microseconds.estimate / 1e6};
    kernels.emplace(config.begin(), config.end() - kFreeParameters);
  }

  std::vector<std::string> names_;
  autogemm::ParameterSpace space_;
};

struct Replay {
  double untuned_loss = 1;  ///< Against the best recorded times: the geometric mean.
  double loss = 1;
  double share_built = 0;
};

Replay RunReplay(double budget, std::uint64_t seed) {
  const RecordedFamily family;
  Space space({}, 0);
  const double weight = 1 / static_cast<double>(family.shapes.size());
  std::vector<Target> targets;
  for (const auto& [key, timings] : family.shapes) {
    Target& target = targets.emplace_back(Target{key, weight});
    for (const Config& config : family.Seeds({}, space.ProblemOf(key))) {
      target.seeds.push_back({&family, config});
    }
    target.untuned = target.current = target.seeds[0];
  }
  test::FakeRunner runner({.workers = 4}, [&](const Request& request) {
    return Outcome{.seconds = family.shapes.at(request.key).at(request.variant.config).seconds};
  });
  const SearchResult result = Search(space, targets, runner, {.budget = budget, .seed = seed});

  Replay replay{.share_built = result.course.back().counts.builds /
                               static_cast<double>(family.kernels.size())};
  for (const Finding& finding : result.findings) {
    double best = finding.untuned_seconds;
    for (const auto& [config, timing] : family.shapes.at(finding.target.key)) {
      best = std::min(best, timing.seconds);
    }
    EXPECT_TRUE(finding.winner.has_value());
    replay.untuned_loss *= std::pow(finding.untuned_seconds / best, weight);
    replay.loss *= std::pow(finding.seconds / best, weight);
  }
  return replay;
}

TEST(Replay, AThirdOfTheKernelsGetsWithinThreePercentOfTheBest) {
  for (const std::uint64_t seed : {1U, 2U, 3U}) {
    const Replay replay = RunReplay(12, seed);
    EXPECT_GT(replay.untuned_loss, 1.2);
    EXPECT_LT(replay.loss, 1.03);
    EXPECT_LT(replay.share_built, 0.34);
  }
}

TEST(Replay, MoreTimeGivesABetterResult) { EXPECT_LT(RunReplay(12, 1).loss, RunReplay(4, 1).loss); }

}  // namespace
}  // namespace clgemm::tuner
