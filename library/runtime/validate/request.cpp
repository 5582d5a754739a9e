#include "library/runtime/validate/request.hpp"

#include <algorithm>
#include <numeric>

#include "library/runtime/validate/checks.hpp"
#include "library/runtime/validate/epilogue.hpp"
#include "library/runtime/validate/groups.hpp"
#include "library/runtime/validate/overlap.hpp"
#include "library/runtime/validate/shared_input.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::ListedItem;
using autogemm::Operand;
using autogemm::Problem;
using autogemm::Slot;

DataType TypeOfB(const Call& call) { return call.b_type.value_or(call.input); }

[[noreturn]] void RefuseTypes(const Call& call) {
  using autogemm::NameOf;
  if (TypeOfB(call) == call.input) {
    Refuse(kInvalidArgument, "A and B of type {} cannot give C of type {}", NameOf(call.input),
           NameOf(call.output));
  }
  Refuse(kInvalidArgument, "A of type {} and B of type {} cannot give C of type {}",
         NameOf(call.input), NameOf(TypeOfB(call)), NameOf(call.output));
}

void CheckKinds(const Call& call, const Options& options) {
  CheckEnumerator(call.input, autogemm::kFormats, "the type of A and B");
  if (call.b_type) CheckEnumerator(*call.b_type, autogemm::kFormats, "the type of B");
  CheckEnumerator(call.output, autogemm::kFormats, "the type of C");
  CheckEnumerator(call.layout, Layout::kColumnMajor, "layout");
  CheckEnumerator(call.transpose_a, Transpose::kConjugate, "transpose_a");
  CheckEnumerator(call.transpose_b, Transpose::kConjugate, "transpose_b");
  CheckEnumerator(options.math_mode, autogemm::kMathSchemes, "math_mode");
  if (!IsSupported(call.input, TypeOfB(call), call.output)) RefuseTypes(call);
  if (IsGiven(options.epilogue)) CheckEpilogue(call.output, options.epilogue);
}

// Returns whether any alpha is not zero.
bool TakeScalars(const Call& call, Request& request) {
  const DataType accumulator = autogemm::AccumulatorOf(call.output);
  bool multiplies = false;
  bool scales = false;
  const auto take = [&](const AnyScalar& given_alpha, const AnyScalar& given_beta) {
    const AnyScalar alpha = TakeScalar(accumulator, given_alpha, "alpha", request.alpha);
    const AnyScalar beta = TakeScalar(accumulator, given_beta, "beta", request.beta);
    multiplies |= alpha != 0.0;
    scales |= beta != 1.0;
    request.reads_c |= beta != 0.0;
  };
  if (call.items == nullptr) {
    take(call.alpha, call.beta);
  } else {
    request.items.reserve(call.batch_count);
    for (std::size_t index = 0; index < call.batch_count; ++index) {
      take(call.items[index].alpha, call.items[index].beta);
      request.items.push_back({.alpha = request.alpha, .beta = request.beta});
    }
  }
  multiplies &= call.k > 0;
  request.changes_c = multiplies || scales;
  return multiplies;
}

// One of the caller's matrices, seen column-major: row-major storage is that of its transpose.
struct Given {
  const MatrixRole& role;
  const Matrix<void>& matrix;
  std::size_t BatchItem<AnyScalar>::*item_offset;
  DataType type;
  Transpose transpose;
  std::size_t rows;
  std::size_t columns;

  bool IsEmpty() const { return rows == 0 || columns == 0; }
};

Given GivenMatrix(const Call& call, Slot slot) {
  using Item = BatchItem<AnyScalar>;
  const bool is_d = slot == Slot::kC && call.d;
  Given given =
      slot == Slot::kA
          ? Given{kRoleA, call.a, &Item::a_offset, call.input, call.transpose_a, call.m, call.k}
      : slot == Slot::kB
          ? Given{kRoleB, call.b, &Item::b_offset, TypeOfB(call), call.transpose_b, call.k, call.n}
          : Given{is_d ? kRoleD : kRoleC,
                  is_d ? *call.d : call.c,
                  &Item::c_offset,
                  call.output,
                  Transpose::kNo,
                  call.m,
                  call.n};
  if ((given.transpose != Transpose::kNo) != (call.layout == Layout::kRowMajor)) {
    std::swap(given.rows, given.columns);
  }
  return given;
}

