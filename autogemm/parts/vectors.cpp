#include "autogemm/parts/vectors.hpp"

#include <algorithm>
#include <numeric>

namespace clgemm::autogemm {
namespace {

int VectorBytes(const Operand& operand, DataType type, std::int64_t rows, int max_elements) {
  // Columns in scratch are padded to whole vectors, and those of inputs with zeros.
  const std::int64_t elements =
      operand.slot == Slot::kScratch ? max_elements : std::gcd(rows, std::int64_t{max_elements});
  const int bytes = static_cast<int>(elements) * SizeOf(type);
  return std::max(std::gcd(bytes, ColumnAlignment(operand, type)), SizeOf(type));
}

}  // namespace

int InputVectorBytes(const Problem& problem, Side side, int max_elements) {
  return VectorBytes(problem.Input(side), problem.input, StoredRows(problem, side), max_elements);
}

int OutputVectorBytes(const Problem& problem, int max_elements) {
  return VectorBytes(problem.c, problem.output, problem.shape.m, max_elements);
}

}  // namespace clgemm::autogemm
