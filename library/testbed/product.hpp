// Everything that decides a call's result except the data, and where its elements lie. The indexing
// follows the public API's definition and shares nothing with the runtime that it checks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "autogemm/model/problem.hpp"
#include "clgemm/call.hpp"

namespace clgemm::testbed {

/// A call without buffers; DeviceOperands adds them.
struct Product {
  Call call{};
  /// If not empty, a listed batch of call.batch_count items. call.items is not used.
  std::vector<BatchItem<AnyScalar>> items{};
  MathMode mode = MathMode::kFp32;
  Epilogue epilogue{};
  /// At most one of these and `items` is not empty, and has call.batch_count entries. With counts,
  /// the strides of A, C and D are 0.
  std::vector<Group> groups{};
  std::vector<std::int32_t> row_counts{};

  /// The scalars and offsets of a strided or listed batch's item, or of a single call.
  BatchItem<AnyScalar> Item(std::size_t index) const;
  std::size_t BiasLength() const;
  bool HasGroups() const { return !groups.empty() || !row_counts.empty(); }

  /// With null buffers, which is enough for Prepare and Explain. It points into the lists.
  Call ToCall() const;
  Options ToOptions() const;
};

/// One item or group as a product of its own, in the same buffers.
Product PartOf(const Product& product, std::size_t item);

/// kC is the result, which is the call's D if it has one. The call's C is then the addend.
enum class Role { kA, kB, kC, kAddend };
inline constexpr std::array kRoles = {Role::kA, Role::kB, Role::kC};
/// kRoles, and the addend if there is one.
std::vector<Role> RolesOf(const Call& call);

inline autogemm::InputTypes InputTypesOf(const Call& call) {
  return {call.input, call.b_type.value_or(call.input)};
}
void SetInputTypes(Call& call, autogemm::InputTypes types);
DataType TypeOf(const Call& call, Role role);

Matrix<void>& MatrixOf(Call& call, Role role);
const Matrix<void>& MatrixOf(const Call& call, Role role);

/// A matrix as stored: `lines` runs of `line_length` neighbours, each a leading dimension apart.
/// The elements of blocks are their bytes.
struct Storage {
  std::size_t line_length = 0;
  std::size_t lines = 0;
};
Storage StorageOf(const Call& call, Role role);

/// Indexes op(A), op(B) or C of one item or group.
struct View {
  std::size_t start = 0;
  std::size_t row_step = 0;
  std::size_t column_step = 0;

  std::size_t At(std::size_t row, std::size_t column) const {
    return start + row * row_step + column * column_step;
  }
};
View ViewOf(const Product& product, Role role, std::size_t item);

/// The fewest elements that the role's buffer may have.
std::size_t ExtentOf(const Product& product, Role role);

/// The epilogue's vectors.
enum class Term { kBias, kRowScales, kColumnScales };
inline constexpr std::array kTerms = {Term::kBias, Term::kRowScales, Term::kColumnScales};

/// Where the first item's vector lies.
struct TermRun {
  DataType type = DataType::kFloat;
  bool per_row = false;
  std::size_t length = 0;  ///< 0 if the product has no such vector.
  std::size_t offset = 0;
};
TermRun RunOf(const Product& product, Term term);
std::size_t ExtentOf(const Product& product, Term term);

/// Makes the product that of the transposes, in the other layout, which is the same in memory.
void SwitchLayout(Product& product);

/// Turns a column-major strided batch into a list or into even groups. For counted groups, m or n
/// is that of all together, and counted columns make the product row-major.
void ArrangeBatch(Product& product, bool listed, autogemm::Grouping grouping);

/// Gives the call the tightest leading dimensions and batch strides.
void MakeDense(Call& call);

/// The call that canonicalises to `problem`, with alpha 1, and beta 0 unless it has an addend. Its
/// items are arranged by ArrangeBatch.
Product ProductOf(const autogemm::Problem& problem);

}  // namespace clgemm::testbed
