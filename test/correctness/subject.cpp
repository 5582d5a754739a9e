#include "test/correctness/subject.hpp"

#include <algorithm>
#include <array>

#include "autogemm/families/registry.hpp"
#include "library/runtime/support/call_details.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {

using autogemm::Problem;
using autogemm::Variant;

std::string Subject::FamilyName() const {
  return family == nullptr ? "selected" : std::string(family->Name());
}

std::string Subject::Name() const {
  std::string name = FamilyName().append("_").append(NameOf(input));
  if (output != autogemm::DefaultOutputOf(input.Plain())) {
    name.append("_to_").append(autogemm::NameOf(output));
  }
  if (grouping)
    name.append("_groups_").append(runtime::kGroupingNames.at(static_cast<std::size_t>(*grouping)));
  if (mode != MathMode::kFp32) name.append("_").append(autogemm::NameOf(mode));
  std::ranges::replace(name, '-', '_');
  std::ranges::replace(name, '+', '_');
  return name;
}

Problem Subject::DenseProblem(Transpose transpose_a, Transpose transpose_b,
                              const autogemm::Shape& shape) const {
  Problem problem = autogemm::DenseProblem(input, mode, transpose_a, transpose_b, shape);
  problem.SetOutputType(output);
  return problem;
}

std::vector<Variant> Subject::Seeds(const Problem& problem) const {
  const autogemm::DeviceTraits& device = SharedDevice().traits;
  std::vector<autogemm::Config> configs = StartingPoints(*family, device, problem);
  // A portable family runs anywhere, with the seeds of a GPU that has some.
  for (const char* architecture : {"sm_90", "mali"}) {
    if (!configs.empty() || family->GetTier() > autogemm::Tier::kPortable) break;
    autogemm::DeviceTraits as_gpu = device;
    as_gpu.kind = autogemm::DeviceKind::kGpu;
    as_gpu.architecture = architecture;
    configs = StartingPoints(*family, as_gpu, problem);
  }
  if (const auto config = family->Conservative(device, problem)) configs.push_back(*config);
  if (family->Space().empty()) configs = {{}};

  std::vector<Variant> variants;
  for (autogemm::Config& config : configs) {
    Variant variant{family, std::move(config)};
    if (!variant.Refuses(device, problem)) variants.push_back(std::move(variant));
  }
  return variants;
}

std::optional<std::string> Subject::BestVariant(const Problem& problem) const {
  if (family == nullptr) return "";
  const std::vector<Variant> seeds = Seeds(problem);
  if (seeds.empty()) return std::nullopt;
  return ToString(std::ranges::min(seeds, {}, [&](const Variant& seed) {
    return seed.EstimateSeconds(SharedDevice().traits, problem);
  }));
}

std::vector<Subject> AllSubjects() {
  std::vector<const autogemm::Family*> families = {nullptr};
  families.insert(families.end(), autogemm::Families().begin(), autogemm::Families().end());
  std::vector<Subject> subjects;
  for (const autogemm::Family* family : families) {
    std::size_t index = 0;
    // The other families compute that mode as they do fp32.
    if (family != nullptr && family->Name() == "emulated") {
      for (const DataType input : autogemm::kInputTypes) {
        if (!autogemm::AppliesTo(MathMode::kEmulated, input)) continue;
        subjects.push_back({family, input, input, MathMode::kEmulated, index++});
      }
      continue;
    }
    for (const DataType input : autogemm::kInputTypes) {
      subjects.push_back(
          {family, input, autogemm::DefaultOutputOf(input), MathMode::kFp32, index++});
    }
    for (const DataType input : {DataType::kHalf, DataType::kBFloat16}) {
      subjects.push_back({family, input, DataType::kFloat, MathMode::kFp32, index++});
    }
    for (const MathMode mode : {MathMode::kSplit, MathMode::kTf32}) {
      subjects.push_back({family, DataType::kFloat, DataType::kFloat, mode, index++});
    }
  }
  return subjects;
}

