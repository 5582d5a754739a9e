// What one test case covers: a kernel family, or the library's own choice, with one kind of call.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include "autogemm/families/variant.hpp"

namespace clgemm::test {

struct Subject {
  const autogemm::Family* family = nullptr;  ///< Null leaves the choice to the library.
  autogemm::InputTypes input{};
  DataType output = DataType::kFloat;
  MathMode mode = MathMode::kFp32;
  std::size_t index = 0;  ///< Among the subjects of its family.
  /// If set, its calls have the rarer steps of the epilogue too, and these groups.
  std::optional<autogemm::Grouping> grouping{};

  std::string FamilyName() const;
  /// "tiled_half_to_float", "selected_float_split".
  std::string Name() const;

  autogemm::Problem DenseProblem(Transpose transpose_a, Transpose transpose_b,
                                 const autogemm::Shape& shape) const;

  /// The family's seeds and conservative configuration that the shared device can run. A CPU also
  /// gets those for a GPU, so that GPU families are tested without one.
  std::vector<autogemm::Variant> Seeds(const autogemm::Problem& problem) const;

  /// Options::variant for the family's most promising seed; empty for the library's own choice.
  /// No value if the family cannot run the problem.
  std::optional<std::string> BestVariant(const autogemm::Problem& problem) const;
};

/// Every registered family and the library's own choice, each with every type and math mode.
std::vector<Subject> AllSubjects();

/// Every family and the library's own choice, with each kind of mixed inputs and of FP8.
std::vector<Subject> MixedSubjects();

/// The same families, with scales, an addend and the like, and with each kind of groups.
std::vector<Subject> ExtendedSubjects();

/// Those with one of these types for both input and output.
std::vector<Subject> SubjectsOf(std::initializer_list<DataType> inputs);

/// Skips a subject that the device lacks, or whose math mode means nothing to its family.
class SubjectTest : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override;
};

inline std::string NameOfTest(const testing::TestParamInfo<Subject>& info) {
  return info.param.Name();
}

inline void PrintTo(const Subject& subject, std::ostream* stream) { *stream << subject.Name(); }

}  // namespace clgemm::test
