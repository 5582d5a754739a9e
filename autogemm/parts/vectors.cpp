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
  return VectorBytes(problem.Input(side), StoredRows(problem, side), max_elements);
}

bool IsAligned(const Problem& problem) {
  return std::min({ColumnAlignment(problem.a), ColumnAlignment(problem.b),
                   ColumnAlignment(problem.c)}) == kMaxAlignment;
}

int OutputVectorBytes(const Problem& problem, int max_elements) {
  return VectorBytes(problem.c, problem.shape.m, max_elements);
}

}  // namespace clgemm::autogemm
