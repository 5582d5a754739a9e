#include "library/runtime/validate/shared_input.hpp"

#include <utility>

#include "autogemm/families/variant.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Operand;
using autogemm::Problem;
using autogemm::Side;

// Sets the items of a matrix that has `rows` x `columns` as stored side by side, or one below the
// other. False if they do not lie so.
bool JoinMatrix(Operand& matrix, std::int64_t rows, std::int64_t columns, std::int64_t items,
                bool side_by_side) {
  const std::int64_t stride = std::exchange(matrix.stride, 0);
  if (!side_by_side) return stride == rows && matrix.ld >= rows * items;
  if (columns == 1 && stride >= rows) matrix.ld = stride;
  return stride == columns * matrix.ld;
}

// Along the rows (kA) or the columns (kB) of C. False if that cannot be done, which spoils
// `problem`.
bool JoinItems(Problem& problem, Side side) {
  autogemm::Shape& shape = problem.shape;
  const std::int64_t outer = shape.Outer(side);
  if (outer > autogemm::kMaxExtent / shape.batch) return false;
  const auto join_like_c = [&](Operand& matrix) {
    return JoinMatrix(matrix, shape.m, shape.n, shape.batch, side == Side::kB);
  };
  if (!JoinMatrix(problem.Input(side), StoredRows(problem, side), StoredColumns(problem, side),
                  shape.batch, IsKMajor(problem, side)) ||
      !join_like_c(problem.c) || (problem.epilogue.addend && !join_like_c(problem.addend))) {
    return false;
  }
  for (const autogemm::Slot role : autogemm::kVectorSlots) {
    const std::int64_t needed = SideOfVector(problem, role) == side ? outer : 0;
    if (std::exchange(problem.Of(role).stride, 0) != needed) return false;
  }
  (side == Side::kA ? shape.m : shape.n) *= std::exchange(shape.batch, 1);
  return true;
}

}  // namespace

void JoinItemsThatShareAnInput(Problem& problem) {
  if (problem.listed || problem.shape.batch == 1 || problem.shape.k == 0 ||
      (problem.a.stride != 0 && problem.b.stride != 0))
    return;
  Problem joined = problem;
  if (JoinItems(joined, problem.a.stride == 0 ? Side::kB : Side::kA)) problem = joined;
}

}  // namespace clgemm::runtime
