// Everything that decides a call's result except the data, and where its elements lie. The indexing
// follows the public API's definition and shares nothing with the runtime that it checks.
#pragma once

#include <array>
#include <cstddef>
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

  /// The scalars and offsets of any batch's item, or of a single call.
  BatchItem<AnyScalar> Item(std::size_t index) const;
  std::size_t BiasLength() const;

  /// With null buffers, which is enough for Prepare and Explain. It points into `items`.
  Call ToCall() const;
  Options ToOptions() const;
};

enum class Role { kA, kB, kC };
inline constexpr std::array kRoles = {Role::kA, Role::kB, Role::kC};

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

/// Indexes op(A), op(B) or C of one item.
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

/// Gives the call the tightest leading dimensions and batch strides.
void MakeDense(Call& call);

/// The column-major call that canonicalises to `problem`, with alpha 1 and beta 0. Item i of a
/// listed batch lies at i times each operand's stride.
Product ProductOf(const autogemm::Problem& problem);

}  // namespace clgemm::testbed