// Blocks run along k, and their scales are read as halves. From here on the matrix counts bytes.
void TakeBlocks(const Call& call, Given& given) {
  const std::string_view type = autogemm::NameOf(given.type);
  const MatrixRole& role = given.role;
  const bool by_rows = call.layout == Layout::kRowMajor;
  const bool must_be_transposed = (&role == &kRoleA) != by_rows;
  if ((given.transpose != Transpose::kNo) != must_be_transposed) {
    Refuse(kInvalidArgument,
           "blocks of {} run along k, so in a {}-major call {} must {}be transposed", type,
           by_rows ? "row" : "column", role.name, must_be_transposed ? "" : "not ");
  }
  const auto length = static_cast<std::size_t>(autogemm::BlockLengthOf(given.type));
  if (call.k % length != 0) {
    Refuse(kInvalidDimension, "k is {}, which is no multiple of the {} weights in a block of {}",
           call.k, length, type);
  }
  given.rows = Multiply(call.k / length, autogemm::ElementsFor(given.type, length));
  if (!given.IsEmpty() && given.matrix.ld < given.rows) {
    Refuse(role.bad_ld, "{} is {}, but counts bytes, and {} weights of {} take {}", role.ld_name,
           given.matrix.ld, call.k, type, given.rows);
  }
  const auto require_even = [&](Status code, std::string_view name, std::size_t bytes) {
    if (bytes % 2 == 0) return;
    Refuse(code, "{} of {} is {} bytes, but blocks of {} start at even ones", name, role.name,
           bytes, type);
  };
  if (!given.IsEmpty()) require_even(role.bad_ld, "the leading dimension", given.matrix.ld);
  require_even(role.invalid, "the offset", given.matrix.offset);
  if (call.batch_count > 1 && call.items == nullptr) {
    require_even(kInvalidBatch, "the stride", given.matrix.stride);
  }
  for (std::size_t index = 0; call.items != nullptr && index < call.batch_count; ++index) {
    require_even(kInvalidBatch, "an item's offset", call.items[index].*given.item_offset);
  }
}

// Returns the largest of the items' offsets, and gives the operand their common alignment.
std::uint64_t TakeItemOffsets(const Call& call, const Given& given, Operand& operand,
                              std::vector<ListedItem>& items) {
  const auto field = operand.slot == Slot::kA   ? &ListedItem::a_offset
                     : operand.slot == Slot::kB ? &ListedItem::b_offset
                                                : &ListedItem::c_offset;
  std::uint64_t largest = 0;
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::uint64_t offset = call.items[index].*given.item_offset;
    largest = std::max(largest, offset);
    bits |= offset;
    items[index].*field = static_cast<std::int64_t>(offset);
  }
  operand.stride = CommonDivisor(bits, given.type);
  return largest;
}

void CheckByteCount(const Call& call, const Given& given, std::uint64_t last_item) {
  const Matrix<void>& matrix = given.matrix;
  const std::uint64_t span = Add(Multiply(given.columns - 1, matrix.ld), given.rows);
  const std::uint64_t elements = Add(Add(matrix.offset, last_item), span);
  const auto element_size = static_cast<std::uint64_t>(autogemm::SizeOf(given.type));
  if (Multiply(std::max<std::uint64_t>(elements, matrix.ld), element_size) < kOverflow) return;
  Refuse(kInvalidDimension,
         "the byte count of {} overflows: m {}, n {}, k {}, {} {}, offset {}, stride {}, batch {}",
         given.role.name, call.m, call.n, call.k, given.role.ld_name, matrix.ld, matrix.offset,
         matrix.stride, call.batch_count);
}

void TakeMatrix(const Call& call, const Given& given, Operand& operand, Request& request) {
  const Matrix<void>& matrix = given.matrix;
  std::uint64_t last_item = 0;
  if (call.items != nullptr) {
    last_item = TakeItemOffsets(call, given, operand, request.items);
  } else if (call.batch_count > 1) {
    last_item = Multiply(call.batch_count - 1, matrix.stride);
    operand.stride = static_cast<std::int64_t>(matrix.stride);
  }
  // Numbers below 2^28 cannot overflow, which spares most calls the check.
  if ((given.rows | given.columns | matrix.ld | matrix.offset | last_item) >> 28 != 0) {
    CheckByteCount(call, given, last_item);
  }
  const std::uint64_t elements =
      matrix.offset + last_item + std::uint64_t{given.columns - 1} * matrix.ld + given.rows;
  const bool real_conjugate =
      given.transpose == Transpose::kConjugate && !autogemm::IsComplex(given.type);
  operand.transpose = real_conjugate ? Transpose::kYes : given.transpose;
  operand.ld = static_cast<std::int64_t>(matrix.ld);
  request.Use(operand.slot) = {&given.role, matrix.buffer, static_cast<std::int64_t>(elements), 0,
                               matrix.svm};
  operand.offset = TakeOrigin(matrix.offset, given.type, request.Use(operand.slot));
}

// With a D, the caller's C is one more input.
void TakeAddend(const Call& call, Request& request) {
  request.changes_c = true;
  if (!request.reads_c) return;
  const Given c = GivenMatrix(call, Slot::kAddend);
  CheckLeadingDimension(c.role, call.layout, c.matrix.ld, c.rows);
  TakeMatrix(call, c, request.problem.addend, request);
  request.problem.epilogue.addend = true;
}

