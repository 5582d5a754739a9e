#include "library/c_api/arguments.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>

namespace clgemm::c_api {
namespace {

// Enumerators are converted by a cast, and the C++ API refuses those out of range.
template <typename Enum>
constexpr bool Equal(Enum enumerator, int value) {
  return static_cast<int>(enumerator) == value;
}

static_assert(Equal(Layout::kRowMajor, CLGEMM_ROW_MAJOR) &&
              Equal(Layout::kColumnMajor, CLGEMM_COLUMN_MAJOR));
static_assert(Equal(Transpose::kYes, CLGEMM_TRANSPOSE) &&
              Equal(Transpose::kConjugate, CLGEMM_CONJUGATE_TRANSPOSE));
static_assert(Equal(DataType::kFloat, CLGEMM_FLOAT) && Equal(DataType::kDouble, CLGEMM_DOUBLE) &&
              Equal(DataType::kComplexFloat, CLGEMM_COMPLEX_FLOAT) &&
              Equal(DataType::kComplexDouble, CLGEMM_COMPLEX_DOUBLE) &&
              Equal(DataType::kHalf, CLGEMM_HALF) && Equal(DataType::kBFloat16, CLGEMM_BFLOAT16) &&
              Equal(DataType::kInt8, CLGEMM_INT8) && Equal(DataType::kInt32, CLGEMM_INT32));
static_assert(Equal(DataType::kFloat8E4M3, CLGEMM_FLOAT8_E4M3) &&
              Equal(DataType::kFloat8E5M2, CLGEMM_FLOAT8_E5M2) &&
              Equal(DataType::kQ8_0, CLGEMM_Q8_0) && Equal(DataType::kQ4_0, CLGEMM_Q4_0) &&
              Equal(DataType::kQ4_K, CLGEMM_Q4_K) && Equal(DataType::kQ6_K, CLGEMM_Q6_K));
static_assert(Equal(MathMode::kFp32, CLGEMM_MATH_FP32) &&
              Equal(MathMode::kSplit, CLGEMM_MATH_SPLIT) &&
              Equal(MathMode::kTf32, CLGEMM_MATH_TF32) &&
              Equal(MathMode::kEmulated, CLGEMM_MATH_EMULATED));
static_assert(Equal(Bias::kPerRow, CLGEMM_BIAS_PER_ROW) &&
              Equal(Bias::kPerColumn, CLGEMM_BIAS_PER_COLUMN));
static_assert(Equal(Activation::kRelu, CLGEMM_RELU) && Equal(Activation::kGelu, CLGEMM_GELU) &&
              Equal(Activation::kSilu, CLGEMM_SILU) &&
              Equal(Activation::kGeluTanh, CLGEMM_GELU_TANH));
static_assert(Equal(LogLevel::kInfo, CLGEMM_LOG_INFO) && Equal(LogLevel::kDebug, CLGEMM_LOG_DEBUG));
static_assert(Equal(Routine::kIamin, CLGEMM_IAMIN) && Equal(Routine::kGerc, CLGEMM_GERC) &&
              Equal(Routine::kTrsm, CLGEMM_TRSM));
static_assert(Equal(Triangle::kLower, CLGEMM_LOWER) && Equal(Side::kRight, CLGEMM_RIGHT) &&
              Equal(Diagonal::kUnit, CLGEMM_UNIT));

// Where the structs ended when each first appeared. These stay as they are when fields are added.
constexpr std::size_t kFirstCallSize = offsetof(clgemm_call, items) + sizeof(void*);
constexpr std::size_t kFirstOptionsSize = offsetof(clgemm_options, variant) + sizeof(void*);
constexpr std::size_t kFirstRoutineCallSize =
    offsetof(clgemm_routine_call, first_index) + sizeof(std::size_t);
// Anything larger is an uninitialised struct, whose tail must not be read.
constexpr std::size_t kLargestSize = 1024;

// A caller's struct, which an older or a newer header may have defined, as this release's.
template <typename Struct>
Struct ReadGrowable(const Struct* given, std::size_t first_size, const char* name) {
  const std::size_t size = given->struct_size;
  if (size < first_size || size > kLargestSize) {
    throw Error(kInvalidArgument, std::string(name) + ".struct_size is " + std::to_string(size) +
                                      "; start from clgemm_default_" + name + "()");
  }
  const std::span bytes(reinterpret_cast<const unsigned char*>(given), size);
  const std::size_t known = std::min(size, sizeof(Struct));
  if (std::ranges::any_of(bytes.subspan(known), [](unsigned char byte) { return byte != 0; })) {
    throw Error(kInvalidArgument, std::string(name) + " sets a field that clgemm " + Version() +
                                      " does not have; it needs a newer library");
  }
  Struct result{};
  std::memcpy(&result, given, known);
  return result;
}

AnyScalar ToScalar(const clgemm_scalar& scalar) { return {scalar.real, scalar.imag}; }

Svm ToSvm(const clgemm_svm& svm) { return {svm.pointer, svm.bytes}; }

Matrix<void> ToMatrix(const clgemm_matrix& matrix, const clgemm_svm& svm = {}) {
  return {matrix.buffer, matrix.ld, matrix.offset, matrix.stride, ToSvm(svm)};
}

Scales ToScales(const clgemm_scales& scales) {
  return {scales.buffer, scales.offset, scales.stride, ToSvm(scales.svm)};
}

BatchItem<AnyScalar> Converted(const clgemm_batch_item& item) {
  return {ToScalar(item.alpha), ToScalar(item.beta), item.a_offset, item.b_offset, item.c_offset};
}

Group Converted(const clgemm_group& group) {
  return {
      group.m,   group.n,   group.k,   group.a_offset,        group.b_offset,      group.c_offset,
      group.lda, group.ldb, group.ldc, ToScalar(group.alpha), ToScalar(group.beta)};
}

// Returns the copy's first entry.
template <typename Given, typename Entry>
const Entry* CopyList(const Given* given, std::size_t count, std::vector<Entry>& copy) {
  if (count > copy.max_size()) {
    throw Error(kInvalidDimension,
                "batch_count is " + std::to_string(count) + ", too many items to list");
  }
  copy.reserve(count);
  for (const Given& entry : std::span(given, count)) copy.push_back(Converted(entry));
  return copy.data();
}

}  // namespace

void RequirePointer(const void* pointer, const char* name) {
  if (pointer == nullptr) throw Error(kInvalidArgument, std::string(name) + " is null");
}

Arguments::Arguments(const clgemm_call* call, const clgemm_options* options) {
  RequirePointer(call, "call");
  SetCall(ReadGrowable(call, kFirstCallSize, "call"));
  options_ = ToOptions(options);
}

void Arguments::SetCall(const clgemm_call& call) {
  call_ = {.input = static_cast<DataType>(call.input),
           .output = static_cast<DataType>(call.output),
           .layout = static_cast<Layout>(call.layout),
           .transpose_a = static_cast<Transpose>(call.transpose_a),
           .transpose_b = static_cast<Transpose>(call.transpose_b),
           .m = call.m,
           .n = call.n,
           .k = call.k,
           .alpha = ToScalar(call.alpha),
           .beta = ToScalar(call.beta),
           .a = ToMatrix(call.a, call.a_svm),
           .b = ToMatrix(call.b, call.b_svm),
           .c = ToMatrix(call.c, call.c_svm),
           .batch_count = call.batch_count};
  if (call.items != nullptr) call_.items = CopyList(call.items, call.batch_count, items_);
  if (call.groups != nullptr) call_.groups = CopyList(call.groups, call.batch_count, groups_);
  if (call.has_b_type != 0) call_.b_type = static_cast<DataType>(call.b_type);
  if (call.has_d != 0) call_.d = ToMatrix(call.d, call.d_svm);
  if (call.has_row_counts != 0) {
    call_.row_counts = {call.row_counts.buffer, call.row_counts.offset, ToSvm(call.row_counts.svm)};
  }
}

RoutineCall ToRoutineCall(const clgemm_routine_call* given) {
  RequirePointer(given, "call");
  const clgemm_routine_call call = ReadGrowable(given, kFirstRoutineCallSize, "routine_call");
  return {.routine = static_cast<Routine>(call.routine),
          .type = static_cast<DataType>(call.type),
          .layout = static_cast<Layout>(call.layout),
          .side = static_cast<Side>(call.side),
          .triangle = static_cast<Triangle>(call.triangle),
          .transpose_a = static_cast<Transpose>(call.transpose_a),
          .transpose_b = static_cast<Transpose>(call.transpose_b),
          .diagonal = static_cast<Diagonal>(call.diagonal),
          .m = call.m,
          .n = call.n,
          .k = call.k,
          .alpha = ToScalar(call.alpha),
          .beta = ToScalar(call.beta),
          .a = ToMatrix(call.a),
          .b = ToMatrix(call.b),
          .c = ToMatrix(call.c),
          .x = {call.x.buffer, call.x.increment, call.x.offset},
          .y = {call.y.buffer, call.y.increment, call.y.offset},
          .result = {call.result.buffer, call.result.offset},
          .first_index = call.first_index};
}

Options ToOptions(const clgemm_options* given) {
  Options result;
  if (given == nullptr) return result;
  const clgemm_options options = ReadGrowable(given, kFirstOptionsSize, "options");
  if (options.wait_count > 0) {
    if (options.wait_list == nullptr) {
      throw Error(CL_INVALID_EVENT_WAIT_LIST, "options.wait_list is null, but wait_count is " +
                                                  std::to_string(options.wait_count));
    }
    result.wait_list.assign(options.wait_list, options.wait_list + options.wait_count);
  }
  result.event = options.event;
  result.math_mode = static_cast<MathMode>(options.math_mode);
  Epilogue& epilogue = result.epilogue;
  epilogue.bias = static_cast<Bias>(options.bias);
  epilogue.bias_buffer = options.bias_buffer;
  epilogue.bias_offset = options.bias_offset;
  epilogue.activation = static_cast<Activation>(options.activation);
  if (options.has_bias_type != 0) epilogue.bias_type = static_cast<DataType>(options.bias_type);
  epilogue.bias_stride = options.bias_stride;
  epilogue.bias_svm = ToSvm(options.bias_svm);
  if (options.has_row_scales != 0) epilogue.row_scales = ToScales(options.row_scales);
  if (options.has_column_scales != 0) epilogue.column_scales = ToScales(options.column_scales);
  result.workspace = options.workspace;
  if (options.variant != nullptr) result.variant = options.variant;
  return result;
}

}  // namespace clgemm::c_api
