#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

static_assert(sizeof(ListedItem) == 64, "parts/call.cl reads an item as eight longs");

constexpr std::string_view kTransposeLetters = "NTC";

char LetterOf(Transpose transpose) {
  return kTransposeLetters.at(static_cast<std::size_t>(transpose));
}

std::optional<Transpose> ParseTranspose(char letter) {
  const std::size_t index = kTransposeLetters.find(letter);
  if (index == std::string_view::npos) return std::nullopt;
  return static_cast<Transpose>(index);
}

Problem DenseProblem(InputTypes types, MathMode mode, Transpose transpose_a, Transpose transpose_b,
                     const Shape& shape) {
  Problem problem{.mode = mode, .shape = shape};
  const DataType input = types.Plain();
  problem.SetInputType(types);
  problem.SetOutputType(DefaultOutputOf(input));
  problem.a.transpose = transpose_a;
  problem.b.transpose = transpose_b;
  const bool batched = shape.batch > 1;
  for (const Side side : kSides) {
    Operand& operand = problem.Input(side);
    if (operand.transpose == Transpose::kConjugate && !IsComplex(input)) {
      operand.transpose = Transpose::kYes;
    }
    operand.ld = StoredRows(problem, side);
    operand.stride = batched ? operand.ld * StoredColumns(problem, side) : 0;
  }
  problem.c.ld = shape.m;
  problem.c.stride = batched ? shape.m * shape.n : 0;
  return problem;
}

bool KeepsBlocksWhole(InputTypes types, Transpose transpose_a, Transpose transpose_b,
                      std::int64_t k) {
  return k % BlockLengthOf(types.Weights()) == 0 &&
         (!IsBlocks(types.a) || transpose_a != Transpose::kNo) &&
         (!IsBlocks(types.b) || transpose_b == Transpose::kNo);
}

bool IsKMajor(const Problem& problem, Side side) {
  return (problem.Input(side).transpose == Transpose::kNo) == (side == Side::kB);
}

std::optional<Side> SideOfVector(const Problem& problem, Slot role) {
  const EpilogueSteps& steps = problem.epilogue;
  const bool is_bias = role == Slot::kBias;
  if (is_bias ? steps.bias == Bias::kPerRow : role == Slot::kRowScales && steps.row_scales)
    return Side::kA;
  if (is_bias ? steps.bias == Bias::kPerColumn : role == Slot::kColumnScales && steps.column_scales)
    return Side::kB;
  return std::nullopt;
}

std::int64_t StoredRows(const Problem& problem, Side side) {
  return IsKMajor(problem, side) ? ElementsFor(problem.Input(side).type, problem.shape.k)
                                 : OuterExtent(problem, side);
}

std::int64_t StoredColumns(const Problem& problem, Side side) {
  return IsKMajor(problem, side) ? OuterExtent(problem, side) : problem.shape.k;
}

int ColumnAlignment(const Operand& operand) {
  const std::int64_t elements = (operand.ld | operand.offset | operand.stride) % kMaxAlignment;
  const int bytes =
      static_cast<int>(elements) * SizeOf(operand.type) | operand.base_alignment | kMaxAlignment;
  return bytes & -bytes;  // Its lowest bit.
}

double FlopCount(const Problem& problem) {
  const Shape& shape = problem.shape;
  return (IsComplex(problem.InputType()) ? 8.0 : 2.0) * static_cast<double>(shape.m) *
         static_cast<double>(shape.n) * static_cast<double>(shape.k) *
         static_cast<double>(shape.batch);
}

double ByteCount(const Problem& problem) {
  const auto m = static_cast<double>(problem.shape.m);
  const auto n = static_cast<double>(problem.shape.n);
  const auto line = [&](const Operand& input) {
    return static_cast<double>(ElementsFor(input.type, problem.shape.k)) * SizeOf(input.type);
  };
  return (m * line(problem.a) + n * line(problem.b) + m * n * SizeOf(problem.c.type)) *
         static_cast<double>(problem.shape.batch);
}

}  // namespace clgemm::autogemm
