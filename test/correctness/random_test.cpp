// The seeded random suite: every family and type against the higher-precision reference.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/correctness/round.hpp"
#include "test/correctness/settings.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

using testbed::Distribution;

testbed::Operands OperandsFor(const Trial& trial) {
  constexpr std::size_t kMostHostMultiplications = 4'000'000;
  const Call& call = trial.product.call;
  testbed::Random random(trial.data_seed);
  const Distribution distribution =
      random.Pick({Distribution::kNormal, Distribution::kNormal, Distribution::kNormal,
                   Distribution::kPositive, Distribution::kWideExponent});
  const std::size_t work = call.m * call.n * call.k * call.batch_count;
  if (work > kMostHostMultiplications * (SharedDevice().IsGpu() ? 16 : 1) && call.alpha != 0.0) {
    return testbed::OperandPool(testbed::InputTypesOf(call), trial.data_seed, distribution,
                                testbed::OperandPool::Periods::kShort)
        .For(trial.product);
  }
  // A tail shows stray writes. Without one, a checking simulator also sees stray reads.
  return RandomOperands(trial.product, trial.data_seed, distribution, random.Pick({0U, 64U}));
}

/// Runs one trial several times over the same buffers.
class TrialRun {
 public:
  explicit TrialRun(const Trial& trial)
      : trial_(trial),
        operands_(OperandsFor(trial)),
        buffers_(queue_, operands_),
        call_(buffers_.CallFor(trial.product)),
        options_(buffers_.OptionsFor(trial.product)) {
    options_.variant = trial.variant;
  }

  /// Empty if all is well.
  std::string FindFault() {
    const testbed::Array first = Run();
    if (std::string fault = Judge(first); !fault.empty()) return fault;
    if (const testbed::Array second = Run(); !SameBits(first, second)) {
      return "a second run gave other bits. " + Judge(second);
    }
    const std::size_t workspace_bytes = WorkspaceSize(queue_, call_, options_);
    if (workspace_bytes == 0) return "";
    // Scratch starts out as garbage, and these bytes are a NaN of every floating-point type.
    const std::vector<unsigned char> garbage(workspace_bytes, 0xff);
    const opencl::Buffer workspace =
        opencl::CreateBuffer(SharedDevice().context.get(), garbage.size(), garbage.data());
    options_.workspace = workspace.get();
    const testbed::Array third = Run();
    options_.workspace = nullptr;
    const std::string fault = SameBits(first, third) ? "" : Judge(third);
    return fault.empty() ? "" : "with a workspace full of NaNs: " + fault;
  }

 private:
  testbed::Array Run() const {
    buffers_.ResetC(operands_);
    Gemm(queue_, call_, options_);
    return buffers_.ReadC();
  }

  std::string Judge(const testbed::Array& result) const {
    const testbed::Verdict verdict = CheckAll(trial_.product, operands_, result);
    return verdict.Passed() ? "" : Describe(verdict);
  }

  cl_command_queue queue_ = SharedDevice().queue.get();
  const Trial& trial_;
  testbed::Operands operands_;
  testbed::DeviceOperands buffers_;
  Call call_;
  Options options_;
};

std::string FindFault(const Trial& trial) {
  try {
    return TrialRun(trial).FindFault();
  } catch (const Error& error) {
    return error.what();
  }
}

std::string Describe(const Trial& trial) {
  Options options = trial.product.ToOptions();
  options.variant = trial.variant;
  std::string plan = trial.variant;
  try {
    const Explanation chosen = Explain(SharedDevice().queue.get(), trial.product.ToCall(), options);
    plan = fmt::format("{} ({} launches)", chosen.variant, chosen.launches);
  } catch (const Error& error) {
    plan += fmt::format(" ({})", error.what());
  }
  return fmt::format("{}\n  {}", testbed::Describe(trial.product), plan);
}

