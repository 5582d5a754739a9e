#include "library/testbed/product.hpp"

#include <algorithm>
#include <utility>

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

// The first row and the number of rows that a group gets.
std::pair<std::size_t, std::size_t> CountedRows(const Product& product, std::size_t item) {
  std::size_t first = 0;
  std::size_t rows = 0;
  for (std::size_t group = 0; group <= item; ++group) {
    first += rows;
    rows = std::min(static_cast<std::size_t>(std::max(product.row_counts[group], 0)),
                    product.call.m - first);
  }
  return {first, rows};
}

// The group that an item of any batch amounts to, but for the addend's stride.
Group GroupOf(const Product& product, std::size_t item) {
  if (!product.groups.empty()) return product.groups[item];
  const Call& call = product.call;
  const auto [alpha, beta, a_offset, b_offset, c_offset] = product.Item(item);
  return {call.m, call.n, call.k, a_offset, b_offset, c_offset, 0, 0, 0, alpha, beta};
}

// The furthest that any item reaches. Counted groups may get any rows, so each counts with all.
template <typename Extent>
std::size_t ExtentOfParts(Product product, const Extent& extent_of) {
  product.row_counts.clear();
  const bool is_strided = product.items.empty() && product.groups.empty();
  const std::size_t count = product.call.batch_count;
  std::size_t extent = 0;
  for (std::size_t item = is_strided && count > 0 ? count - 1 : 0; item < count; ++item) {
    extent = std::max(extent, extent_of(PartOf(product, item)));
  }
  return extent;
}

}  // namespace

BatchItem<AnyScalar> Product::Item(std::size_t index) const {
  if (!items.empty()) return items[index];
  return {call.alpha, call.beta, index * call.a.stride, index * call.b.stride,
          index * MatrixOf(call, Role::kC).stride};
}

std::size_t Product::BiasLength() const {
  if (epilogue.bias == Bias::kNone) return 0;
  return epilogue.bias == Bias::kPerRow ? call.m : call.n;
}