std::vector<Subject> MixedSubjects() {
  using enum DataType;
  // A row-major call exchanges A and B, so kernels see the weights on the side that is given here.
  constexpr auto kKinds =
      std::to_array<std::array<DataType, 3>>({{kQ4_K, kFloat, kFloat},
                                              {kBFloat16, kQ6_K, kBFloat16},
                                              {kQ4_0, kHalf, kFloat},
                                              {kHalf, kQ8_0, kHalf},
                                              {kFloat, kHalf, kFloat},
                                              {kFloat8E4M3, kFloat8E4M3, kBFloat16},
                                              {kFloat8E5M2, kFloat8E4M3, kFloat},
                                              {kFloat8E5M2, kBFloat16, kBFloat16},
                                              {kHalf, kBFloat16, kHalf},
                                              {kBFloat16, kFloat, kFloat},
                                              {kQ4_K, kBFloat16, kBFloat16},
                                              {kFloat, kQ4_0, kFloat},
                                              {kQ6_K, kHalf, kHalf},
                                              {kQ8_0, kBFloat16, kFloat},
                                              {kFloat8E5M2, kFloat8E5M2, kHalf},
                                              {kHalf, kFloat8E4M3, kHalf}});
  std::vector<Subject> subjects;
  for (const Subject& first : AllSubjects()) {
    if (first.index != 0) continue;
    for (std::size_t index = 0; const auto& [a, b, output] : kKinds) {
      const Subject subject{first.family, {a, b}, output, first.mode, index++};
      if (autogemm::AppliesTo(first.mode, subject.input.Plain())) subjects.push_back(subject);
    }
  }
  return subjects;
}

std::vector<Subject> ExtendedSubjects() {
  using enum DataType;
  using enum autogemm::Grouping;
  struct Kind {
    autogemm::InputTypes input;
    DataType output;
    autogemm::Grouping grouping;
  };
  constexpr auto kKinds = std::to_array<Kind>({{kInt8, kHalf, kNone},
                                               {kFloat, kFloat, kListed},
                                               {kBFloat16, kBFloat16, kCountedColumns},
                                               {kHalf, kHalf, kCountedRows},
                                               {kFloat, kFloat, kNone},
                                               {kHalf, kHalf, kNone},
                                               {kDouble, kDouble, kNone},
                                               {kComplexFloat, kComplexFloat, kListed},
                                               {kInt8, kFloat, kCountedColumns},
                                               {kInt8, kBFloat16, kListed},
                                               {kInt8, kInt32, kNone},
                                               {kFloat8E4M3, kBFloat16, kNone},
                                               {kFloat8E4M3, kHalf, kCountedColumns},
                                               {{kQ4_K, kFloat}, kFloat, kCountedColumns}});
  std::vector<Subject> subjects;
  for (const Subject& first : AllSubjects()) {
    if (first.index != 0) continue;
    const bool takes_groups = first.family == nullptr || first.family->AsGeneral() == nullptr;
    for (std::size_t index = 0; const auto& [input, output, grouping] : kKinds) {
      const Subject subject{first.family, input, output, first.mode, index++, grouping};
      if (first.mode == MathMode::kEmulated &&
          (grouping != kNone || !autogemm::AppliesTo(first.mode, input.Plain())))
        continue;
      if (takes_groups || grouping == kNone) subjects.push_back(subject);
    }
  }
  return subjects;
}

std::vector<Subject> SubjectsOf(std::initializer_list<DataType> inputs) {
  std::vector<Subject> subjects = AllSubjects();
  std::erase_if(subjects, [&](const Subject& subject) {
    return std::ranges::count(inputs, subject.input.a) == 0 ||
           subject.output != autogemm::DefaultOutputOf(subject.input.a);
  });
  return subjects;
}

void SubjectTest::SetUp() {
  const Subject& subject = GetParam();
  if (!SharedDevice().Supports(subject.input.a)) GTEST_SKIP() << "the device has no FP64";
  if (subject.family == nullptr) return;

  const auto has_seeds = [&](MathMode mode) {
    return std::ranges::any_of(std::array{1, 8, 256}, [&](int n) {
      Problem problem = subject.DenseProblem(Transpose::kYes, Transpose::kNo, {256, n, 256});
      problem.mode = mode;
      problem.listed = subject.grouping == autogemm::Grouping::kListed;
      return !subject.Seeds(problem).empty();
    });
  };
  if (!has_seeds(subject.mode)) {
    // Otherwise a mistake in a family's Check could make it skip all of its tests.
    const bool must_run = subject.family->GetTier() <= autogemm::Tier::kPortable &&
                          subject.index == 0 &&
                          subject.input.AreMixed() == (subject.FamilyName() == "decoding") &&
                          SharedDevice().traits.loop_limit == 0 &&
                          SharedDevice().traits.max_work_group_size >= 1024 &&
                          SharedDevice().traits.kind == autogemm::DeviceKind::kCpu;
    ASSERT_FALSE(must_run) << "a portable family must run float on a CPU";
    GTEST_SKIP() << "the family does not take this type on this device";
  }
  if (subject.mode != MathMode::kFp32 && has_seeds(MathMode::kFp32)) {
    GTEST_SKIP() << "the family computes this mode as it does fp32";
  }
}

}  // namespace clgemm::test
