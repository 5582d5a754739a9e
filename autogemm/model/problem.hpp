// A GEMM in canonical form: column-major, validated, without handles or scalar values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>

#include "autogemm/formats/format.hpp"
#include "autogemm/formats/math_mode.hpp"

namespace clgemm::autogemm {

/// The buffers of a call: one for each operand, named by its role, then the library's own. The
/// executor binds each to a handle, or to null if the call has none.
enum class Slot {
  kA,
  kB,
  kC,
  kBias,
  kAddend,
  kRowScales,
  kColumnScales,
  kCounts,
  kItems,
  kScratch
};
inline constexpr std::array kOperandSlots = {Slot::kA,
                                             Slot::kB,
                                             Slot::kC,
                                             Slot::kBias,
                                             Slot::kAddend,
                                             Slot::kRowScales,
                                             Slot::kColumnScales,
                                             Slot::kCounts};
inline constexpr std::size_t kSlotCount = static_cast<std::size_t>(Slot::kScratch) + 1;

/// Whether the operand in this role has a leading dimension. The rest are vectors.
constexpr bool IsMatrix(Slot role) { return role <= Slot::kC || role == Slot::kAddend; }

/// A and B share code through this index. A side's "outer" extent is m for A and n for B.
enum class Side { kA, kB };
inline constexpr std::array kSides = {Side::kA, Side::kB};

constexpr Side OtherSide(Side side) { return side == Side::kA ? Side::kB : Side::kA; }

/// No kernel relies on a wider alignment than this.
inline constexpr int kMaxAlignment = 16;

/// The units in which a GPU's cache is read. Plans may depend on leading dimensions modulo these.
inline constexpr int kSectorBytes = 32;
inline constexpr int kCacheLineBytes = 128;

struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;

  std::int64_t Outer(Side side) const { return side == Side::kA ? m : n; }
  bool operator==(const Shape&) const = default;
};

/// The format and layout of a matrix or vector. Distances count elements.
struct Operand {
  Slot slot = Slot::kA;  ///< That of its role, or kScratch for a copy.
  DataType type = DataType::kFloat;
  Transpose transpose = Transpose::kNo;  ///< kConjugate only for complex types; kNo for C.
  /// Bytes to which the buffer's start is aligned; less only for CL_MEM_USE_HOST_PTR.
  int base_alignment = kMaxAlignment;
  std::int64_t ld = 0;
  std::int64_t offset = 0;
  /// Between the items of a strided batch. In a listed batch, a number that divides every item's
  /// offset, which is all that planning needs to know of them. 0 outside batches.
  std::int64_t stride = 0;

  /// Every call compares its problem with a stored one, and bytes compare faster than fields.
  bool operator==(const Operand& other) const {
    return std::memcmp(this, &other, sizeof(Operand)) == 0;
  }
};
static_assert(std::has_unique_object_representations_v<Operand>);

/// What is done to alpha * A * B + beta * C before it is stored.
struct EpilogueSteps {
  Bias bias = Bias::kNone;
  Activation activation = Activation::kNone;
  bool row_scales = false;
  bool column_scales = false;
  bool addend = false;  ///< Beta multiplies Problem::addend, and C is only written.

  bool operator==(const EpilogueSteps&) const = default;
};

/// How the items of a batch come to differ in size.
enum class Grouping : std::uint8_t {
  kNone,
  /// Each has its own sizes in the list. The problem's m and n are at least their means, its k and
  /// leading dimensions at least their largest, and all are as ragged as the most ragged.
  kListed,
  kCountedRows,     ///< Problem::counts deals the rows of op(A) and C to them; m is their mean.
  kCountedColumns,  ///< The same for the columns of op(B) and C, and n.
};

/// One entry of the buffer in Slot::kItems, as parts/call.cl reads it. The scalars have the
/// accumulator's type and start at their arrays' first bytes.
struct ListedItem {
  std::int64_t a_offset = 0;
  std::int64_t b_offset = 0;
  std::int64_t c_offset = 0;
  std::int64_t addend_ld = 0;  ///< Of a listed group.
  std::array<std::byte, 16> alpha{};
  std::array<std::byte, 16> beta{};
};

