#include "library/testbed/product.hpp"

#include <algorithm>

namespace clgemm::testbed {
namespace {

/// Whether neighbours in a column of op(X) are neighbours in memory.
bool HasContiguousColumns(const Call& call, Role role) {
  const bool transposed = (role == Role::kA && call.transpose_a != Transpose::kNo) ||
                          (role == Role::kB && call.transpose_b != Transpose::kNo);
  return (call.layout == Layout::kColumnMajor) != transposed;
}

Matrix<void> PlacementOf(const autogemm::Operand& operand) {
  return {nullptr, static_cast<std::size_t>(operand.ld), static_cast<std::size_t>(operand.offset),
          static_cast<std::size_t>(operand.stride)};
}

}  // namespace

BatchItem<AnyScalar> Product::Item(std::size_t index) const {
  if (!items.empty()) return items[index];
  return {call.alpha, call.beta, index * call.a.stride, index * call.b.stride,
          index * call.c.stride};
}

std::size_t Product::BiasLength() const {
  if (epilogue.bias == Bias::kNone) return 0;
  return epilogue.bias == Bias::kPerRow ? call.m : call.n;
}

Call Product::ToCall() const {
  Call result = call;
  result.items = items.empty() ? nullptr : items.data();
  return result;
}

Options Product::ToOptions() const { return {.math_mode = mode, .epilogue = epilogue}; }

void SetInputTypes(Call& call, autogemm::InputTypes types) {
  call.input = types.a;
  call.b_type = types.AreMixed() ? std::optional(types.b) : std::nullopt;
}

DataType TypeOf(const Call& call, Role role) {
  return role == Role::kA ? call.input : role == Role::kB ? InputTypesOf(call).b : call.output;
}

Matrix<void>& MatrixOf(Call& call, Role role) {
  return role == Role::kA ? call.a : role == Role::kB ? call.b : call.c;
}

const Matrix<void>& MatrixOf(const Call& call, Role role) {
  return role == Role::kA ? call.a : role == Role::kB ? call.b : call.c;
}

Storage StorageOf(const Call& call, Role role) {
  const std::size_t depth = autogemm::ElementsFor(TypeOf(call, role), call.k);
  const std::size_t rows = role == Role::kB ? depth : call.m;
  const std::size_t columns = role == Role::kA ? depth : call.n;
  return HasContiguousColumns(call, role) ? Storage{rows, columns} : Storage{columns, rows};
}

View ViewOf(const Product& product, Role role, std::size_t item) {
  const Matrix<void>& matrix = MatrixOf(product.call, role);
  const BatchItem<AnyScalar> shift = product.Item(item);
  const std::size_t start = matrix.offset + (role == Role::kA   ? shift.a_offset
                                             : role == Role::kB ? shift.b_offset
                                                                : shift.c_offset);
  return HasContiguousColumns(product.call, role) ? View{start, 1, matrix.ld}
                                                  : View{start, matrix.ld, 1};
}

std::size_t ExtentOf(const Product& product, Role role) {
  const Storage storage = StorageOf(product.call, role);
  if (storage.lines == 0 || storage.line_length == 0) return 0;
  std::size_t last_start = 0;
  for (std::size_t item = 0; item < product.call.batch_count; ++item) {
    last_start = std::max(last_start, ViewOf(product, role, item).start);
  }
  return last_start + (storage.lines - 1) * MatrixOf(product.call, role).ld + storage.line_length;
}

void MakeDense(Call& call) {
  for (const Role role : kRoles) {
    const Storage storage = StorageOf(call, role);
    Matrix<void>& matrix = MatrixOf(call, role);
    matrix.ld = std::max<std::size_t>(storage.line_length, 1);
    matrix.stride = call.batch_count > 1 ? matrix.ld * storage.lines : 0;
  }
}

Product ProductOf(const autogemm::Problem& problem) {
  Product product;
  product.call = {.output = problem.c.type,
                  .transpose_a = problem.a.transpose,
                  .transpose_b = problem.b.transpose,
                  .m = static_cast<std::size_t>(problem.shape.m),
                  .n = static_cast<std::size_t>(problem.shape.n),
                  .k = static_cast<std::size_t>(problem.shape.k),
                  .a = PlacementOf(problem.a),
                  .b = PlacementOf(problem.b),
                  .c = PlacementOf(problem.c),
                  .batch_count = static_cast<std::size_t>(problem.shape.batch)};
  SetInputTypes(product.call, problem.Types());
  product.mode = problem.mode;
  product.epilogue = {problem.epilogue.bias, nullptr, static_cast<std::size_t>(problem.bias.offset),
                      problem.epilogue.activation};
  if (problem.listed) {
    std::vector<BatchItem<AnyScalar>> items;
    for (std::size_t i = 0; i < product.call.batch_count; ++i) items.push_back(product.Item(i));
    product.items = std::move(items);
  }
  return product;
}

}  // namespace clgemm::testbed
