#include "autogemm/emit/description.hpp"

#include <fmt/core.h>

namespace clgemm::autogemm {

std::string Describe(const Problem& problem) {
  const Shape& shape = problem.shape;
  std::string text = NameOf(problem.Types());
  if (problem.c.type != DefaultOutputOf(problem.InputType())) {
    text += fmt::format(" to {}", NameOf(problem.c.type));
  }
  if (problem.mode != MathMode::kFp32) text += fmt::format(" {}", NameOf(problem.mode));
  text += fmt::format(" {}{} {}x{}x{}", LetterOf(problem.a.transpose),
                      LetterOf(problem.b.transpose), shape.m, shape.n, shape.k);
  if (shape.batch > 1) text += fmt::format(" batch {}", shape.batch);
  if (problem.HasGroups()) text += " of uneven groups";
  if (problem.epilogue != EpilogueSteps{}) {
    text += " with an epilogue";
  }
  return text;
}

}  // namespace clgemm::autogemm
