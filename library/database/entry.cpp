#include "library/database/entry.hpp"

#include <tuple>

namespace clgemm::database {
namespace {

auto SortOrder(const EntryKey& key) {
  return std::tie(key.type, key.mode, key.transpose_a, key.transpose_b, key.shape.batch,
                  key.shape.m, key.shape.n, key.shape.k);
}

// Conjugation costs nothing, so it does not change which variant is best.
Transpose WithoutConjugation(Transpose transpose) {
  return transpose == Transpose::kNo ? Transpose::kNo : Transpose::kYes;
}

}  // namespace

bool EntryKey::operator<(const EntryKey& other) const {
  return SortOrder(*this) < SortOrder(other);
}

EntryKey KeyOf(const autogemm::Problem& problem) {
  return {problem.Types(), problem.mode, WithoutConjugation(problem.a.transpose),
          WithoutConjugation(problem.b.transpose), problem.DecidingShape()};
}

autogemm::Problem ProblemOf(const EntryKey& key) {
  return autogemm::DenseProblem(key.type, key.mode, key.transpose_a, key.transpose_b, key.shape);
}

std::string TransposesOf(const EntryKey& key) {
  return {autogemm::LetterOf(key.transpose_a), autogemm::LetterOf(key.transpose_b)};
}

std::string ToString(const EntryKey& key) {
  const autogemm::Shape& shape = key.shape;
  std::string text = NameOf(key.type);
  // "half fp32" would read as a pair of types.
  if (key.type.Plain() == DataType::kFloat || key.mode != MathMode::kFp32)
    text.append(" ").append(autogemm::NameOf(key.mode));
  text.append(" ").append(TransposesOf(key));
  text.append(" ").append(std::to_string(shape.m));
  text.append("x").append(std::to_string(shape.n));
  text.append("x").append(std::to_string(shape.k));
  if (shape.batch > 1) text.append(" batch ").append(std::to_string(shape.batch));
  return text;
}

Device DeviceOf(const autogemm::DeviceTraits& traits) {
  const std::string chip = traits.chip.empty() ? "" : " [" + traits.chip + "]";
  return {traits.name + chip, traits.architecture, traits.platform, traits.driver_version};
}

}  // namespace clgemm::database
