#include "autogemm/parts/vectors.hpp"

#include <algorithm>

namespace clgemm::autogemm {
namespace {

int VectorBytes(const Operand& operand, std::int64_t rows, int max_elements) {
  // Columns in scratch are padded to whole vectors, and those of inputs with zeros.
  const int ragged = operand.slot == Slot::kScratch ? 0 : static_cast<int>(rows % kMaxAlignment);
  const int bytes = (ragged | max_elements) * SizeOf(operand.type) | ColumnAlignment(operand);
  return std::max(bytes & -bytes, SizeOf(operand.type));
}

}  // namespace

int InputVectorBytes(const Problem& problem, Side side, int max_elements) {
  // A counted group may start and end anywhere.
  if (IsCounted(problem, side) && !IsKMajor(problem, side)) max_elements = 1;
  return VectorBytes(problem.Input(side), StoredRows(problem, side), max_elements);
}

bool IsAligned(const Problem& problem) {
  return std::min({ColumnAlignment(problem.a), ColumnAlignment(problem.b),
                   ColumnAlignment(problem.c)}) == kMaxAlignment;
}

int OutputVectorBytes(const Problem& problem, int max_elements) {
  if (IsCounted(problem, Side::kA)) max_elements = 1;
  const int bytes = VectorBytes(problem.c, problem.shape.m, max_elements);
  if (!problem.epilogue.addend) return bytes;
  return std::min(bytes, VectorBytes(problem.addend, problem.shape.m, max_elements));
}

}  // namespace clgemm::autogemm