struct Problem {
  MathMode mode = MathMode::kFp32;  ///< Never kDefault; kFp32 where a mode does not apply.
  /// m, n and batch are at least 1. k is 0 for a call that only scales C (also when alpha is 0),
  /// and then A and B are not read.
  Shape shape;
  Operand a{.slot = Slot::kA};
  Operand b{.slot = Slot::kB};
  Operand c{.slot = Slot::kC};  ///< The result: the caller's D, if there is one.
  Operand bias{.slot = Slot::kBias};
  Operand addend{.slot = Slot::kAddend};  ///< The caller's C, if there is a D.
  Operand row_scales{.slot = Slot::kRowScales};
  Operand column_scales{.slot = Slot::kColumnScales};
  Operand counts{.slot = Slot::kCounts, .type = DataType::kInt32};
  EpilogueSteps epilogue{};
  bool listed = false;  ///< Each item has its own offsets and scalars, in Slot::kItems.
  Grouping grouping = Grouping::kNone;
  /// Of all groups together: the counted rows or columns, or at least the listed elements of C.
  std::int64_t total = 0;

  /// A family leaves out optional uses of scratch that would pass this; see PlanInBlocks.
  std::int64_t scratch_limit = std::numeric_limits<std::int64_t>::max();
  /// Set on a small problem that stands in for a large one: choices that depend on size are made
  /// as for this shape, so that both get the same kernels.
  std::optional<Shape> stands_for{};

  /// The operands as a list, in the order of kOperandSlots.
  static constexpr std::array kOperands = {&Problem::a,
                                           &Problem::b,
                                           &Problem::c,
                                           &Problem::bias,
                                           &Problem::addend,
                                           &Problem::row_scales,
                                           &Problem::column_scales,
                                           &Problem::counts};
  const Operand& Of(Slot role) const { return this->*kOperands[static_cast<std::size_t>(role)]; }
  Operand& Of(Slot role) { return this->*kOperands[static_cast<std::size_t>(role)]; }

  InputTypes Types() const { return {a.type, b.type}; }
  /// That of both inputs, or of the one that does not hold the weights.
  DataType InputType() const { return Types().Plain(); }
  /// Only if the types are mixed.
  Side WeightSide() const { return a.type > b.type ? Side::kA : Side::kB; }
  void SetInputType(InputTypes types) {
    a.type = types.a;
    b.type = types.b;
  }
  void SetOutputType(DataType type) {
    c.type = bias.type = addend.type = type;
    row_scales.type = column_scales.type = AccumulatorOf(type);
  }
  bool HasGroups() const { return grouping != Grouping::kNone; }

  const Operand& Input(Side side) const { return side == Side::kA ? a : b; }
  Operand& Input(Side side) { return side == Side::kA ? a : b; }
  const Shape& DecidingShape() const { return stands_for ? *stands_for : shape; }
  bool operator==(const Problem&) const = default;
};

static_assert(Problem::kOperands.size() == kOperandSlots.size());

/// 'N', 'T' or 'C'.
char LetterOf(Transpose transpose);
std::optional<Transpose> ParseTranspose(char letter);

/// A problem with the tightest leading dimensions and strides, no offsets and no epilogue.
Problem DenseProblem(InputTypes types, MathMode mode, Transpose transpose_a, Transpose transpose_b,
                     const Shape& shape);

/// Whether an input of blocks, if there is one, has whole blocks along k.
bool KeepsBlocksWhole(InputTypes types, Transpose transpose_a, Transpose transpose_b,
                      std::int64_t k);

/// Whether neighbours along k are neighbours in memory: a transposed A, or a B that is not.
bool IsKMajor(const Problem& problem, Side side);

/// Whether counts deal out this side's rows or columns. That input and C are then one matrix each.
inline bool IsCounted(const Problem& problem, Side side) {
  return problem.grouping ==
         (side == Side::kA ? Grouping::kCountedRows : Grouping::kCountedColumns);
}

/// C's rows or columns: m or n, or all that are counted.
inline std::int64_t OuterExtent(const Problem& problem, Side side) {
  return IsCounted(problem, side) ? problem.total : problem.shape.Outer(side);
}

/// The epilogue's vectors, each of which has a value for every row (kA) or column (kB) of C.
inline constexpr std::array kVectorSlots = {Slot::kBias, Slot::kRowScales, Slot::kColumnScales};
/// Empty if the problem has no such vector.
std::optional<Side> SideOfVector(const Problem& problem, Slot role);

/// Rows and columns of an input as it is stored, in elements.
std::int64_t StoredRows(const Problem& problem, Side side);
std::int64_t StoredColumns(const Problem& problem, Side side);

/// The power of two, in bytes and at most kMaxAlignment, that divides the address of each column.
int ColumnAlignment(const Operand& operand);

/// Real operations, counting a complex multiply-add as eight.
double FlopCount(const Problem& problem);

/// Bytes of A, B and C, each counted once.
double ByteCount(const Problem& problem);

}  // namespace clgemm::autogemm