Call Product::ToCall() const {
  Call result = call;
  result.items = items.empty() ? nullptr : items.data();
  result.groups = groups.empty() ? nullptr : groups.data();
  if (!row_counts.empty() && !result.row_counts) result.row_counts = RowCounts{};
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

Product PartOf(const Product& product, std::size_t item) {
  Product part{.call = product.call, .mode = product.mode, .epilogue = product.epilogue};
  Call& call = part.call;
  const Group group = GroupOf(product, item);
  const std::pair<std::size_t, std::size_t> rows =
      product.row_counts.empty() ? std::pair(std::size_t{0}, group.m) : CountedRows(product, item);
  const std::size_t first_row = rows.first;
  call.m = rows.second;
  call.n = group.n;
  call.k = group.k;
  call.alpha = group.alpha;
  call.beta = group.beta;
  call.batch_count = 1;
  call.row_counts.reset();
  const bool is_strided = product.items.empty() && product.groups.empty();
  const auto place = [&](Role role, std::size_t shift, std::size_t ld, std::size_t row) {
    Matrix<void>& matrix = MatrixOf(call, role);
    if (ld != 0) matrix.ld = ld;
    matrix.offset += shift + row * (HasContiguousColumns(call, role) ? 1 : matrix.ld);
  };
  place(Role::kA, group.a_offset, group.lda, first_row);
  place(Role::kB, group.b_offset, group.ldb, 0);
  place(Role::kC, group.c_offset, group.ldc, first_row);
  if (call.d)
    place(Role::kAddend, is_strided ? item * call.c.stride : group.c_offset, group.ldc, first_row);

  Epilogue& epilogue = part.epilogue;
  epilogue.bias_offset +=
      item * epilogue.bias_stride + (epilogue.bias == Bias::kPerRow ? first_row : 0);
  if (auto& scales = epilogue.row_scales) scales->offset += item * scales->stride + first_row;
  if (auto& scales = epilogue.column_scales) scales->offset += item * scales->stride;
  return part;
}

std::vector<Role> RolesOf(const Call& call) {
  std::vector roles(kRoles.begin(), kRoles.end());
  if (call.d) roles.push_back(Role::kAddend);
  return roles;
}

Matrix<void>& MatrixOf(Call& call, Role role) {
  if (role == Role::kC && call.d) return *call.d;
  return role == Role::kA ? call.a : role == Role::kB ? call.b : call.c;
}

const Matrix<void>& MatrixOf(const Call& call, Role role) {
  if (role == Role::kC && call.d) return *call.d;
  return role == Role::kA ? call.a : role == Role::kB ? call.b : call.c;
}

Storage StorageOf(const Call& call, Role role) {
  const std::size_t depth = autogemm::ElementsFor(TypeOf(call, role), call.k);
  const std::size_t rows = role == Role::kB ? depth : call.m;
  const std::size_t columns = role == Role::kA ? depth : call.n;
  return HasContiguousColumns(call, role) ? Storage{rows, columns} : Storage{columns, rows};
}

View ViewOf(const Product& product, Role role, std::size_t item) {
  const Matrix<void> matrix = MatrixOf(PartOf(product, item).call, role);
  return HasContiguousColumns(product.call, role) ? View{matrix.offset, 1, matrix.ld}
                                                  : View{matrix.offset, matrix.ld, 1};
}

std::size_t ExtentOf(const Product& product, Role role) {
  if (role == Role::kAddend && !product.call.d) return 0;
  return ExtentOfParts(product, [role](const Product& part) -> std::size_t {
    const Storage storage = StorageOf(part.call, role);
    if (storage.lines == 0 || storage.line_length == 0) return 0;
    const Matrix<void>& matrix = MatrixOf(part.call, role);
    return matrix.offset + (storage.lines - 1) * matrix.ld + storage.line_length;
  });
}

TermRun RunOf(const Product& product, Term term) {
  const Call& call = product.call;
  const Epilogue& epilogue = product.epilogue;
  if (term == Term::kBias) {
    return {epilogue.bias_type.value_or(call.output), epilogue.bias == Bias::kPerRow,
            product.BiasLength(), epilogue.bias_offset};
  }
  const bool per_row = term == Term::kRowScales;
  const std::optional<Scales>& scales = per_row ? epilogue.row_scales : epilogue.column_scales;
  if (!scales) return {};
  return {autogemm::AccumulatorOf(call.output), per_row, per_row ? call.m : call.n, scales->offset};
}

std::size_t ExtentOf(const Product& product, Term term) {
  return ExtentOfParts(product, [term](const Product& part) {
    const TermRun run = RunOf(part, term);
    return run.offset + run.length;
  });
}

void SwitchLayout(Product& product) {
  Call& call = product.call;
  call.layout = call.layout == Layout::kRowMajor ? Layout::kColumnMajor : Layout::kRowMajor;
  std::swap(call.m, call.n);
  std::swap(call.a, call.b);
  std::swap(call.transpose_a, call.transpose_b);
  if (call.b_type) std::swap(call.input, *call.b_type);
  for (BatchItem<AnyScalar>& item : product.items) std::swap(item.a_offset, item.b_offset);
  for (Group& group : product.groups) {
    std::swap(group.m, group.n);
    std::swap(group.a_offset, group.b_offset);
    std::swap(group.lda, group.ldb);
  }
  Bias& bias = product.epilogue.bias;
  if (bias != Bias::kNone) bias = bias == Bias::kPerRow ? Bias::kPerColumn : Bias::kPerRow;
  std::swap(product.epilogue.row_scales, product.epilogue.column_scales);
}

void ArrangeBatch(Product& product, bool listed, autogemm::Grouping grouping) {
  using autogemm::Grouping;
  Call& call = product.call;
  const std::size_t count = call.batch_count;
  if (grouping == Grouping::kListed) {
    std::vector<Group> groups(count);
    for (std::size_t item = 0; item < count; ++item) groups[item] = GroupOf(product, item);
    product.groups = std::move(groups);
  } else if (listed) {
    std::vector<BatchItem<AnyScalar>> items(count);
    for (std::size_t item = 0; item < count; ++item) items[item] = product.Item(item);
    product.items = std::move(items);
  } else if (grouping != Grouping::kNone) {
    if (grouping == Grouping::kCountedColumns) SwitchLayout(product);
    call.a.stride = call.c.stride = MatrixOf(call, Role::kC).stride = 0;
    product.row_counts.assign(count, static_cast<std::int32_t>((call.m + count - 1) / count));
  }
}

void MakeDense(Call& call) {
  for (const Role role : RolesOf(call)) {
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
                  .m = static_cast<std::size_t>(OuterExtent(problem, autogemm::Side::kA)),
                  .n = static_cast<std::size_t>(OuterExtent(problem, autogemm::Side::kB)),
                  .k = static_cast<std::size_t>(problem.shape.k),
                  .a = PlacementOf(problem.a),
                  .b = PlacementOf(problem.b),
                  .c = PlacementOf(problem.c),
                  .batch_count = static_cast<std::size_t>(problem.shape.batch)};
  SetInputTypes(product.call, problem.Types());
  product.mode = problem.mode;
  if (problem.epilogue.addend) {
    product.call.d = std::exchange(product.call.c, PlacementOf(problem.addend));
    product.call.beta = 1;
  }
  const auto vector = [](const autogemm::Operand& operand) {
    const Matrix<void> placement = PlacementOf(operand);
    return Scales{nullptr, placement.offset, placement.stride};
  };
  product.epilogue = {.bias = problem.epilogue.bias,
                      .bias_offset = vector(problem.bias).offset,
                      .activation = problem.epilogue.activation,
                      .bias_stride = vector(problem.bias).stride};
  if (problem.bias.type != problem.c.type) product.epilogue.bias_type = problem.bias.type;
  if (problem.epilogue.row_scales) product.epilogue.row_scales = vector(problem.row_scales);
  if (problem.epilogue.column_scales)
    product.epilogue.column_scales = vector(problem.column_scales);
  ArrangeBatch(product, problem.listed, problem.grouping);
  return product;
}

}  // namespace clgemm::testbed