void CheckOutputsApart(const Call& call, const Request& request) {
  const Problem& problem = request.problem;
  const Window window{problem.shape.m, problem.shape.n, problem.c.ld};
  const MatrixRole& role = call.d ? kRoleD : kRoleC;
  if (problem.listed) {
    if (const auto pair = FindOverlap(window, request.items)) {
      Refuse(kInvalidBatch,
             "items {} and {} write the same elements of {}: c_offset {} and {}, m {}, n {}, {} {}",
             pair->first, pair->second, role.name, call.items[pair->first].c_offset,
             call.items[pair->second].c_offset, call.m, call.n, role.ld_name, window.ld);
    }
  } else if (const auto pair = FindOverlap(window, problem.c.stride, problem.shape.batch)) {
    Refuse(kInvalidBatch,
           "items {} and {} write the same elements of {}: stride {}, m {}, n {}, {} {}",
           pair->first, pair->second, role.name, problem.c.stride, call.m, call.n, role.ld_name,
           window.ld);
  }
}

}  // namespace

std::int64_t TakeOrigin(std::size_t offset, DataType type, BufferUse& use) {
  const auto whole = static_cast<std::int64_t>(offset);
  const std::int64_t widest = autogemm::kMaxAlignment / autogemm::SizeOf(type);
  const std::int64_t least = (whole & -whole) & (widest - 1);  // Its lowest set bit, if below that.
  use.origin = whole - least;
  return least;
}

std::int64_t CommonDivisor(std::uint64_t offset_bits, DataType type) {
  const std::uint64_t widest = autogemm::kMaxAlignment / autogemm::SizeOf(type);
  return static_cast<std::int64_t>(std::gcd(offset_bits, widest));
}

Request MakeBatchRequest(const Call& call, const Epilogue& epilogue, MathMode mode) {
  if (Multiply(call.batch_count, sizeof(ListedItem)) >= kOverflow) {
    Refuse(kInvalidDimension, "batch_count is {}, whose byte count overflows", call.batch_count);
  }
  // Row-major C = A B is column-major C' = B' A', in the same memory.
  const bool swapped = call.layout == Layout::kRowMajor;
  Given a = GivenMatrix(call, Slot::kA);
  Given b = GivenMatrix(call, Slot::kB);
  Given c = GivenMatrix(call, Slot::kC);
  for (Given* given : {&a, &b, &c}) {
    if (autogemm::IsBlocks(given->type)) TakeBlocks(call, *given);
    if (!given->IsEmpty())
      CheckLeadingDimension(given->role, call.layout, given->matrix.ld, given->rows);
  }

  Request request;
  Problem& problem = request.problem;
  problem.a.type = swapped ? b.type : a.type;
  problem.b.type = swapped ? a.type : b.type;
  problem.SetOutputType(call.output);
  const bool multiplies = TakeScalars(call, request);
  request.empty = c.IsEmpty() || call.batch_count == 0;
  if (request.empty) return request;

  if (multiplies) {
    TakeMatrix(call, a, swapped ? problem.b : problem.a, request);
    TakeMatrix(call, b, swapped ? problem.a : problem.b, request);
    if (autogemm::AppliesTo(mode, problem.InputType())) problem.mode = mode;
  }
  TakeMatrix(call, c, problem.c, request);
  if (call.d) TakeAddend(call, request);
  if (IsGiven(epilogue)) TakeEpilogue(call, epilogue, request);
  problem.shape = {.m = static_cast<std::int64_t>(c.rows),
                   .n = static_cast<std::int64_t>(c.columns),
                   .k = multiplies ? static_cast<std::int64_t>(call.k) : 0,
                   .batch = static_cast<std::int64_t>(call.batch_count)};
  problem.listed = call.items != nullptr;
  return request;
}

Request MakeRequest(const Call& call, const Options& options, MathMode default_mode) {
  CheckKinds(call, options);
  const MathMode mode = options.math_mode == MathMode::kDefault ? default_mode : options.math_mode;
  const bool has_groups = call.groups != nullptr || call.row_counts;
  Request request = has_groups ? MakeGroupedRequest(call, options.epilogue, mode)
                               : MakeBatchRequest(call, options.epilogue, mode);
  Problem& problem = request.problem;
  if (problem.shape.k == 0) {
    // Without a product the scales are not read, and the inputs' types need no kernel of their own.
    problem.epilogue.row_scales = problem.epilogue.column_scales = false;
    request.Use(Slot::kRowScales) = request.Use(Slot::kColumnScales) = {};
    if (!problem.Types().AreOrdinary()) problem.SetInputType(call.output);
  }
  if (problem.shape.batch > 1 && !has_groups) {
    CheckOutputsApart(call, request);
    JoinItemsThatShareAnInput(problem);
  }
  return request;
}

}  // namespace clgemm::runtime