/// A CPU's compiler takes seconds for a fast kernel, so a quick run leaves out the library's own
/// choice where it would repeat what its family's case has shown.
bool IsInQuickRun(const Subject& subject) {
  if (subject.mode == MathMode::kEmulated) return false;  // It has tests of its own.
  // Families share the code for these, so each kind is left to a GPU's and a CPU's.
  if (subject.grouping) {
    const std::string family = subject.FamilyName();
    if (family == "general_cpu") return subject.index == 0;
    if (family == "reference") return subject.index == 1 || subject.index == 3;
    if (family == "tiled") return subject.index == 1 || subject.index == 2;
    return family == "packed" && subject.index < 3;
  }
  // Each way of decoding gets a few formats. Behind a decoding launch one family is as good as
  // another.
  if (!subject.input.AreOrdinary()) {
    const std::string family = subject.FamilyName();
    if (family == "reference") return subject.index == 0 || subject.index == 6;
    if (family == "packed") return subject.index == 1 || subject.index == 5;
    if (family == "skinny") return subject.index == 4;
    if (family == "decoding") return subject.index == 0;
    return family == "streamed" && subject.index < 5 && subject.index != 3;
  }
  return subject.family != nullptr || subject.index == 0 || subject.mode == MathMode::kSplit;
}

using Random = SubjectTest;

constexpr const char* kTooDeep = "the family's problems are too deep for this driver's loops";

TEST_P(Random, MatchesTheReference) {
  const Settings& settings = GetSettings();
  if (settings.quick && !IsInQuickRun(GetParam())) GTEST_SKIP() << kNotInQuickRun;
  for (std::uint64_t round = 0; round < settings.cases; ++round) {
    const std::vector<Trial> trials = DrawRound(GetParam(), round);
    if (trials.empty() && SharedDevice().traits.loop_limit > 0) GTEST_SKIP() << kTooDeep;
    ASSERT_FALSE(trials.empty()) << "the family refused every problem";
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (settings.verbose) {
        fmt::print("{}\n", Describe(trials[i]));
        std::fflush(stdout);
      }
      const std::string fault = FindFault(trials[i]);
      if (fault.empty()) continue;
      ADD_FAILURE() << fmt::format(
          "{}\n  {}\n  after {} right results, on {}; to repeat: CLGEMM_TEST_SEED={} "
          "CLGEMM_TEST_CASES={} correctness_test --gtest_filter=*Random*/{}",
          Describe(trials[i]), fault, i, SharedDevice().traits.name, settings.seed, round + 1,
          GetParam().Name());
      break;  // The round's other problems would mostly show the same fault.
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Random, testing::ValuesIn(AllSubjects()), NameOfTest);
INSTANTIATE_TEST_SUITE_P(Mixed, Random, testing::ValuesIn(MixedSubjects()), NameOfTest);
INSTANTIATE_TEST_SUITE_P(Extended, Random, testing::ValuesIn(ExtendedSubjects()), NameOfTest);

using SplitK = SubjectTest;

TEST_P(SplitK, IsRightAndRepeatsItsBits) {
  if (GetSettings().quick && GetParam().index != 0) GTEST_SKIP() << kNotInQuickRun;
  if (SharedDevice().traits.compute_units == 1) GTEST_SKIP() << "one compute unit needs no split";
  const std::vector<Trial> trials = DrawSplitKRound(GetParam());
  if (trials.empty() && SharedDevice().traits.loop_limit > 0) GTEST_SKIP() << kTooDeep;
  ASSERT_FALSE(trials.empty()) << "the family split no problem";
  const auto any_has = [&](const char* setting) {
    return std::ranges::any_of(trials,
                               [&](const Trial& t) { return t.variant.ends_with(setting); });
  };
  EXPECT_EQ(any_has("merge=2"), any_has("merge=1"))
      << "a family that merges slices a last wave too";
  for (const Trial& trial : trials) ASSERT_EQ(FindFault(trial), "") << Describe(trial);
}

std::vector<Subject> SplittingSubjects() {
  std::vector<Subject> subjects = SubjectsOf({DataType::kFloat, DataType::kHalf});
  std::erase_if(subjects, [](const Subject& subject) {
    return subject.family == nullptr || !FindParameter(subject.family->Space(), "split_k") ||
           subject.FamilyName().starts_with("decoding");
  });
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(, SplitK, testing::ValuesIn(SplittingSubjects()), NameOfTest);

}  // namespace
}  // namespace clgemm::test
