// The search as a whole, on simulated devices: its budget, its promises, and what it survives.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "test/autogemm/samples.hpp"
#include "test/tuner/simulation.hpp"

namespace clgemm::tuner {
namespace {

using test::FakeRunner;
using test::Machine;
using test::Simulation;

constexpr Machine kTwoCores{.workers = 2, .builds_disturb_timing = true, .build_seconds = 2};
constexpr Machine kWorkstation{.workers = 4};

// Few shapes keep the tests quick.
Simulation OnGpu(double budget = 20) {
  return {test::NvidiaGpu(90),
          {.listed = ParseShapeList("4096 4096 4096 NN\n1000 1000 1000 NN\n10 500 64 NN\n"
                                    "4096 1 4096 TN\n2560 64 2560 NT\n")},
          budget};
}

FakeRunner Sound(Simulation& simulation, const Machine& machine = kWorkstation) {
  return {machine, [&](const Request& request) { return simulation.Measure(request); }};
}

std::vector<Result> Select(const std::vector<Result>& log, Task task) {
  std::vector<Result> results;
  std::ranges::copy_if(log, std::back_inserter(results), [&](const Result& result) {
    return result.request.task == task && result.outcome.status != Status::kAbandoned;
  });
  return results;
}

bool IsBaseline(const Simulation& simulation, const autogemm::Variant& variant) {
  return std::ranges::count(simulation.targets, variant, &Target::untuned) > 0;
}

void ExpectAWinnerEverywhere(const SearchResult& result) {
  for (const Finding& finding : result.findings) {
    ASSERT_TRUE(finding.winner.has_value()) << ToString(finding.target.key);
  }
}

TEST(Search, KeepsItsBudgetAndBeatsTheDefaults) {
  for (const bool on_cpu : {false, true}) {
    Simulation simulation = on_cpu ? Simulation(test::Cpu(16), {.builtin = true}, 120)
                                   : Simulation(test::NvidiaGpu(90), {.builtin = true}, 10);
    FakeRunner runner = Sound(simulation, on_cpu ? kTwoCores : Machine{.build_seconds = 0.7});
    const SearchResult result = simulation.Run(runner);
    ExpectAWinnerEverywhere(result);
    EXPECT_NEAR(runner.Now() / simulation.options.budget, 1, 0.1);
    EXPECT_GT(simulation.Speedup(result), 1.03);
    EXPECT_EQ(runner.disturbed_timings, 0);
    EXPECT_LT(result.kernels, std::ssize(result.findings));
  }
}

TEST(Search, OnACpuThatIsOftenSlowedDownTheGainThatItReportsIsReal) {
  Simulation simulation(test::Cpu(16), {.builtin = true}, 120);
  FakeRunner runner(kTwoCores, [&](const Request& request) {
    testbed::Random spell(static_cast<std::uint64_t>(runner.Now() * 20));
    Outcome outcome = simulation.Measure(request);
    if (spell.Chance(0.5)) outcome.seconds *= 1 + spell.Uniform();
    return outcome;
  });
  const SearchResult result = simulation.Run(runner);
  double reported = 1;
  for (const Finding& finding : result.findings) {
    reported *= std::pow(finding.untuned_seconds / finding.seconds, finding.target.weight);
  }
  EXPECT_GT(simulation.Speedup(result), 1.02);
  EXPECT_NEAR(reported, simulation.Speedup(result), 0.03);
}

TEST(Search, AStallInTheFirstTimingIsNotReportedAsAGain) {
  Simulation simulation = OnGpu();
  std::set<database::EntryKey> stalled;
  FakeRunner runner(kWorkstation, [&](const Request& request) {
    Outcome outcome = simulation.Measure(request);
    if (request.task == Task::kTime && stalled.insert(request.key).second) outcome.seconds += 2e-3;
    return outcome;
  });
  const SearchResult result = simulation.Run(runner);
  ExpectAWinnerEverywhere(result);
  double reported = 1;
  for (const Finding& finding : result.findings) {
    reported *= std::pow(finding.untuned_seconds / finding.seconds, finding.target.weight);
  }
  EXPECT_NEAR(reported, simulation.Speedup(result), 0.03);
}

TEST(Search, TimesEachBuildOnManyShapes) {
  Simulation simulation(test::Cpu(16), {.builtin = true}, 120);
  FakeRunner runner = Sound(simulation, kTwoCores);
  const Counts counts = simulation.Run(runner).course.back().counts;
  EXPECT_GT(counts.timings, 10 * counts.builds);
}

TEST(Search, AWinnerNeverLosesToTheDefaultEvenIfTimingsAreNonsense) {
  Simulation simulation = OnGpu();
  testbed::Random random(3);
  FakeRunner runner(kWorkstation, [&](const Request&) {
    return Outcome{.seconds = 1e-4 * (1 + random.Uniform())};
  });
  for (const Finding& finding : simulation.Run(runner).findings) {
    EXPECT_GT(finding.seconds, 0);
    EXPECT_LE(finding.seconds, finding.untuned_seconds);
  }
}

TEST(Search, TakesOneKernelWhereAllAreAsFast) {
  Simulation simulation(test::NvidiaGpu(90),
                        {.listed = ParseShapeList("512 512 512\n640 512 512\n512 768 512\n")}, 10);
  const autogemm::Variant slow =
      autogemm::ParseVariant("tiled tile_m=16 tile_n=16 thread_m=1 thread_n=1");
  for (Target& target : simulation.targets) target.untuned = target.current = slow;
  testbed::Random random(3);
  FakeRunner runner(kWorkstation, [&](const Request& request) {
    return Outcome{.seconds =
                       (request.variant == slow ? 3e-5 : 2e-5) * (1 + 0.005 * random.Uniform())};
  });
  EXPECT_LE(simulation.Run(runner).kernels, 2);  // The second adds up a split k.
}

TEST(Search, CandidatesThatHangOrCrashCostOnlyThemselves) {
  for (const Task task : {Task::kBuild, Task::kTime}) {
    for (const Status fault : {Status::kTimedOut, Status::kCrashed, Status::kRefused}) {
      Simulation simulation = OnGpu();
      const auto is_bad = [&](const autogemm::Variant& variant) {
        return variant.config[0] == 64 && !IsBaseline(simulation, variant);
      };
      FakeRunner runner(kWorkstation, [&](const Request& request) {
        return request.task == task && is_bad(request.variant) ? Outcome{.status = fault}
                                                               : simulation.Measure(request);
      });
      const SearchResult result = simulation.Run(runner);
      ExpectAWinnerEverywhere(result);
      EXPECT_FALSE(result.failures.empty());
      EXPECT_LE(runner.Now(), 1.1 * simulation.options.budget);
      std::set<std::string> failed;
      for (const auto& [request, outcome] : result.failures) {
        EXPECT_TRUE(failed.insert(ToString(request.key) + ToString(request.variant)).second);
      }
    }
  }
}

TEST(Search, TunesTheOtherFamiliesIfTheDriverRefusesOneAndSaysSo) {
  Simulation simulation(test::Cpu(16), {.listed = ParseShapeList("200 200 200")}, 25);
  FakeRunner runner(kTwoCores, [&](const Request& request) {
    return request.variant.family->Name() == "packed" ? Outcome{.status = Status::kRefused}
                                                      : simulation.Measure(request);
  });
  const SearchResult result = simulation.Run(runner);
  ExpectAWinnerEverywhere(result);
  EXPECT_EQ(result.broken_families, std::vector<std::string>{"packed for float"});
  EXPECT_GT(runner.Now(), 20);
}

TEST(Search, OnABusyMachineEveryShapeComesFirstAndTheBudgetIsUsed) {
  std::string list;
  for (int index = 1; index <= 31; ++index) {
    list +=
        fmt::format("{} {} 256 {}\n", 24 * index, 1 + 40 * (index % 7), index % 2 ? "NN" : "TN");
  }
  Simulation simulation(test::Cpu(16), {.listed = ParseShapeList(list)}, 30);
  std::set<std::size_t> baselines;
  for (const Target& target : simulation.targets) {
    const auto work =
        simulation.space.WorkOf(simulation.space.ProblemOf(target.key), target.untuned);
    baselines.insert(autogemm::KernelSpecHash()(work.value().kernels.at(0)));
  }
  // Building what these shapes run today takes up to four fifths of the budget.
  Machine machine = kTwoCores;
  const std::size_t builds_per_core = baselines.size() / 2 + 2;
  machine.build_seconds = 24.0 / static_cast<double>(builds_per_core);
  FakeRunner runner = Sound(simulation, machine);
  ExpectAWinnerEverywhere(simulation.Run(runner));
  // What is left is too short for another build and its timings.
  EXPECT_GT(runner.Now() + machine.build_seconds + 1, 30);
  EXPECT_LT(runner.Now(), 33);
}

TEST(Search, TimesTheCallThatTheProgramMakesMost) {
  const std::string details = " output_type=float lda=520 beta=1 bias=row activation=relu";
  Simulation simulation(
      test::NvidiaGpu(90),
      {.listed = ParseShapeList("512 512 512 half count=3\n512 512 512 half count=4" + details)},
      5);
  FakeRunner runner = Sound(simulation);
  ExpectAWinnerEverywhere(simulation.Run(runner));
  for (const Result& result : runner.log) ASSERT_EQ(ToString(result.request.details), details);
}

TEST(Search, ABuildThatNeverEndsLeavesTimeForTheRestOfItsBatch) {
  Simulation simulation(test::Cpu(16), {.listed = ParseShapeList("256 256 256 NN\n256 256 256 TT")},
                        20);
  Machine machine = kTwoCores;
  machine.timeout = 1000;
  FakeRunner runner(machine, [&](const Request& request) {
    return request.key.transpose_a == Transpose::kYes ? Outcome{.status = Status::kTimedOut}
                                                      : simulation.Measure(request);
  });
  const SearchResult result = simulation.Run(runner);
  EXPECT_TRUE(result.findings[0].winner.has_value());
  EXPECT_FALSE(result.findings[1].winner.has_value());
  EXPECT_LE(runner.Now(), 22);
}

TEST(Search, AVariantThatIsFastButWrongNeverWins) {
  Simulation simulation = OnGpu();
  std::set<std::string> wrong;
  FakeRunner runner(kWorkstation, [&](const Request& request) {
    Outcome outcome = simulation.Measure(request);
    const std::string name = ToString(request.variant);
    if (wrong.size() < 3 && !IsBaseline(simulation, request.variant)) wrong.insert(name);
    if (!wrong.contains(name)) return outcome;
    if (request.task == Task::kVerify) outcome.status = Status::kWrong;
    outcome.seconds /= 10;
    return outcome;
  });
  const SearchResult result = simulation.Run(runner);
  ExpectAWinnerEverywhere(result);
  EXPECT_FALSE(result.failures.empty());
  const std::vector<Result> checks = Select(runner.log, Task::kVerify);
  for (const Finding& finding : result.findings) {
    EXPECT_TRUE(std::ranges::any_of(checks, [&](const Result& check) {
      return check.request.variant == finding.winner && check.outcome.status == Status::kOk;
    }));
  }
}

TEST(Search, AFewNeighboursDoubleOrHalveTwoParameters) {
  Simulation simulation(test::NvidiaGpu(90), {.listed = ParseShapeList("1024 1024 1024")}, 10);
  Scoreboard scoreboard(simulation.space, simulation.targets);
  Row& row = scoreboard.rows[0];
  row.seeded = true;
  const autogemm::Variant& leader = row.untuned->variant;
  scoreboard.Record({{Task::kTime, row.target.key, leader}, {.seconds = 1e-4}});
  MakeGreedyStrategy()->Propose(scoreboard, row);
  int leaps = 0;
  for (const Candidate* candidate : row.untimed) {
    std::vector<double> factors;
    for (std::size_t index = 0; index < leader.config.size(); ++index) {
      const double value = candidate->variant.config[index];
      if (value != leader.config[index]) factors.push_back(value / leader.config[index]);
    }
    if (factors.size() == 1) continue;
    ++leaps;
    EXPECT_EQ(std::ranges::count(factors, 2) + std::ranges::count(factors, 0.5), 2);
    EXPECT_EQ(factors.size(), 2U);
  }
  EXPECT_GT(leaps, 0);
  EXPECT_LE(leaps, 4);
}

// Also not once it has been timed on a smaller one.
TEST(Search, ASlowCandidateNeverMeetsTheLargeProblem) {
  Simulation simulation(test::NvidiaGpu(90),
                        {.listed = ParseShapeList("8192 8192 8192\n128 128 128")}, 20);
  const Target& large = simulation.targets[1];
  const autogemm::Problem problem = simulation.space.ProblemOf(large.key);
  const autogemm::Variant usual = large.untuned;
  const autogemm::KernelSpec fast = simulation.space.WorkOf(problem, usual)->kernels.at(0);
  FakeRunner runner(kWorkstation, [&](const Request& request) {
    Outcome outcome = simulation.Measure(request);
    const Work work = simulation.space.WorkOf(problem, request.variant).value();
    if (std::ranges::count(work.kernels, fast) == 0) outcome.seconds *= 200;
    return outcome;
  });
  const SearchResult result = simulation.Run(runner);
  ExpectAWinnerEverywhere(result);
  EXPECT_GT(Select(runner.log, Task::kScreen).size(), 20U);
  // A display's watchdog allows about two seconds; these would take seven.
  for (const Result& timing : runner.log) EXPECT_LT(timing.outcome.seconds, 1);
}

TEST(Search, AnExistingEntryStaysIfItVerifiesAndWins) {
  for (const auto& [factor, verifies, stays] :
       {std::tuple{0.2, true, true}, {0.2, false, false}, {2.0, true, false}}) {
    Simulation simulation(test::NvidiaGpu(90), {.listed = ParseShapeList("1024 1024 1024")}, 10);
    const autogemm::Variant entry = autogemm::ParseVariant("tiled tile_m=48 tile_n=96 thread_m=12");
    Target& target = simulation.targets[0];
    target.current = entry;
    const double seconds = factor * simulation.Seconds(target.key, target.untuned);
    const Status verdict = verifies ? Status::kOk : Status::kWrong;
    FakeRunner runner(kWorkstation, [&](const Request& request) {
      if (request.variant != entry) return simulation.Measure(request);
      return Outcome{request.task == Task::kVerify ? verdict : Status::kOk, seconds};
    });
    const Finding finding = simulation.Run(runner).findings[0];
    EXPECT_TRUE(finding.winner.has_value());
    EXPECT_EQ(finding.winner == entry, stays);
    EXPECT_EQ(finding.current_failed, !verifies);
  }
}

TEST(Search, AnExistingEntryIsNotGivenUpForATimeoutOrWithoutAContest) {
  for (const Status status : {Status::kTimedOut, Status::kOk}) {
    Simulation simulation(test::NvidiaGpu(90), {.listed = ParseShapeList("1024 1024 1024")}, 1000);
    const autogemm::Variant entry = autogemm::ParseVariant("tiled tile_m=48 tile_n=96 thread_m=12");
    Target& target = simulation.targets[0];
    target.current = entry;
    const double seconds = 1.5 * simulation.Seconds(target.key, target.untuned);
    FakeRunner runner(kWorkstation, [&](const Request& request) {
      return request.variant == entry ? Outcome{status, seconds} : simulation.Measure(request);
    });
    simulation.options.interrupted = [&] { return runner.Now() > 10; };
    const Finding finding = simulation.Run(runner).findings[0];
    EXPECT_FALSE(finding.current_failed);
    // With no winner the entry stays, too.
    EXPECT_EQ(finding.winner.value_or(entry) == entry, status == Status::kOk);
  }
}

TEST(Search, AnInterruptedRunVerifiesWhatItHasAndTheNextCarriesOn) {
  Simulation simulation = OnGpu(1000);
  FakeRunner first = Sound(simulation);
  simulation.options.interrupted = [&] { return first.Now() > 10; };
  const SearchResult cut_short = simulation.Run(first);
  EXPECT_TRUE(cut_short.interrupted);
  EXPECT_LT(first.Now(), 12);
  ExpectAWinnerEverywhere(cut_short);

  simulation.options = {.budget = 10, .history = first.log};
  FakeRunner second = Sound(simulation);
  const SearchResult resumed = simulation.Run(second);
  EXPECT_GT(simulation.Speedup(resumed), simulation.Speedup(cut_short));
  const std::vector<Result> old_builds = Select(first.log, Task::kBuild);
  for (const Result& build : Select(second.log, Task::kBuild)) {
    EXPECT_TRUE(std::ranges::none_of(old_builds, [&](const Result& old) {
      return old.request.variant == build.request.variant && old.request.key == build.request.key;
    }));
  }
}

TEST(Search, ResultsForAnotherFormOfTheCallAreNotTakenUp) {
  Simulation plain(test::NvidiaGpu(90), {.listed = ParseShapeList("512 512 512")}, 5);
  FakeRunner first = Sound(plain);
  plain.Run(first);

  Simulation fused(test::NvidiaGpu(90), {.listed = ParseShapeList("512 512 512 bias=row")}, 5);
  fused.options.history = first.log;
  FakeRunner second = Sound(fused);
  const SearchResult result = fused.Run(second);
  ExpectAWinnerEverywhere(result);
  EXPECT_EQ(result.course.back().counts.builds, std::ssize(Select(second.log, Task::kBuild)));
  EXPECT_FALSE(Select(second.log, Task::kVerify).empty());
}

TEST(Search, SpendsItsTimeWhereTheProgramDoes) {
  for (const bool first_is_hot : {true, false}) {
    Simulation simulation(test::NvidiaGpu(90),
                          {.listed = ParseShapeList(
                               first_is_hot ? "512 512 512 NN count=900\n512 512 512 TT count=1"
                                            : "512 512 512 NN count=1\n512 512 512 TT count=900")},
                          20);
    FakeRunner runner = Sound(simulation);
    simulation.Run(runner);
    std::map<bool, int> builds;
    for (const Result& build : Select(runner.log, Task::kBuild)) {
      ++builds[(build.request.key.transpose_a == Transpose::kNo) == first_is_hot];
    }
    EXPECT_GT(builds[true], 3 * builds[false]);
  }
}

TEST(Search, EndsEarlyWhenNothingIsLeftToTry) {
  Simulation simulation(test::NvidiaGpu(90), {.listed = ParseShapeList("64 64 64\n8 8 8")}, 1000);
  for (Target& target : simulation.targets) {
    target = {target.key, target.weight, true, autogemm::ReferenceVariant(),
              autogemm::ReferenceVariant()};
  }
  FakeRunner runner = Sound(simulation);
  ExpectAWinnerEverywhere(simulation.Run(runner));
  EXPECT_LT(runner.Now(), 100);
}

}  // namespace
}  // namespace clgemm::tuner
