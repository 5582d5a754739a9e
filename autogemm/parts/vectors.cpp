#include "autogemm/parts/vectors.hpp"

#include <algorithm>
#include <numeric>

namespace clgemm::autogemm {
namespace {

int VectorBytes(const Operand& operand, std::int64_t rows, int max_elements) {
  // Columns in scratch are padded to whole vectors, and those of inputs with zeros.
  const std::int64_t elements =
      operand.slot == Slot::kScratch ? max_elements : std::gcd(rows, std::int64_t{max_elements});
  const int bytes = static_cast<int>(elements) * SizeOf(operand.type);
  return std::max(std::gcd(bytes, ColumnAlignment(operand)), SizeOf(operand.type));
}

}  // namespace

int InputVectorBytes(const Problem& problem, Side side, int max_elements) {
  return VectorBytes(problem.Input(side), StoredRows(problem, side), max_elements);
}

int OutputVectorBytes(const Problem& problem, int max_elements) {
  return VectorBytes(problem.c, problem.shape.m, max_elements);
}

}  // namespace clgemm::autogemm
