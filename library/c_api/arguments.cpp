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
static_assert(Equal(MathMode::kFp32, CLGEMM_MATH_FP32) &&
              Equal(MathMode::kSplit, CLGEMM_MATH_SPLIT) &&
              Equal(MathMode::kTf32, CLGEMM_MATH_TF32));
static_assert(Equal(Bias::kPerRow, CLGEMM_BIAS_PER_ROW) &&
              Equal(Bias::kPerColumn, CLGEMM_BIAS_PER_COLUMN));
static_assert(Equal(Activation::kRelu, CLGEMM_RELU) && Equal(Activation::kGelu, CLGEMM_GELU) &&
              Equal(Activation::kSilu, CLGEMM_SILU));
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

Matrix<void> ToMatrix(const clgemm_matrix& matrix) {
  return {matrix.buffer, matrix.ld, matrix.offset, matrix.stride};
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
           .a = ToMatrix(call.a),
           .b = ToMatrix(call.b),
           .c = ToMatrix(call.c),
           .batch_count = call.batch_count};
  if (call.items == nullptr) return;
  if (call.batch_count > items_.max_size()) {
    throw Error(kInvalidDimension,
                "batch_count is " + std::to_string(call.batch_count) + ", too many items to list");
  }
  items_.reserve(call.batch_count);
  for (const clgemm_batch_item& item : std::span(call.items, call.batch_count)) {
    items_.push_back(
        {ToScalar(item.alpha), ToScalar(item.beta), item.a_offset, item.b_offset, item.c_offset});
  }
  call_.items = items_.data();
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
  result.epilogue = {static_cast<Bias>(options.bias), options.bias_buffer, options.bias_offset,
                     static_cast<Activation>(options.activation)};
  result.workspace = options.workspace;
  if (options.variant != nullptr) result.variant = options.variant;
  return result;
}

}  // namespace clgemm::c_api
